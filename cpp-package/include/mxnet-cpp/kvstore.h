/// \file
/// Sharing weights between devices and machines.
#ifndef MXNET_CPP_KVSTORE_H_
#define MXNET_CPP_KVSTORE_H_

#include <memory>
#include <string>
#include <vector>

#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/optimizer.h"

namespace mxnet {
namespace cpp {

/// The process's one key-value store. Its keys are either all integers or all strings.
class KVStore {
 public:
  KVStore() = delete;

  /// Creates the store, replacing any earlier one. `type` is "local", "device", "dist_sync" ...
  static void SetType(const std::string& type);

  /// \{
  /// Adds keys, with their first values.
  static void Init(int key, const NDArray& value);
  static void Init(const std::string& key, const NDArray& value);
  static void Init(const std::vector<int>& keys, const std::vector<NDArray>& values);
  static void Init(const std::vector<std::string>& keys, const std::vector<NDArray>& values);
  /// \}

  /// \{
  /// Values with the same key are summed. The sum replaces the stored value or, if an optimizer
  /// is set, is the gradient that updates it.
  static void Push(int key, const NDArray& value, int priority = 0);
  static void Push(const std::string& key, const NDArray& value, int priority = 0);
  static void Push(const std::vector<int>& keys, const std::vector<NDArray>& values,
                   int priority = 0);
  static void Push(const std::vector<std::string>& keys, const std::vector<NDArray>& values,
                   int priority = 0);
  /// \}

  /// \{
  /// Queues a copy of the stored values into existing arrays.
  static void Pull(int key, NDArray* out, int priority = 0);
  static void Pull(const std::string& key, NDArray* out, int priority = 0);
  static void Pull(const std::vector<int>& keys, std::vector<NDArray>* outs, int priority = 0);
  static void Pull(const std::vector<std::string>& keys, std::vector<NDArray>* outs,
                   int priority = 0);
  /// \}

  /// If `local`, the optimizer runs in this process. Otherwise it is sent to the servers, and so
  /// has no effect on a store that has none.
  static void SetOptimizer(std::unique_ptr<Optimizer> optimizer, bool local = false);

  /// Serves until the workers finish. Throws on a worker.
  static void RunServer();
  /// Waits until every worker has called this.
  static void Barrier();
  /// This worker's number, from 0.
  static int GetRank();
  /// 1 unless the store is distributed.
  static int GetNumWorkers();
  /// What SetType() was given.
  static std::string GetType();
  /// "scheduler", "server" or "worker".
  static std::string GetRole();
};

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/kvstore.hpp"

#endif  // MXNET_CPP_KVSTORE_H_
