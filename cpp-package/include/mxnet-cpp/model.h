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

/// Settings for a training loop. Nothing in the frontend reads them.
struct FeedForwardConfig {
  Symbol symbol;                                ///< The network.
  std::vector<Context> ctx = {Context::cpu()};  ///< The devices.
  int num_epoch = 0;                            ///< The number of passes over the data.
  int epoch_size = 0;                           ///< The number of batches in a pass.
  Optimizer* optimizer = nullptr;               ///< Not owned.
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_MODEL_H_
