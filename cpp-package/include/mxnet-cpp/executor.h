/// \file
/// A graph bound to arrays, ready to run.
#ifndef MXNET_CPP_EXECUTOR_H_
#define MXNET_CPP_EXECUTOR_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {

/// Runs a graph forwards and backwards, and keeps its symbol and arrays alive.
///
/// Neither binding nor running is thread-safe: see predictor.h for inference from several threads.
class Executor {
 public:
  /// Binds arrays in the order of the symbol's ListArguments() and ListAuxiliaryStates().
  /// The gradient of a kNullOp argument may be `NDArray()`.
  /// \param shared_exec an executor whose working memory this one reuses
  Executor(const Symbol& symbol, Context context, const std::vector<NDArray>& args,
           const std::vector<NDArray>& grads, const std::vector<OpReqType>& grad_reqs,
           const std::vector<NDArray>& aux, const std::map<std::string, Context>& group_to_ctx = {},
           Executor* shared_exec = nullptr);
  /// Takes ownership of `handle`. The public fields stay empty, `outputs` until Forward().
  explicit Executor(const ExecutorHandle& handle) : handle_(handle) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor() { cpp_internal::Release(MXExecutorFree, handle_); }

  /// Queues a forward pass. The next one reuses the storage of `outputs`.
  /// Warns if inference would use auxiliary states that SimpleBind made up.
  void Forward(bool is_train);
  /// Queues a backward pass. Outputs that are losses need no `head_grads`.
  void Backward(const std::vector<NDArray>& head_grads = {});
  /// The execution plan.
  std::string DebugStr() const;

  /// \{
  /// Aliases of the bound arrays, by name.
  std::map<std::string, NDArray> arg_dict() const;
  std::map<std::string, NDArray> grad_dict() const;
  std::map<std::string, NDArray> aux_dict() const;
  /// \}

  std::vector<NDArray> arg_arrays;   ///< In the order of Symbol::ListArguments().
  std::vector<NDArray> grad_arrays;  ///< In the same order.
  std::vector<NDArray> aux_arrays;   ///< In the order of Symbol::ListAuxiliaryStates().
  std::vector<NDArray> outputs;      ///< In the order of Symbol::ListOutputs().

 private:
  friend class Monitor;

  explicit Executor(const Symbol& symbol) : symbol_(symbol) {}
  void RefreshOutputs();
  void CheckMadeUpStates(bool is_train);

  ExecutorHandle handle_ = nullptr;
  Symbol symbol_;
  bool is_numpy_ = false;
  std::shared_ptr<void> monitor_link_;
};

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/executor.hpp"

#endif  // MXNET_CPP_EXECUTOR_H_
