// What is done to a graph as it is loaded, and in which order. Each pass takes time in proportion
// to the graph. A pass is here because the benchmark shows a gain, or a test a fault without it.
#ifndef MXNET_CPP_PREDICTOR_PASSES_H_
#define MXNET_CPP_PREDICTOR_PASSES_H_

#include <string>

#include "fences.h"
#include "folding.h"
#include "strides.h"
#include "tidying.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// For every route. The weights are on `device`.
inline void Simplify(Network* network, const cpp::Context& device, Lane* lane) {
  MergeVariables(network);
  if (!IsOnGpu(device)) WidenTargetedDeconvolutions(network);
  FoldConstants(network, device, lane);
  if (IsOnGpu(device)) return;
  BypassIdleCasts(network);
  UntieDeconvolutions(network);
  FenceSoftmaxes(network);
}

// Why `node` cannot be part of a plan, or null if it can.
inline const char* ObstacleIn(const Network& network, const Node& node) {
  if (const cpp::NDArray* weight = network.WeightOf(node)) {
    return IsSparse(weight->GetHandle()) ? "is sparse" : nullptr;
  }
  // An executor would run these three on the calling thread.
  if (!node.subgraphs.empty() && !StartsWith(node.op(), "_sg_")) return "is control flow";
  if (node.Is(Kind::kCustom)) return "calls back into the program";
  if (node.Has(kRandom)) return "draws random numbers";
  if (node.Has(kDataShaped)) return "has a shape that depends on the data";
  // In these two cases a plan would go on using the values of its first call.
  if (node.Is(Kind::kQuantize) && node.Attribute("min_calib_range", "None") == "None") {
    return "is quantized without calibration";
  }
  for (size_t i = 1; i < EndOfKeptWeights(node); ++i) {
    if (network.WeightType(node, i) == -1) return "has weights that may change";
  }
  return nullptr;
}

// Empty if the graph can be planned.
inline std::string ObstacleToPlans(const Network& network) {
  for (const Node& node : network.nodes) {
    if (const char* obstacle = ObstacleIn(network, node)) return "'" + node.name + "' " + obstacle;
  }
  return "";
}

// Whether a graph that can be planned has layers, all of a type that oneDNN fuses.
inline bool GainsFromFusion(const Network& network) {
  bool has_layers = false;
  for (const Node& node : network.nodes) {
    if (!node.Is(Kind::kConvolution) && !node.Is(Kind::kDense)) continue;
    const int dtype = network.WeightType(node, 1);
    if (dtype != kFloat32 && dtype != kBfloat16) return false;
    has_layers = true;
  }
  return has_layers;
}

inline void PrepareForFusion(Network* network) {
  BypassIdentities(network);
  FoldBatchNormsIntoBfloat16(network);
  HoistStrides(network);
  FenceUnsafeFusions(network);
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_PASSES_H_
