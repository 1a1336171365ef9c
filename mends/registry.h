// Finding and wrapping what operators have registered with nnvm, and reading their parameters.
#ifndef MXFORGE_MENDS_REGISTRY_H_
#define MXFORGE_MENDS_REGISTRY_H_

#include <mxnet/ndarray.h>
#include <mxnet/op_attr_types.h>
#include <nnvm/op.h>

#include <initializer_list>
#include <sstream>
#include <string>
#include <vector>

#include "abi.h"

namespace mxforge {

using mxnet::NDArray;
using mxnet::OpContext;
using nnvm::NodeAttrs;
using Arrays = std::vector<NDArray>;
using Blobs = std::vector<mxnet::TBlob>;
using Requests = std::vector<mxnet::OpReqType>;

// The names under which an operator registers its two kinds of kernel for the CPU.
constexpr const char* kPlainKernel = "FCompute<cpu>";
constexpr const char* kOneDnnKernel = "FComputeEx<cpu>";

// Wraps an attribute of an operator. A build without oneDNN or OpenCV lacks some, and their faults.
template <typename Function, typename Wrapper>
void WrapAttribute(const char* op_name, const char* key, Wrapper wrapper) {
  const nnvm::Op* op = dmlc::Registry<nnvm::Op>::Find(op_name);
  if (op == nullptr) return;
  const nnvm::OpMap<Function>& registered = nnvm::Op::GetAttr<Function>(key);
  if (registered.contains(op)) Wrap(const_cast<Function*>(&registered[op]), wrapper);
}

inline Original<mxnet::FCompute> PlainKernelOf(const nnvm::Op* op) {
  return Original<mxnet::FCompute>(nnvm::Op::GetAttr<mxnet::FCompute>(kPlainKernel)[op]);
}

inline bool IsOneOf(const nnvm::Op* op, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (op != nullptr && op->name == name) return true;
  }
  return false;
}

// A parameter as it was written. The library has parsed it already, so it is well formed.
inline std::string Text(const NodeAttrs& attrs, const char* key, const char* absent = "") {
  const auto found = attrs.dict.find(key);
  return found == attrs.dict.end() ? absent : found->second;
}

inline bool Flag(const NodeAttrs& attrs, const char* key, bool absent = false) {
  const std::string text = Text(attrs, key, absent ? "true" : "false");
  return text.find_first_of("tT1") != std::string::npos;
}

// A number, or a mxnet::Tuple of them.
template <typename Value>
Value Parameter(const NodeAttrs& attrs, const char* key, Value absent = Value()) {
  const std::string text = Text(attrs, key, "None");
  if (text == "None") return absent;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  stream >> absent;
  return absent;
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_REGISTRY_H_
