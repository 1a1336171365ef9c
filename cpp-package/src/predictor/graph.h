// A model as a list of nodes that can be read and changed, which the C API does not offer.
#ifndef MXNET_CPP_PREDICTOR_GRAPH_H_
#define MXNET_CPP_PREDICTOR_GRAPH_H_

#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mxnet-cpp/ndarray.h"
#include "operators.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// One output of a node.
struct Edge {
  size_t node, output, version;
};

typedef std::vector<Edge> Edges;
typedef std::vector<long> Integers;

// The numbers in an attribute such as "(2, 2)" or "[1L,3L]".
inline Integers IntegersIn(const std::string& text) {
  Integers integers;
  for (const char* rest = text.c_str(); *rest != '\0';) {
    char* end = nullptr;
    const long integer = std::strtol(rest, &end, 10);
    if (end != rest) integers.push_back(integer);
    rest = end != rest ? end : rest + 1;
  }
  return integers;
}

struct Graph;

// An operator or a variable. The attributes that the passes look at are parsed as they are set.
class Node {
 public:
  Node(const std::string& op_name, const std::string& node_name, const Params& attributes)
      : name(node_name), op_(op_name), attributes_(attributes) {
    Parse();
  }

  const std::string& op() const { return op_; }
  bool Is(Kind kind) const { return operator_.kind == kind; }
  bool Has(Trait trait) const { return (operator_.traits & trait) != 0; }

  // Of a Convolution. Empty where the attribute is left out.
  const Integers& kernel() const { return kernel_; }
  const Integers& stride() const { return stride_; }
  const Integers& pad() const { return pad_; }
  // Of a BatchNorm or a softmax.
  long axis() const { return axis_; }

  const Params& attributes() const { return attributes_; }

  std::string Attribute(const char* key, const char* absent = "") const {
    const auto found = attributes_.find(key);
    return found == attributes_.end() ? absent : found->second;
  }

  bool Flag(const char* key, bool absent) const {
    const std::string text = Attribute(key, absent ? "1" : "0");
    return text.find_first_of("Tt1") != text.npos;
  }

  void SetAttribute(const char* key, const std::string& value) {
    attributes_[key] = value;
    Parse();
  }

  std::string name;
  Edges inputs;
  std::vector<size_t> runs_after;  // Nodes that it waits for but does not read.
  std::vector<std::shared_ptr<const Graph>> subgraphs;

 private:
  void Parse() {
    operator_ = FindOperator(op_);
    if (Is(Kind::kConvolution)) {
      kernel_ = IntegersIn(Attribute("kernel"));
      stride_ = IntegersIn(Attribute("stride"));
      pad_ = IntegersIn(Attribute("pad"));
    } else if (Is(Kind::kSoftmax)) {
      axis_ = std::atol(Attribute("axis", "-1").c_str());
    } else if (Is(Kind::kBatchNorm)) {
      axis_ = std::atol(Attribute("axis", "1").c_str());
      if (axis_ != 1 || Flag("output_mean_var", false)) operator_.traits &= ~kPointwise;
    } else if (op_ == "Dropout" && Attribute("mode") == "always") {
      operator_.traits = kRandom;
    }
  }

  std::string op_;
  Params attributes_;
  Operator operator_;
  Integers kernel_, stride_, pad_;
  long axis_ = 0;
};

// Each node comes after its inputs. A pass that adds nodes ends with Sort(), which restores that.
struct Graph {
  // Adds a node, whose name begins with `purpose`, and returns its first output.
  Edge Add(const std::string& op, const std::string& purpose, const Edges& inputs,
           const Params& params = Params()) {
    nodes.emplace_back(op, purpose + ' ' + ToText(++added), params);
    nodes.back().inputs = inputs;
    return {nodes.size() - 1, 0, 0};
  }

  const Node& Source(const Node& node, size_t input) const {
    return nodes[node.inputs[input].node];
  }

  // How often each node is read, by other nodes or as an output.
  std::vector<size_t> CountUses() const {
    std::vector<size_t> uses(nodes.size());
    for (const Node& node : nodes) {
      for (const Edge& input : node.inputs) ++uses[input.node];
    }
    for (const Edge& output : outputs) ++uses[output.node];
    return uses;
  }

  // Calls `change` with a pointer to every edge, in the order of the nodes that read them.
  template <typename Change>
  void ChangeEdges(Change change) {
    for (Node& node : nodes) {
      for (Edge& input : node.inputs) change(&input);
    }
    for (Edge& output : outputs) change(&output);
  }

  // Puts each node after its inputs, and drops those that no output needs.
  void Sort() {
    std::vector<Node> sorted;
    std::vector<size_t> places(nodes.size());
    for (size_t index : InputsFirst()) {
      places[index] = sorted.size();
      sorted.push_back(std::move(nodes[index]));
      for (size_t& earlier : sorted.back().runs_after) earlier = places[earlier];
    }
    nodes.swap(sorted);
    ChangeEdges([&](Edge* edge) { edge->node = places[edge->node]; });
  }

  std::vector<Node> nodes;
  Edges outputs;
  std::map<std::string, int> attributes;  // The version of MXNet that wrote it, and its mode.
  size_t added = 0;

 private:
  // A depth-first walk with its own stack, since a graph may be thousands of layers deep.
  std::vector<size_t> InputsFirst() const {
    struct Step {
      size_t node;
      bool inputs_are_done;
    };
    std::vector<size_t> order;
    std::vector<bool> seen(nodes.size());
    std::vector<Step> stack;
    for (size_t i = outputs.size(); i > 0; --i) stack.push_back({outputs[i - 1].node, false});
    while (!stack.empty()) {
      const Step step = stack.back();
      stack.pop_back();
      if (step.inputs_are_done) order.push_back(step.node);
      if (seen[step.node]) continue;
      seen[step.node] = true;
      stack.push_back({step.node, true});
      const Node& node = nodes[step.node];
      for (size_t earlier : node.runs_after) stack.push_back({earlier, false});
      for (size_t i = node.inputs.size(); i > 0; --i) {
        stack.push_back({node.inputs[i - 1].node, false});
      }
    }
    return order;
  }
};

// A graph and the saved values of its variables.
struct Network : Graph {
  // Null unless `node` is a variable with a saved value.
  const cpp::NDArray* WeightOf(const Node& node) const {
    if (!node.Is(Kind::kVariable)) return nullptr;
    const auto found = weights.find(node.name);
    return found == weights.end() ? nullptr : &found->second;
  }

  // The type of the weight that is an input of `node`, or -1 if that input is no weight.
  int WeightType(const Node& node, size_t input) const {
    const cpp::NDArray* const weight = WeightOf(Source(node, input));
    return weight == nullptr ? -1 : weight->GetDType();
  }

  Edge AddWeight(const std::string& purpose, const cpp::NDArray& value) {
    const Edge variable = Add("null", purpose, Edges());
    weights.emplace(nodes.back().name, value);
    return variable;
  }

  void DropUnusedWeights() {
    NamedArrays used;
    for (const Node& node : nodes) {
      if (const cpp::NDArray* weight = WeightOf(node)) used.emplace(node.name, *weight);
    }
    weights.swap(used);
  }

  NamedArrays weights;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_GRAPH_H_
