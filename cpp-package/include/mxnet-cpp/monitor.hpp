// Definitions for monitor.h.
#ifndef MXNET_CPP_MONITOR_HPP_
#define MXNET_CPP_MONITOR_HPP_

#include <cmath>

#include "mxnet-cpp/monitor.h"

namespace mxnet {
namespace cpp {

inline NDArray _default_monitor_func(const NDArray& array) {
  return cpp_internal::Compute(cpp_internal::FindOp("norm"), {array.GetHandle()}) /
         std::sqrt(static_cast<float>(array.Size()));
}

inline Monitor::~Monitor() {
  for (const std::weak_ptr<void>& link : links_) {
    Monitor** const target = static_cast<Monitor**>(link.lock().get());
    if (target && *target == this) *target = nullptr;
  }
}

inline void Monitor::install(Executor* executor, bool monitor_all) {
  Executor& watched = cpp_internal::Target(executor, "Monitor::install");
  const std::shared_ptr<void> link(new Monitor*(this));
  const ExecutorMonitorCallback callback = [](const char* name, NDArrayHandle array, void* target) {
    executor_callback(name, array, *static_cast<Monitor**>(target));
  };
  cpp_internal::Check(
      MXExecutorSetMonitorCallbackEX(watched.handle_, callback, link.get(), monitor_all),
      "Monitor::install");
  watched.monitor_link_ = link;
  exes.push_back(executor);
  links_.push_back(link);
}

inline void Monitor::tic() {
  if (step % interval == 0) {
    activated = true;
    stats.clear();
  }
}

inline std::vector<Monitor::Stat> Monitor::toc() {
  std::vector<Stat> results;
  if (activated) {
    activated = false;
    ForgetDeletedExecutors();
    for (const Executor* executor : exes) {
      for (const auto& entry : executor->arg_dict()) Record(entry.first, entry.second);
      for (const auto& entry : executor->aux_dict()) Record(entry.first, entry.second);
    }
    results.swap(stats);
  }
  ++step;
  std::exception_ptr pending;
  std::swap(pending, error_);
  if (pending) std::rethrow_exception(pending);
  return results;
}

inline void Monitor::toc_print() {
  for (const Stat& stat : toc()) {
    const std::string label =
        "Batch: " + std::to_string(std::get<0>(stat)) + ' ' + std::get<1>(stat) + ' ';
    const NDArray& value = std::get<2>(stat);
    if (value.Size() == 1) {
      cpp_internal::Log(label, cpp_internal::HostValues(value)[0]);
    } else {
      cpp_internal::Log(label, value);
    }
  }
}

inline void Monitor::executor_callback(const char* name, NDArrayHandle handle, void* monitor) {
  const NDArray array(handle);
  Monitor* const self = static_cast<Monitor*>(monitor);
  if (self == nullptr || !self->activated) return;
  try {
    self->Record(name, array);
  } catch (...) {
    self->error_ = std::current_exception();  // It must not cross the C API; toc() throws it.
  }
}

inline void Monitor::Record(const std::string& name, const NDArray& array) {
  if (matches_(name, pattern)) stats.push_back(Stat(step, name, stat_func(array)));
}

inline void Monitor::ForgetDeletedExecutors() {
  size_t kept = 0;
  for (size_t i = 0; i < exes.size(); ++i) {
    if (i < links_.size() && links_[i].expired()) continue;
    if (i < links_.size()) links_[kept] = links_[i];
    exes[kept++] = exes[i];
  }
  const size_t removed = exes.size() - kept;
  for (size_t i = 0; i < removed; ++i) {
    exes.pop_back();
    links_.pop_back();
  }
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_MONITOR_HPP_
