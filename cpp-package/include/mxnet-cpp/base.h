/// \file
/// The C API, dmlc's logging, and the types that every other header uses.
#ifndef MXNET_CPP_BASE_H_
#define MXNET_CPP_BASE_H_

#include <mxnet/c_api.h>
#include <nnvm/c_api.h>

#include "mxnet-cpp/internal/dmlc.h"

namespace mxnet {
namespace cpp {

/// An extent, or an index along an axis.
typedef unsigned index_t;

/// What a backward pass does with an argument's gradient.
enum OpReqType {
  kNullOp = 0,        ///< Do not compute it.
  kWriteTo = 1,       ///< Overwrite the gradient array.
  kWriteInplace = 2,  ///< Overwrite it, sharing memory with an input.
  kAddTo = 3          ///< Add to the gradient array.
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_BASE_H_
