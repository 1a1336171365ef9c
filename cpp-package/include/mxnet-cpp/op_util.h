/// \file
/// Support for the wrappers of the Caffe plugin. Empty unless MXNET_USE_CAFFE is set.
#ifndef MXNET_CPP_OP_UTIL_H_
#define MXNET_CPP_OP_UTIL_H_

#include "mxnet-cpp/base.h"

#if defined(MXNET_USE_CAFFE) && MXNET_USE_CAFFE
#include <caffe/proto/caffe.pb.h>
#endif

#endif  // MXNET_CPP_OP_UTIL_H_
