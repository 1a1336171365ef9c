// Passes that remove what would only be in the way of the others.
#ifndef MXNET_CPP_PREDICTOR_TIDYING_H_
#define MXNET_CPP_PREDICTOR_TIDYING_H_

#include <map>
#include <string>
#include <vector>

#include "graph.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// Whether a variable is a loss's label, which inference may leave out.
inline bool IsLabel(const std::string& name) { return EndsWith(name, "label"); }

// Variables of one name become one, as they get one array. They also lose the shapes, types and
// storage that were declared for them, since the arrays decide those.
inline void MergeVariables(Graph* graph) {
  std::map<std::string, size_t> first_by_name;
  for (size_t i = 0; i < graph->nodes.size(); ++i) {
    Node& node = graph->nodes[i];
    if (!node.Is(Kind::kVariable)) continue;
    first_by_name.emplace(node.name, i);
    if (!IsLabel(node.name)) node = Node("null", node.name, Params());
  }
  graph->ChangeEdges([&](Edge* edge) {
    const Node& source = graph->nodes[edge->node];
    if (source.Is(Kind::kVariable)) edge->node = first_by_name.at(source.name);
  });
  graph->Sort();
}

// The library's fusion would remove these itself, and then join what FenceUnsafeFusions has not
// seen side by side.
inline void BypassIdentities(Graph* graph) {
  graph->ChangeEdges([&](Edge* edge) {
    const Node& source = graph->nodes[edge->node];
    if (source.Has(kIdentity) && edge->output == 0) *edge = source.inputs[0];
  });
  graph->Sort();
}

// Gluon's conversion to bfloat16 casts the inputs of each layer and of each sum, even those that
// are bfloat16 already. Each such cast costs a copy, and prevents a fusion.
inline void BypassIdleCasts(Network* network) {
  std::vector<bool> is_bfloat16, is_idle;  // Of each node; the former, of its first output.
  const auto holds_bfloat16 = [&](const Edge& edge) {
    return edge.output == 0 && is_bfloat16[edge.node];
  };
  const auto bypass = [&](Edge* edge) {
    if (is_idle[edge->node]) *edge = network->nodes[edge->node].inputs[edge->output];
  };
  for (Node& node : network->nodes) {
    bool all_inputs = true;
    for (Edge& input : node.inputs) {
      bypass(&input);
      all_inputs = all_inputs && holds_bfloat16(input);
    }
    const cpp::NDArray* const weight = network->WeightOf(node);
    const bool saved = weight != nullptr && weight->GetDType() == kBfloat16;
    const bool cast = node.Is(Kind::kCast) && node.Attribute("dtype") == "bfloat16";
    const bool kept = node.Has(kKeepsType) && holds_bfloat16(node.inputs[0]);
    is_bfloat16.push_back(saved || cast || kept);
    is_idle.push_back(all_inputs && (cast || node.Is(Kind::kMulticast)));
  }
  for (Edge& output : network->outputs) bypass(&output);
  network->Sort();
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_TIDYING_H_
