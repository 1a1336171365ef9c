// Fusing operators with the library's oneDNN backend, and keeping it from its mistakes.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_FUSION_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_FUSION_H_

#include <string>
#include <vector>

#include "mxnet-cpp/internal/predictor/channels.h"
#include "mxnet-cpp/internal/predictor/graph.h"
#include "mxnet-cpp/internal/predictor/strides.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// The backend would remove these itself, and join what we mean to keep apart.
inline void BypassIdentities(Graph* graph) {
  const auto bypass = [&](Edge* edge) {
    const Node& source = graph->nodes[edge->node];
    if (source.IsOneOf(" Dropout _copy _np_copy ") && edge->output == 0) *edge = source.inputs[0];
  };
  for (Node& node : graph->nodes) {
    for (Edge& input : node.inputs) bypass(&input);
  }
  for (Edge& output : graph->outputs) bypass(&output);
}

// Whether the backend might fuse `reader` into what makes its input number `input`.
inline bool MayFuse(const Graph& graph, const Node& reader, size_t input) {
  if (reader.IsOneOf(" Convolution FullyConnected Pooling Concat ")) return false;
  if (reader.op != "elemwise_add") return true;
  // Not a residual sum whose other term is computed from this one: that would make a cycle.
  const size_t value = reader.inputs[input].node;
  size_t other = reader.inputs[1 - input].node;
  if (other == value) return true;
  while (other > value && !graph.nodes[other].inputs.empty()) {
    other = graph.nodes[other].inputs[0].node;
  }
  return other != value;
}

// The backend gives wrong results if it fuses past a value that something else reads too, or takes
// in a BatchNorm over another axis than the channels. A BlockGrad in between stops it.
inline void FenceUnsafeFusions(Graph* graph) {
  const Graph before = *graph;
  const std::vector<size_t> uses = before.CountUses();
  for (size_t i = 0; i < uses.size(); ++i) {
    const Node& reader = before.nodes[i];
    for (size_t k = 0; k < reader.inputs.size(); ++k) {
      const Edge value = reader.inputs[k];
      const bool unsafe =
          uses[value.node] > 1 || (reader.op == "BatchNorm" && !reader.IsPointwise());
      if (unsafe && MayFuse(before, reader, k) &&
          before.Source(reader, k).IsOneOf(
              " Convolution FullyConnected BatchNorm elemwise_add _npi_add ")) {
        const Edge fence = graph->Add("BlockGrad", "fence " + ToText(graph->nodes.size()), {value});
        graph->nodes[i].inputs[k] = fence;
      }
    }
  }
}

// The graph with fused operators, or a null symbol if it has nothing to fuse or the library has
// no oneDNN. `graph` has no obstacle to plans. Adds the weights that the result needs.
inline cpp::Symbol Fused(Graph graph, NamedArrays* weights) {
  bool gains = false;
  for (const Node& node : graph.nodes) {
    if (!node.IsOneOf(" Convolution FullyConnected ")) continue;
    if (weights->at(graph.Source(node, 1).name).GetDType() != kFloat32) return cpp::Symbol();
    gains = true;
  }
  if (!gains) return cpp::Symbol();
  BypassIdentities(&graph);
  graph.Sort();
  StrideHoisting(&graph).Apply();
  graph.Sort();
  NamedArrays padded = *weights;
  ChannelPadding(&graph, &padded).Apply();
  graph.Sort();
  FenceUnsafeFusions(&graph);
  const cpp::Symbol symbol = graph.ToSymbol(graph.outputs);
  const PlainNumbers plain_numbers;
  SymbolHandle fused = nullptr;
  const int status = MXGenBackendSubgraph(symbol.GetHandle(), "MKLDNN", &fused);
  if (status != 0) return cpp::Symbol();
  weights->swap(padded);
  return cpp::Symbol(fused);
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_FUSION_H_
