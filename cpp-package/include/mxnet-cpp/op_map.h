/// \file
/// Operator handles by name, for programs that call the C API themselves.
#ifndef MXNET_CPP_OP_MAP_H_
#define MXNET_CPP_OP_MAP_H_

#include <string>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/internal/ops.h"

namespace mxnet {
namespace cpp {

/// Both look-ups accept aliases, and throw dmlc::Error for an unknown name.
class OpMap {
 public:
  OpMap() { cpp_internal::RegisterAllOps(); }
  /// For `MXSymbolCreateAtomicSymbol`.
  AtomicSymbolCreator GetSymbolCreator(const std::string& name) const { return GetOpHandle(name); }
  /// For `MXImperativeInvoke`.
  OpHandle GetOpHandle(const std::string& name) const { return cpp_internal::FindOp(name).handle; }
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_OP_MAP_H_
