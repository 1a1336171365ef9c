// Keeps the pass that fuses layers for oneDNN from changing what a network computes. The library
// runs that pass whenever a network is bound on cpu(0) without gradients.
#ifndef MXFORGE_MENDS_FUSION_H_
#define MXFORGE_MENDS_FUSION_H_

#include <nnvm/graph.h>
#include <nnvm/pass.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "registry.h"

namespace mxnet {
namespace op {
class SubgraphProperty;
}
}  // namespace mxnet

namespace mxforge {

// The pass runs once for each kind of fusion, and for backends other than oneDNN too.
inline bool IsRunFor(const nnvm::Graph& graph, const char* property_class) {
  struct AnyProperty {
    virtual ~AnyProperty() = default;
  };
  const auto found = graph.attrs.find("subgraph_property");
  if (found == graph.attrs.end()) return false;
  const auto& property = dmlc::get<std::shared_ptr<mxnet::op::SubgraphProperty>>(*found->second);
  const std::string name = typeid(*reinterpret_cast<AnyProperty*>(property.get())).name();
  return name.find(property_class) != std::string::npos;
}

// Every node of a network, with how often its outputs are read.
using Readings = std::map<nnvm::ObjectPtr, int>;

inline Readings CountReadings(const nnvm::Graph& graph) {
  Readings readings;
  std::vector<nnvm::NodeEntry> unvisited = graph.outputs;
  while (!unvisited.empty()) {
    const nnvm::ObjectPtr node = unvisited.back().node;
    unvisited.pop_back();
    if (++readings[node] > 1) continue;
    unvisited.insert(unvisited.end(), InputsOf(*node).begin(), InputsOf(*node).end());
  }
  return readings;
}

// A fusion is a convolution and then a BatchNorm, a sum and an activation, in that order and each
// optional; or a dense layer and an activation. Returns whether `reader` could follow `node`.
inline bool CouldFollow(const nnvm::Node& reader, const nnvm::Node& node) {
  if (IsOneOf(reader.op(), {"BatchNorm"})) return IsOneOf(node.op(), {"Convolution"});
  if (IsOneOf(reader.op(), {"elemwise_add", "_npi_add"})) {
    return IsOneOf(node.op(), {"Convolution", "BatchNorm"});
  }
  return IsOneOf(reader.op(), {"Activation", "LeakyReLU", "clip", "abs", "exp", "sqrt", "square",
                               "relu", "_npx_relu"}) &&
         IsOneOf(node.op(),
                 {"Convolution", "BatchNorm", "elemwise_add", "_npi_add", "FullyConnected"});
}

// Whether the types are known, as in a bind, and some value is in bfloat16.
inline bool HasBfloat16(const nnvm::Graph& graph) {
  const auto found = graph.attrs.find("dtype");
  if (found == graph.attrs.end()) return false;
  const auto& types = dmlc::get<std::vector<int>>(*found->second);
  return std::count(types.begin(), types.end(), mshadow::kBfloat16) > 0;
}

inline bool IsUnsafeToFuse(const nnvm::Node& reader, const Readings& readings, bool has_bfloat16) {
  // Folding it into weights of so few digits makes the error ten times as large.
  if (IsOneOf(reader.op(), {"BatchNorm"}) && has_bfloat16) return true;
  // The fused layer would scale the channels, and has no statistics to give.
  if (IsOneOf(reader.op(), {"BatchNorm"}) &&
      (Parameter(reader.attrs, "axis", 1) != 1 || Flag(reader.attrs, "output_mean_var"))) {
    return true;
  }
  // The value's other readers would get the fused layer's result.
  for (const nnvm::NodeEntry& input : InputsOf(reader)) {
    if (readings.at(input.node) > 1 && CouldFollow(reader, *input.node)) return true;
  }
  return false;
}

// Nodes that pass for an operator that is never fused, for as long as this object lives.
class HiddenNodes {
 public:
  void Hide(const nnvm::ObjectPtr& node) {
    hidden_.emplace_back(node, node->attrs.op);
    node->attrs.op = nnvm::Op::Get("BlockGrad");
  }

  ~HiddenNodes() {
    for (const auto& node_and_op : hidden_) node_and_op.first->attrs.op = node_and_op.second;
  }

 private:
  std::vector<std::pair<nnvm::ObjectPtr, const nnvm::Op*>> hidden_;
};

inline std::vector<nnvm::ObjectPtr> NodesToKeepApart(const nnvm::Graph& graph) {
  const bool fuses_layers =
      IsRunFor(graph, "SgMKLDNNConvProperty") || IsRunFor(graph, "SgMKLDNNFCProperty");
  // An executor can still run in training mode. A network that the user asks to have optimised,
  // which is the only kind that carries a version, is for inference alone.
  const bool drops_needed_dropout =
      IsRunFor(graph, "SgMKLDNNIdentityProperty") && graph.attrs.count("mxnet_version") == 0;
  std::vector<nnvm::ObjectPtr> nodes;
  if (!fuses_layers && !drops_needed_dropout) return nodes;
  const Readings readings = CountReadings(graph);
  const bool has_bfloat16 = HasBfloat16(graph);
  for (const auto& reading : readings) {
    const nnvm::Node& node = *reading.first;
    if (fuses_layers ? IsUnsafeToFuse(node, readings, has_bfloat16)
                     : IsOneOf(node.op(), {"Dropout"})) {
      nodes.push_back(reading.first);
    }
  }
  return nodes;
}

inline nnvm::Graph FuseSafely(const Original<nnvm::PassFunction>& fuse, nnvm::Graph&& graph) {
  // The graph numbers its values on first use, and must do so by the true operators.
  graph.indexed_graph();
  HiddenNodes hidden;
  for (const nnvm::ObjectPtr& node : NodesToKeepApart(graph)) hidden.Hide(node);
  return fuse(std::move(graph));
}

inline void MendFusion() {
  const nnvm::PassFunctionReg* pass = dmlc::Registry<nnvm::PassFunctionReg>::Find("BuildSubgraph");
  if (pass != nullptr) Wrap(&const_cast<nnvm::PassFunctionReg*>(pass)->body, FuseSafely);
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_FUSION_H_
