// A symbol as a list of nodes that can be read and changed, which the C API does not offer.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_GRAPH_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_GRAPH_H_

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// The text of each element of a JSON array, or of each key and value of an object in turn.
// It reads only what the library has just written, so it checks nothing.
inline Names JsonItems(const std::string& json) {
  Names items;
  std::string item;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (quoted || c == '"') {
      item += c;
      if (c == '\\') item += json[++i];
      if (c == '"') quoted = !quoted;
    } else if (c != ' ' && c != '\n') {
      if ((c == '[' || c == '{') && depth++ == 0) continue;
      if (c == ']' || c == '}') --depth;
      if (depth > 1 || (depth == 1 && c != ',' && c != ':')) {
        item += c;
      } else if (!item.empty()) {
        items.push_back(item);
        item.clear();
      }
    }
  }
  return items;
}

inline std::string Quoted(const std::string& text) { return '"' + text + '"'; }

inline std::string Unquoted(const std::string& json) {
  std::string text;
  for (size_t i = 1; i + 1 < json.size(); ++i) {
    const bool escaped = json[i] == '\\';
    const char c = json[i += escaped];
    text += !escaped ? c : c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
  }
  return text;
}

// A JSON object whose values stay text.
class JsonObject {
 public:
  explicit JsonObject(const std::string& json) : items_(JsonItems(json)) {}

  // Empty if the key is absent.
  std::string Get(const char* key) const {
    const size_t at = Find(key);
    return at < items_.size() ? items_[at + 1] : std::string();
  }

  // An empty value removes the key.
  void Set(const char* key, const std::string& value) {
    const size_t at = Find(key);
    if (at == items_.size()) items_.resize(at + 2, Quoted(key));
    items_[at + 1] = value;
  }

  std::string Text() const {
    std::string text;
    for (size_t i = 0; i < items_.size(); i += 2) {
      if (!items_[i + 1].empty()) Append(&text, items_[i] + ':' + items_[i + 1]);
    }
    return '{' + text + '}';
  }

  static void Append(std::string* list, const std::string& item) {
    list->append(list->empty() ? "" : ",").append(item);
  }

 private:
  size_t Find(const char* key) const {
    const std::string quoted = Quoted(key);
    size_t at = 0;
    while (at < items_.size() && items_[at] != quoted) at += 2;
    return at;
  }

  Names items_;
};

// One output of a node.
struct Edge {
  size_t node, output, version;
};

typedef std::vector<Edge> Edges;

inline Edges ReadEdges(const std::string& json) {
  Edges edges;
  for (const std::string& item : JsonItems(json)) {
    char* rest = nullptr;
    Edge edge;
    edge.node = std::strtoul(item.c_str() + 1, &rest, 10);
    edge.output = std::strtoul(rest + 1, &rest, 10);
    edge.version = std::strtoul(rest + 1, &rest, 10);
    edges.push_back(edge);
  }
  return edges;
}

inline std::string EdgesText(const Edges& edges) {
  std::string text;
  for (const Edge& edge : edges) {
    JsonObject::Append(&text, '[' + ToText(edge.node) + ',' + ToText(edge.output) + ',' +
                                  ToText(edge.version) + ']');
  }
  return '[' + text + ']';
}

// An operator or a variable.
struct Node {
  explicit Node(const std::string& text)
      : json(text),
        op(Unquoted(json.Get("op"))),
        name(Unquoted(json.Get("name"))),
        inputs(ReadEdges(json.Get("inputs"))) {}

  bool IsVariable() const { return op == "null"; }
  // `ops` lists names, each between spaces.
  bool IsOneOf(const char* ops) const { return std::strstr(ops, (' ' + op + ' ').c_str()); }
  std::string Attribute(const char* key) const {
    return Unquoted(JsonObject(json.Get("attrs")).Get(key));
  }
  void SetAttribute(const char* key, const std::string& value) {
    JsonObject attributes(json.Get("attrs"));
    attributes.Set(key, Quoted(value));
    json.Set("attrs", attributes.Text());
  }
  // An attribute such as "(2, 2)" in the form "2,2".
  std::string Numbers(const char* key, const char* absent) const {
    std::string numbers;
    for (char c : Attribute(key)) {
      if (!std::strchr("()[] L", c)) numbers += c;
    }
    return numbers.empty() ? absent : numbers;
  }

  // Whether each element of its only output depends on that one element of its data.
  bool IsPointwise() const {
    if (op != "BatchNorm") return IsOneOf(" Activation relu clip elemwise_add ");
    const std::string more_outputs = Attribute("output_mean_var");
    return Numbers("axis", "1") == "1" &&
           (more_outputs.empty() || std::strchr("Ff0", more_outputs[0]));
  }
  // The inputs that are not weights come first.
  size_t CountDataInputs() const { return IsOneOf(" Convolution BatchNorm ") ? 1 : inputs.size(); }

  JsonObject json;
  std::string op, name;
  Edges inputs;
};

// The nodes of a symbol, each after its inputs until Add() is used.
class Graph {
 public:
  explicit Graph(const cpp::Symbol& symbol) : json_(symbol.ToJSON()) {
    for (const std::string& item : JsonItems(json_.Get("nodes"))) nodes.push_back(Node(item));
    outputs = ReadEdges(json_.Get("heads"));
    json_.Set("node_row_ptr", "");
  }

  // Adds a node without inputs, or with those given, and returns its first output.
  Edge Add(const std::string& op, const std::string& name, const Edges& inputs = Edges()) {
    nodes.push_back(Node("{\"op\":" + Quoted(op) + ",\"name\":" + Quoted(name) + '}'));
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

  // A symbol of these outputs and of what they need.
  cpp::Symbol ToSymbol(const Edges& heads) const {
    std::string list;
    for (const Node& node : nodes) {
      JsonObject json = node.json;
      json.Set("inputs", EdgesText(node.inputs));
      JsonObject::Append(&list, json.Text());
    }
    JsonObject json = json_;
    json.Set("nodes", '[' + list + ']');
    json.Set("arg_nodes", "[]");
    json.Set("heads", EdgesText(heads));
    return cpp::Symbol::LoadJSON(json.Text());
  }

  // Puts each node after its inputs, and drops those that no output needs.
  void Sort() { *this = Graph(ToSymbol(outputs)); }

  std::vector<Node> nodes;
  Edges outputs;

 private:
  JsonObject json_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_GRAPH_H_
