/// \file
/// Kept for programs that include it. There is no FeedForward class: train with an Executor, and
/// predict with predictor.h.
#ifndef MXNET_CPP_MODEL_H_
#define MXNET_CPP_MODEL_H_

#include <vector>

#include "mxnet-cpp/optimizer.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {

struct FeedForwardConfig {
  Symbol symbol;
  std::vector<Context> ctx = {Context::cpu()};
  int num_epoch = 0;
  int epoch_size = 0;
  Optimizer* optimizer = nullptr;
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_MODEL_H_
