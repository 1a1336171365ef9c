// Definitions for kvstore.h.
#ifndef MXNET_CPP_KVSTORE_HPP_
#define MXNET_CPP_KVSTORE_HPP_

#include <cstdlib>
#include <exception>

#include "mxnet-cpp/kvstore.h"

namespace mxnet {
namespace cpp_internal {

struct Store {
  MXNETCPP_PER_PROCESS static Store& Get() {
    static Store* const instance = new Store;
    return *instance;
  }

  static void Close() {
    Store& store = Get();
    if (store.handle) MXKVStoreFree(store.handle);
    store.handle = nullptr;
    store.optimizer.reset();
    store.string_keys.clear();
  }

  static KVStoreHandle Handle() {
    if (!Get().handle) Fail("there is no KVStore yet: call KVStore::SetType first");
    return Get().handle;
  }

  // Callbacks must not throw through the C API, so their errors wait here for the call's end.
  static void Finish(int status, const char* action) {
    std::exception_ptr pending;
    std::swap(pending, Get().error);
    if (pending) std::rethrow_exception(pending);
    Check(status, action);
  }

  static void Update(int key, NDArrayHandle grad_handle, NDArrayHandle weight_handle, void*) {
    const cpp::NDArray grad(grad_handle), weight(weight_handle);
    try {
      Get().optimizer->Update(key, weight, grad);
    } catch (...) {
      Get().error = std::current_exception();
    }
  }

  static void UpdateNamed(const char* key, NDArrayHandle grad, NDArrayHandle weight, void*) {
    Names& keys = Get().string_keys;
    const size_t index = IndexOf(keys, key);
    if (index == keys.size()) keys.push_back(key);
    Update(static_cast<int>(index), grad, weight, nullptr);
  }

  static void Control(int command, const char* body, void*);

  KVStoreHandle handle = nullptr;
  std::unique_ptr<cpp::Optimizer> optimizer;
  Names string_keys;  // A key's position is its index for the optimizer.
  std::exception_ptr error;
};

const int kSetOptimizerCommand = 0;

inline std::unique_ptr<cpp::Optimizer> DeserializeOptimizer(const std::string& text) {
  Params params = ParseSettings(text);
  std::unique_ptr<cpp::Optimizer> optimizer(cpp::OptimizerRegistry::Find(params["opt_type"]));
  if (!optimizer) Fail("a worker sent the unknown optimizer '" + params["opt_type"] + "'");
  params.erase("opt_type");
  for (const auto& param : params) optimizer->SetParam(param.first, param.second);
  return optimizer;
}

inline void Store::Control(int command, const char* body, void*) {
  if (command != kSetOptimizerCommand) return;
  try {
    cpp::KVStore::SetOptimizer(DeserializeOptimizer(body), true);
  } catch (const std::exception& failure) {
    Log("KVStore server: ", failure.what());  // RunServer may not return for days.
    Get().error = std::current_exception();
  }
}

inline Handles StoreValues(size_t key_count, const Arrays& values) {
  if (key_count != values.size()) {
    Fail("KVStore: " + ToText(key_count) + " keys, but " + ToText(values.size()) + " arrays");
  }
  for (const cpp::NDArray& value : values) {
    if (value.GetDType() == -1) Fail("KVStore: an NDArray is empty; give it a shape first");
  }
  return HandlesOf(values);
}

}  // namespace cpp_internal

namespace cpp {

inline void KVStore::SetType(const std::string& type) {
  NDArray::WaitAll();  // Starts the engine, which then outlasts the Close() at exit that needs it.
  KVStoreHandle handle = nullptr;
  cpp_internal::Check(MXKVStoreCreate(type.c_str(), &handle), "cannot create a KVStore of type",
                      type);
  cpp_internal::Store::Close();
  cpp_internal::Store::Get().handle = handle;
  std::atexit(cpp_internal::Store::Close);  // Servers run until every worker has closed its store.
}

inline void KVStore::Init(int key, const NDArray& value) {
  Init(std::vector<int>(1, key), std::vector<NDArray>(1, value));
}

inline void KVStore::Init(const std::string& key, const NDArray& value) {
  Init(std::vector<std::string>(1, key), std::vector<NDArray>(1, value));
}

inline void KVStore::Init(const std::vector<int>& keys, const std::vector<NDArray>& values) {
  using namespace cpp_internal;
  Check(MXKVStoreInit(Store::Handle(), static_cast<mx_uint>(keys.size()), keys.data(),
                      StoreValues(keys.size(), values).data()),
        "KVStore::Init");
}

inline void KVStore::Init(const std::vector<std::string>& keys,
                          const std::vector<NDArray>& values) {
  using namespace cpp_internal;
  Check(MXKVStoreInitEx(Store::Handle(), static_cast<mx_uint>(keys.size()), CStrings(keys).data(),
                        StoreValues(keys.size(), values).data()),
        "KVStore::Init");
}

inline void KVStore::Push(int key, const NDArray& value, int priority) {
  Push(std::vector<int>(1, key), std::vector<NDArray>(1, value), priority);
}

inline void KVStore::Push(const std::string& key, const NDArray& value, int priority) {
  Push(std::vector<std::string>(1, key), std::vector<NDArray>(1, value), priority);
}

inline void KVStore::Push(const std::vector<int>& keys, const std::vector<NDArray>& values,
                          int priority) {
  using namespace cpp_internal;
  Store::Finish(MXKVStorePush(Store::Handle(), static_cast<mx_uint>(keys.size()), keys.data(),
                              StoreValues(keys.size(), values).data(), priority),
                "KVStore::Push");
}

inline void KVStore::Push(const std::vector<std::string>& keys, const std::vector<NDArray>& values,
                          int priority) {
  using namespace cpp_internal;
  Store::Finish(
      MXKVStorePushEx(Store::Handle(), static_cast<mx_uint>(keys.size()), CStrings(keys).data(),
                      StoreValues(keys.size(), values).data(), priority),
      "KVStore::Push");
}

inline void KVStore::Pull(int key, NDArray* out, int priority) {
  std::vector<NDArray> outs(1, cpp_internal::Target(out, "KVStore::Pull"));
  Pull(std::vector<int>(1, key), &outs, priority);
}

inline void KVStore::Pull(const std::string& key, NDArray* out, int priority) {
  std::vector<NDArray> outs(1, cpp_internal::Target(out, "KVStore::Pull"));
  Pull(std::vector<std::string>(1, key), &outs, priority);
}

inline void KVStore::Pull(const std::vector<int>& keys, std::vector<NDArray>* outs, int priority) {
  using namespace cpp_internal;
  Check(MXKVStorePull(Store::Handle(), static_cast<mx_uint>(keys.size()), keys.data(),
                      StoreValues(keys.size(), Target(outs, "KVStore::Pull")).data(), priority),
        "KVStore::Pull");
}

inline void KVStore::Pull(const std::vector<std::string>& keys, std::vector<NDArray>* outs,
                          int priority) {
  using namespace cpp_internal;
  Check(MXKVStorePullEx(Store::Handle(), static_cast<mx_uint>(keys.size()), CStrings(keys).data(),
                        StoreValues(keys.size(), Target(outs, "KVStore::Pull")).data(), priority),
        "KVStore::Pull");
}

inline void KVStore::SetOptimizer(std::unique_ptr<Optimizer> optimizer, bool local) {
  using namespace cpp_internal;
  const char* const action = "KVStore::SetOptimizer";
  if (!optimizer) Fail("KVStore::SetOptimizer: the optimizer is null");
  if (local) {
    Check(MXKVStoreSetUpdaterEx(Store::Handle(), Store::Update, Store::UpdateNamed, nullptr),
          action);
    Store::Get().optimizer = std::move(optimizer);
  } else {
    Check(MXKVStoreSendCommmandToServers(Store::Handle(), kSetOptimizerCommand,
                                         optimizer->Serialize().c_str()),
          action);
  }
}

inline void KVStore::RunServer() {
  using namespace cpp_internal;
  if (GetRole() == "worker") Fail("KVStore::RunServer: this process is a worker; see DMLC_ROLE");
  Store::Finish(MXKVStoreRunServer(Store::Handle(), Store::Control, nullptr), "KVStore::RunServer");
}

inline void KVStore::Barrier() {
  cpp_internal::Check(MXKVStoreBarrier(cpp_internal::Store::Handle()), "KVStore::Barrier");
}

inline int KVStore::GetRank() {
  int rank = 0;
  cpp_internal::Check(MXKVStoreGetRank(cpp_internal::Store::Handle(), &rank), "KVStore::GetRank");
  return rank;
}

inline int KVStore::GetNumWorkers() {
  int count = 0;
  cpp_internal::Check(MXKVStoreGetGroupSize(cpp_internal::Store::Handle(), &count),
                      "KVStore::GetNumWorkers");
  return count;
}

inline std::string KVStore::GetType() {
  const char* type = nullptr;
  cpp_internal::Check(MXKVStoreGetType(cpp_internal::Store::Handle(), &type), "KVStore::GetType");
  return type;
}

inline std::string KVStore::GetRole() {
  int is_scheduler = 0;
  int is_server = 0;
  cpp_internal::Check(MXKVStoreIsSchedulerNode(&is_scheduler), "KVStore::GetRole");
  cpp_internal::Check(MXKVStoreIsServerNode(&is_server), "KVStore::GetRole");
  return is_scheduler ? "scheduler" : (is_server ? "server" : "worker");
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_KVSTORE_HPP_
