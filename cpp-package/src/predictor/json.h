// From a Symbol to a Graph and back, through the JSON that the library writes and reads.
#ifndef MXNET_CPP_PREDICTOR_JSON_H_
#define MXNET_CPP_PREDICTOR_JSON_H_

#include <locale>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "graph.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

typedef std::vector<std::vector<size_t>> JsonEdges;
typedef std::map<std::string, std::pair<std::string, int>> JsonGraphAttributes;

inline Edges ReadEdges(dmlc::JSONReader* reader) {
  JsonEdges triples;
  reader->Read(&triples);
  Edges edges;
  for (const std::vector<size_t>& triple : triples) {
    edges.push_back({triple.at(0), triple.at(1), triple.at(2)});
  }
  return edges;
}

inline JsonEdges AsJson(const Edges& edges) {
  JsonEdges triples;
  for (const Edge& edge : edges) triples.push_back({edge.node, edge.output, edge.version});
  return triples;
}

inline Graph ReadGraph(dmlc::JSONReader* reader);

inline Node ReadNode(dmlc::JSONReader* reader) {
  std::string op, name;
  Params attributes;
  Edges inputs;
  std::vector<size_t> runs_after;
  std::vector<std::shared_ptr<const Graph>> subgraphs;
  reader->BeginObject();
  for (std::string key; reader->NextObjectItem(&key);) {
    if (key == "op") {
      reader->Read(&op);
    } else if (key == "name") {
      reader->Read(&name);
    } else if (key == "attrs") {
      reader->Read(&attributes);
    } else if (key == "inputs") {
      inputs = ReadEdges(reader);
    } else if (key == "control_deps") {
      reader->Read(&runs_after);
    } else if (key == "subgraphs") {
      reader->BeginArray();
      while (reader->NextArrayItem()) subgraphs.emplace_back(new Graph(ReadGraph(reader)));
    } else {
      Fail("a node of the model has the unknown field '" + key + "'");
    }
  }
  Node node(op, name, attributes);
  node.inputs.swap(inputs);
  node.runs_after.swap(runs_after);
  node.subgraphs.swap(subgraphs);
  return node;
}

inline Graph ReadGraph(dmlc::JSONReader* reader) {
  Graph graph;
  reader->BeginObject();
  for (std::string key; reader->NextObjectItem(&key);) {
    if (key == "nodes") {
      reader->BeginArray();
      while (reader->NextArrayItem()) graph.nodes.push_back(ReadNode(reader));
    } else if (key == "heads") {
      graph.outputs = ReadEdges(reader);
    } else if (key == "attrs") {
      JsonGraphAttributes typed;
      reader->Read(&typed);
      for (const auto& entry : typed) graph.attributes[entry.first] = entry.second.second;
    } else {
      std::vector<size_t> index;  // The other fields follow from the nodes.
      reader->Read(&index);
    }
  }
  return graph;
}

// These two are views for dmlc::JSONWriter, which calls Save().
struct JsonGraph {
  void Save(dmlc::JSONWriter* writer) const;

  const Graph* graph;
  const Edges* outputs;
};

struct JsonNode {
  void Save(dmlc::JSONWriter* writer) const {
    std::vector<JsonGraph> subgraphs;
    for (const auto& graph : node->subgraphs) subgraphs.push_back({graph.get(), &graph->outputs});
    writer->BeginObject(false);
    writer->WriteObjectKeyValue("op", node->op());
    writer->WriteObjectKeyValue("name", node->name);
    writer->WriteObjectKeyValue("attrs", node->attributes());
    writer->WriteObjectKeyValue("inputs", AsJson(node->inputs));
    writer->WriteObjectKeyValue("control_deps", node->runs_after);
    if (!subgraphs.empty()) writer->WriteObjectKeyValue("subgraphs", subgraphs);
    writer->EndObject();
  }

  const Node* node;
};

inline void JsonGraph::Save(dmlc::JSONWriter* writer) const {
  std::vector<JsonNode> nodes;
  for (const Node& node : graph->nodes) nodes.push_back({&node});
  JsonGraphAttributes typed;
  for (const auto& entry : graph->attributes) typed[entry.first] = {"int", entry.second};
  writer->BeginObject(false);
  writer->WriteObjectKeyValue("nodes", nodes);
  writer->WriteObjectKeyValue("arg_nodes", std::vector<size_t>());
  writer->WriteObjectKeyValue("heads", AsJson(*outputs));
  writer->WriteObjectKeyValue("attrs", typed);
  writer->EndObject();
}

inline Graph ToGraph(const cpp::Symbol& symbol) {
  std::istringstream text(symbol.ToJSON());
  text.imbue(std::locale::classic());
  dmlc::JSONReader reader(&text);
  return ReadGraph(&reader);
}

// A symbol of these outputs and of what they need.
inline cpp::Symbol ToSymbol(const Graph& graph, const Edges& outputs) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  dmlc::JSONWriter writer(&text);
  writer.Write(JsonGraph{&graph, &outputs});
  return cpp::Symbol::LoadJSON(text.str());
}

inline cpp::Symbol ToSymbol(const Graph& graph) { return ToSymbol(graph, graph.outputs); }

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_JSON_H_
