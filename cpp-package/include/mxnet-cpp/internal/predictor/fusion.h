// Fusing operators with the library's oneDNN backend, and keeping it from its mistakes.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_FUSION_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_FUSION_H_

#include <string>
#include <vector>

#include "mxnet-cpp/internal/predictor/graph.h"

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

// The backend gives wrong results if it fuses past a value that something else reads too, or takes
// in a BatchNorm over another axis than the channels. It stops at a BlockGrad, which costs nothing:
// an executor skips an identity whose input has no other reader.
inline void FenceUnsafeFusions(Graph* graph) {
  const std::vector<size_t> uses = graph->CountUses();
  Edges fences(uses.size(), Edge{0, 0, 0});
  const auto fence = [&](Edge edge, bool needed) -> Edge {
    const Node& source = graph->nodes[edge.node];
    if (!needed || edge.output != 0) return edge;
    if (!source.IsOneOf(" Convolution FullyConnected BatchNorm elemwise_add _npi_add "))
      return edge;
    Edge& made = fences[edge.node];
    if (made.node == 0) made = graph->Add("BlockGrad", "fence " + ToText(edge.node), {edge});
    return made;
  };
  for (size_t i = 0; i < uses.size(); ++i) {
    const std::string axis = graph->nodes[i].Attribute("axis");
    const bool other_axis = graph->nodes[i].op == "BatchNorm" && !axis.empty() && axis != "1";
    Edges inputs = graph->nodes[i].inputs;
    for (Edge& input : inputs) input = fence(input, other_axis || uses[input.node] > 1);
    graph->nodes[i].inputs = inputs;
  }
  for (Edge& output : graph->outputs) output = fence(output, uses[output.node] > 1);
}

// The graph with fused operators, or a null symbol if it has nothing to fuse or the library has
// no oneDNN. `graph` has no obstacle to plans.
inline cpp::Symbol Fused(Graph graph, const NamedArrays& weights) {
  bool gains = false;
  for (const Node& node : graph.nodes) {
    if (!node.IsOneOf(" Convolution FullyConnected ")) continue;
    if (weights.at(graph.Source(node, 1).name).GetDType() != kFloat32) return cpp::Symbol();
    gains = true;
  }
  if (!gains) return cpp::Symbol();
  BypassIdentities(&graph);
  graph.Sort();
  FenceUnsafeFusions(&graph);
  const cpp::Symbol symbol = graph.ToSymbol(graph.outputs);
  const PlainNumbers plain_numbers;
  SymbolHandle fused = nullptr;
  const int status = MXGenBackendSubgraph(symbol.GetHandle(), "MKLDNN", &fused);
  return status == 0 ? cpp::Symbol(fused) : cpp::Symbol();
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_FUSION_H_
