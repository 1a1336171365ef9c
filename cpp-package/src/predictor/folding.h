// Passes that compute new weights from the saved ones.
#ifndef MXNET_CPP_PREDICTOR_FOLDING_H_
#define MXNET_CPP_PREDICTOR_FOLDING_H_

#include <cmath>
#include <cstdint>
#include <cstring>
#include <locale>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "general.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// Computes once what depends on weights alone, such as the packed weights of a recurrent layer or
// a weight's cast to bfloat16, and puts a new weight in its place. The weights are on `device`.
inline void FoldConstants(Network* network, const cpp::Context& device, Lane* lane) {
  std::vector<bool> is_constant;
  std::map<std::pair<size_t, size_t>, size_t> places;  // In `folded`, by node and output.
  Edges folded;
  for (const Node& node : network->nodes) {
    const cpp::NDArray* const weight = network->WeightOf(node);
    bool constant = weight != nullptr ? !IsSparse(weight->GetHandle()) : node.Has(kPure);
    for (const Edge& input : node.inputs) constant = constant && is_constant[input.node];
    is_constant.push_back(constant);
    if (constant) continue;
    for (const Edge& input : node.inputs) {
      if (!is_constant[input.node] || network->nodes[input.node].Is(Kind::kVariable)) continue;
      const bool is_new = places.insert({{input.node, input.output}, folded.size()}).second;
      if (is_new) folded.push_back(input);
    }
  }
  if (folded.empty()) return;

  Edges variables;
  lane->helper().Run([&] {
    lane->Prepare();
    const CachedOperator constants(ToSymbol(*network, folded));
    const Arrays values = constants.Queue(network->weights, device);
    Completion(values, lane->device()).Wait();
    for (const cpp::NDArray& value : values) {
      variables.push_back(network->AddWeight("folded constant", CopyOf(value, device)));
    }
  });
  network->ChangeEdges([&](Edge* edge) {
    const auto place = places.find({edge->node, edge->output});
    if (place != places.end()) *edge = variables[place->second];
  });
  network->Sort();
  network->DropUnusedWeights();
}

// The values of a CPU array of float32 or bfloat16, which is the upper half of a float32.
inline std::vector<float> Widened(const cpp::NDArray& array) {
  const char* const bytes = BytesIn(array);
  std::vector<float> values(array.Size());
  if (array.GetDType() == kFloat32) {
    std::memcpy(values.data(), bytes, values.size() * sizeof(float));
    return values;
  }
  const uint16_t* const halves = reinterpret_cast<const uint16_t*>(bytes);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint32_t bits = static_cast<uint32_t>(halves[i]) << 16;
    std::memcpy(&values[i], &bits, sizeof bits);
  }
  return values;
}

// Rounds to the nearest, and a tie to the even one.
inline cpp::NDArray RoundedToBfloat16(const std::vector<float>& values, const Extents& shape,
                                      const cpp::Context& device) {
  const uint16_t kNotANumber = 0x7FC0;
  const cpp::NDArray array = Allocate({shape, kBfloat16}, device);
  uint16_t* const halves = reinterpret_cast<uint16_t*>(BytesIn(array));
  for (size_t i = 0; i < values.size(); ++i) {
    uint32_t bits = 0;
    std::memcpy(&bits, &values[i], sizeof bits);
    const uint32_t odd = (bits >> 16) & 1;
    halves[i] =
        std::isnan(values[i]) ? kNotANumber : static_cast<uint16_t>((bits + 0x7FFF + odd) >> 16);
  }
  return array;
}

inline bool IsBfloat16Convolution(const Network& network, const Node& node) {
  return node.Is(Kind::kConvolution) && network.WeightType(node, 1) == kBfloat16;
}

// The values of the inputs of `node` from number `first` on. None unless each is a weight of
// float32 or bfloat16 with `size` elements.
inline std::vector<std::vector<float>> WeightVectors(const Network& network, const Node& node,
                                                     size_t first, size_t size) {
  std::vector<std::vector<float>> vectors;
  for (size_t i = first; i < node.inputs.size(); ++i) {
    const int dtype = network.WeightType(node, i);
    if (dtype != kFloat32 && dtype != kBfloat16) return {};
    vectors.push_back(Widened(*network.WeightOf(network.Source(node, i))));
    if (vectors.back().size() != size) return {};
  }
  return vectors;
}

// Gives the convolution before a BatchNorm the weights that do the work of both, if it can.
inline bool FoldBatchNorm(Network* network, const Node norm) {
  const size_t index = norm.inputs[0].node;
  const Node convolution = network->nodes[index];
  const cpp::NDArray saved = *network->WeightOf(network->Source(convolution, 1));
  const mx_uint channels = saved.GetShape().at(0);
  const auto statistics = WeightVectors(*network, norm, 1, channels);
  const auto biases = WeightVectors(*network, convolution, 2, channels);
  if (statistics.empty() || biases.size() + 2 != convolution.inputs.size()) return false;
  const std::vector<float>& gamma = statistics[0];
  const std::vector<float>& beta = statistics[1];
  const std::vector<float>& mean = statistics[2];
  const std::vector<float>& variance = statistics[3];
  const bool ignores_gamma = norm.Flag("fix_gamma", true);
  double epsilon = 0;
  std::istringstream text(norm.Attribute("eps", "0.001"));
  text.imbue(std::locale::classic());
  text >> epsilon;

  std::vector<float> weight = Widened(saved);
  std::vector<float> bias = biases.empty() ? std::vector<float>(channels) : biases[0];
  const size_t filter_size = weight.size() / channels;
  for (size_t c = 0; c < channels; ++c) {
    const float deviation = static_cast<float>(std::sqrt(variance[c] + epsilon));
    const float scale = (ignores_gamma ? 1 : gamma[c]) / deviation;
    for (size_t i = 0; i < filter_size; ++i) weight[c * filter_size + i] *= scale;
    bias[c] = (bias[c] - mean[c]) * scale + beta[c];
  }
  const cpp::Context device = saved.GetContext();
  const Edge new_weight = network->AddWeight(convolution.name + " weight",
                                             RoundedToBfloat16(weight, saved.GetShape(), device));
  const Edge new_bias =
      network->AddWeight(convolution.name + " bias", RoundedToBfloat16(bias, {channels}, device));
  network->nodes[index].inputs = {convolution.inputs[0], new_weight, new_bias};
  network->nodes[index].SetAttribute("no_bias", "False");
  return true;
}

// The library's fusion would do this too, but with arithmetic in bfloat16 that rounds towards zero,
// which makes a ResNet's error ten times as large.
inline void FoldBatchNormsIntoBfloat16(Network* network) {
  const std::vector<size_t> uses = network->CountUses();
  std::vector<bool> is_folded(uses.size());
  for (size_t i = 0; i < uses.size(); ++i) {
    const Node& node = network->nodes[i];
    if (!node.Is(Kind::kBatchNorm) || !node.Has(kPointwise)) continue;
    if (uses[node.inputs[0].node] > 1) continue;
    if (!IsBfloat16Convolution(*network, network->Source(node, 0))) continue;
    is_folded[i] = FoldBatchNorm(network, node);
  }
  is_folded.resize(network->nodes.size());
  network->ChangeEdges([&](Edge* edge) {
    if (is_folded[edge->node]) *edge = network->nodes[edge->node].inputs[0];
  });
  network->Sort();
  network->DropUnusedWeights();
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_FOLDING_H_
