/// \file
/// Support for graphs that were partitioned for TensorRT.
#ifndef MXNET_CPP_CONTRIB_H_
#define MXNET_CPP_CONTRIB_H_

#include <map>
#include <string>
#include <vector>

#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {

/// Helpers.
namespace details {

/// Splits `text` at each `delimiter`.
inline std::vector<std::string> split(const std::string& text, const std::string& delimiter) {
  std::vector<std::string> parts;
  size_t start = 0;
  while (!delimiter.empty()) {
    const size_t end = text.find(delimiter, start);
    if (end == text.npos) break;
    parts.push_back(text.substr(start, end - start));
    start = end + delimiter.size();
  }
  parts.push_back(text.substr(start));
  return parts;
}

}  // namespace details

/// Support for optional backends.
namespace contrib {

/// The attribute in which a TensorRT node lists its parameters.
static const std::string TENSORRT_SUBGRAPH_PARAM_IDENTIFIER = "subgraph_params_names";
/// With a parameter's name after it, the attribute that holds the array's address.
static const std::string TENSORRT_SUBGRAPH_PARAM_PREFIX = "subgraph_param_";

/// Moves the parameters that TensorRT subgraphs use out of the maps and into those nodes.
/// Does nothing to a graph without such nodes.
inline void InitTensorRTParams(const Symbol& symbol, std::map<std::string, NDArray>* arg_params,
                               std::map<std::string, NDArray>* aux_params) {
  // A node holds only the address of an array, so the arrays must stay until the program ends.
  static std::vector<NDArray> moved;
  const Symbol internals = symbol.GetInternals();
  for (mx_uint i = 0; i < internals.GetNumOutputs(); ++i) {
    Symbol node = internals[static_cast<int>(i)];
    const std::string listed = node.ListAttributes()[TENSORRT_SUBGRAPH_PARAM_IDENTIFIER];
    std::string found;
    for (const std::string& name : details::split(listed, ";")) {
      for (std::map<std::string, NDArray>* params : {arg_params, aux_params}) {
        if (params == nullptr || name.empty() || params->count(name) == 0) continue;
        moved.push_back(params->at(name));
        params->erase(name);
        node.SetAttribute(TENSORRT_SUBGRAPH_PARAM_PREFIX + name,
                          std::to_string(reinterpret_cast<uintptr_t>(moved.back().GetHandle())));
        found += (found.empty() ? "" : ";") + name;
      }
    }
    if (!found.empty()) node.SetAttribute(TENSORRT_SUBGRAPH_PARAM_IDENTIFIER, found);
  }
}

}  // namespace contrib
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_CONTRIB_H_
