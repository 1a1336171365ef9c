// What is learned from a graph, and done to it, before the first call.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_PASSES_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_PASSES_H_

#include <string>
#include <vector>

#include "mxnet-cpp/internal/predictor/general.h"
#include "mxnet-cpp/internal/predictor/graph.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

inline bool Has(const std::string& text, const char* part) { return text.find(part) != text.npos; }

inline bool HasNumpyOperators(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (StartsWith(node.op, "_np")) return true;
  }
  return false;
}

// Variables of one name become one, as they get one array. They also lose the shapes, types and
// storage that were declared for them, since the arrays decide those.
inline void TidyVariables(Graph* graph) {
  Names names;
  std::vector<size_t> first;
  for (Node& node : graph->nodes) {
    names.push_back(node.IsVariable() ? node.name : "");
    first.push_back(node.IsVariable() ? IndexOf(names, node.name) : first.size());
    for (Edge& input : node.inputs) input.node = first[input.node];
    if (node.IsVariable() && !EndsWith(node.name, "label")) node.json.Set("attrs", "");
  }
  for (Edge& output : graph->outputs) output.node = first[output.node];
}

// Computes once what depends on weights alone, such as the packed weights of a recurrent layer,
// and puts a new weight in its place. Only operators that are known to be pure are taken.
inline void FoldConstants(Graph* graph, NamedArrays* weights, const cpp::Context& device) {
  const char* const pure =
      " _rnn_param_concat Concat Reshape Flatten expand_dims squeeze transpose SwapAxis Cast _copy"
      " slice slice_axis elemwise_add elemwise_sub elemwise_mul elemwise_div broadcast_add"
      " broadcast_sub broadcast_mul broadcast_div _plus_scalar _mul_scalar _div_scalar sqrt square"
      " sum norm L2Normalization _np_reshape _npx_reshape _np_transpose _npi_concatenate ";
  std::vector<char> constant;
  for (const Node& node : graph->nodes) {
    const auto weight = weights->find(node.name);
    bool fixed = node.IsVariable()
                     ? weight != weights->end() && !IsSparse(weight->second.GetHandle())
                     : node.IsOneOf(pure);
    for (const Edge& input : node.inputs) fixed = fixed && constant[input.node];
    constant.push_back(fixed);
  }
  Edges computed;
  Names names;
  for (size_t i = 0; i < constant.size(); ++i) {
    for (size_t k = 0; !constant[i] && k < graph->nodes[i].inputs.size(); ++k) {
      const Edge input = graph->nodes[i].inputs[k];
      if (!constant[input.node] || graph->nodes[input.node].IsVariable()) continue;
      const std::string name = "folded constant " + ToText(input.node);
      if (!Contains(names, name)) {
        names.push_back(name);
        computed.push_back(input);
        graph->Add("null", name);
      }
      graph->nodes[i].inputs[k] = {constant.size() + IndexOf(names, name), 0, 0};
    }
  }
  if (computed.empty()) return;
  const Arrays values = GeneralRunner(graph->ToSymbol(computed)).Run(*weights, device);
  for (size_t i = 0; i < names.size(); ++i) (*weights)[names[i]] = CopyOf(values[i], device);
}

inline void DropUnused(const cpp::Symbol& symbol, NamedArrays* weights) {
  const Names needed = symbol.ListInputs();
  for (auto weight = weights->begin(); weight != weights->end();) {
    Contains(needed, weight->first) ? ++weight : weight = weights->erase(weight);
  }
}

// The end of the inputs, from the second on, that an operator may pack once and then keep.
inline size_t EndOfWeights(const Node& node) {
  if (node.op == "RNN") return 2;
  const bool packs = node.IsOneOf(" Convolution Deconvolution FullyConnected BatchNorm ");
  return packs ? node.inputs.size() : 0;
}

inline bool IsRandom(const Node& node) {
  return Has(node.op, "random") || Has(node.op, "sample_") || Has(node.op, "shuffle") ||
         (node.op == "Dropout" && node.Attribute("mode") == "always") ||
         node.IsOneOf(
             " _npi_bernoulli _npi_choice _npi_exponential _npi_gamma _npi_multinomial _npi_normal"
             " _npi_normal_n _npi_pareto _npi_powerd _npi_uniform _npi_uniform_n _npi_weibull ");
}

// Why `node` cannot be part of a plan, or null if it can.
inline const char* ObstacleIn(const Node& node, const Graph& graph, const NamedArrays& weights) {
  if (node.IsVariable()) {
    const auto weight = weights.find(node.name);
    return weight != weights.end() && IsSparse(weight->second.GetHandle()) ? "is sparse" : nullptr;
  }
  // An executor would run these on the calling thread.
  if (!node.json.Get("subgraphs").empty() && !StartsWith(node.op, "_sg_")) return "is control flow";
  if (node.op == "Custom") return "calls back into the program";
  if (IsRandom(node)) return "draws random numbers";
  if (node.IsOneOf(" _contrib_boolean_mask _npi_unique _npx_nonzero ")) {
    return "has a shape that depends on the data";
  }
  // In these two cases a plan would go on using the values of its first call.
  if (StartsWith(node.op, "_contrib_quantize") && !StartsWith(node.op, "_contrib_quantized") &&
      node.Attribute("min_calib_range").empty()) {
    return "is quantized without calibration";
  }
  for (size_t i = 1; i < EndOfWeights(node); ++i) {
    const Node& source = graph.Source(node, i);
    if (!source.IsVariable() || !weights.count(source.name)) return "has weights that may change";
  }
  return nullptr;
}

// Empty if the graph can be planned.
inline std::string ObstacleToPlans(const Graph& graph, const NamedArrays& weights) {
  for (const Node& node : graph.nodes) {
    const char* const obstacle = ObstacleIn(node, graph, weights);
    if (obstacle != nullptr) return "'" + node.name + "' " + obstacle;
  }
  return "";
}

// Unfused oneDNN operators change the layout of their weights in place.
inline bool RearrangesWeights(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (node.IsOneOf(" Convolution Deconvolution FullyConnected ")) return true;
    if (StartsWith(node.op, "_contrib_quantized")) return true;
  }
  return false;
}

// The weights that lanes cannot share. The engine keeps one lane from reading a weight that another
// is rearranging, but the inline engine does not, and a Deconvolution swaps its weight's axes for
// the length of each call without telling either.
inline NamedArrays UnsharedWeights(const Graph& graph, const NamedArrays& weights,
                                   bool inline_engine) {
  if (inline_engine && RearrangesWeights(graph)) return weights;
  NamedArrays unshared;
  for (const Node& node : graph.nodes) {
    if (node.op == "Deconvolution") unshared.insert(*weights.find(graph.Source(node, 1).name));
  }
  return unshared;
}

// What each plan keeps of the weights: fused and recurrent operators pack a copy of their own.
inline size_t PackedBytes(const Graph& graph, const NamedArrays& weights) {
  size_t bytes = 0;
  for (const Node& node : graph.nodes) {
    if (node.op != "RNN" && !StartsWith(node.op, "_sg_")) continue;
    const auto weight = weights.find(graph.Source(node, node.inputs.size() > 1).name);
    if (weight != weights.end()) bytes += BytesOf(weight->second);
  }
  return bytes;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_PASSES_H_
