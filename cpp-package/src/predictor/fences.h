// Passes that steer round the faults of the library's oneDNN operators and of its fusion.
#ifndef MXNET_CPP_PREDICTOR_FENCES_H_
#define MXNET_CPP_PREDICTOR_FENCES_H_

#include <vector>

#include "assumptions.h"
#include "folding.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// Assumption 7. A Deconvolution whose weight is read elsewhere too gets a copy.
inline void UntieDeconvolutions(Network* network) {
  const std::vector<size_t> uses = network->CountUses();
  for (size_t i = 0; i < uses.size(); ++i) {
    const Node& node = network->nodes[i];
    if (!node.Is(Kind::kDeconvolution) || uses[node.inputs[1].node] == 1) continue;
    const cpp::NDArray* const weight = network->WeightOf(network->Source(node, 1));
    if (weight == nullptr) continue;
    const Edge copy =
        network->AddWeight(node.name + " weight", CopyOf(*weight, weight->GetContext()));
    network->nodes[i].inputs[1] = copy;
  }
  network->Sort();
  network->DropUnusedWeights();
}

// Assumption 9. Other softmaxes stay with oneDNN, which is faster.
inline void FenceSoftmaxes(Graph* graph) {
  std::vector<bool> follows_convolution;
  for (Node& node : graph->nodes) {
    bool follows = node.Is(Kind::kConvolution) || node.Is(Kind::kDeconvolution) ||
                   node.Is(Kind::kFusedConvolution);
    for (const Edge& input : node.inputs) follows = follows || follows_convolution[input.node];
    follows_convolution.push_back(follows && !node.Has(kRearranges));
    if (follows && node.Is(Kind::kSoftmax)) KeepSoftmaxFromOneDnn(&node);
  }
}

// Assumption 10. The node turns into a cast back to float32, so that its readers need no change.
inline void WidenTargetedDeconvolutions(Network* network) {
  const size_t count = network->nodes.size();
  for (size_t i = 0; i < count; ++i) {
    if (!HasTargetShape(network->nodes[i])) continue;
    const Node node = network->nodes[i];
    if (network->WeightType(node, 1) != kFloat32) continue;
    Edges inputs;
    for (const Edge& input : node.inputs) {
      inputs.push_back(network->Add("Cast", "widened", {input}, {{"dtype", "float64"}}));
    }
    const Edge wide = network->Add(node.op(), node.name, inputs, node.attributes());
    network->nodes[i] = Node("Cast", node.name, {{"dtype", "float32"}});
    network->nodes[i].inputs = {wide};
  }
  network->Sort();
}

// Whether `sum` adds its input number `input` to something that is computed from it. The library
// cannot fuse such a sum into the maker of that input, since the result would be a cycle.
inline bool IsShortcutOf(const Graph& graph, const Node& sum, size_t input) {
  const int kLongestBranch = 32;  // Keeps the pass linear. A needless fence does no harm.
  const size_t value = sum.inputs[input].node;
  const Node* branch = &graph.Source(sum, 1 - input);
  for (int step = 0; step < kLongestBranch && !branch->inputs.empty(); ++step) {
    if (branch->inputs[0].node == value) return true;
    branch = &graph.Source(*branch, 0);
  }
  return false;
}

// Assumption 8. A BatchNorm is fenced too where the library would fold it wrongly: over another
// axis than the channels, or into bfloat16.
inline void FenceUnsafeFusions(Network* network) {
  const std::vector<size_t> uses = network->CountUses();
  const auto is_unsafe = [&](const Node& reader, size_t input) {
    const Node& source = network->Source(reader, input);
    if (!FusesItsReader(source) || IsNeverFusedIntoItsInput(reader)) return false;
    if (reader.op() == "elemwise_add" && IsShortcutOf(*network, reader, input)) return false;
    if (uses[reader.inputs[input].node] > 1) return true;
    if (!reader.Is(Kind::kBatchNorm)) return false;
    return !reader.Has(kPointwise) || IsBfloat16Convolution(*network, source);
  };
  struct Place {
    size_t reader, input;
  };
  std::vector<Place> unsafe;
  for (size_t i = 0; i < uses.size(); ++i) {
    for (size_t k = 0; k < network->nodes[i].inputs.size(); ++k) {
      if (is_unsafe(network->nodes[i], k)) unsafe.push_back({i, k});
    }
  }
  for (const Place& place : unsafe) {
    const Edge value = network->nodes[place.reader].inputs[place.input];
    const Edge fence = network->Add("BlockGrad", "fence", {value});
    network->nodes[place.reader].inputs[place.input] = fence;
  }
  network->Sort();
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_FENCES_H_
