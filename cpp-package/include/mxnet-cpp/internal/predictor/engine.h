// What the predictor needs of the library's engine, through the C API.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_ENGINE_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_ENGINE_H_

#include <cstdlib>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

inline std::string Variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

inline void SetVariable(const char* name, const std::string& value) {
#ifdef _WIN32
  _putenv_s(name, value.c_str());
#else
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
#endif
}

// libmxnet and oneDNN keep generated code for each shape they meet, the former without a limit.
// Only these variables bound that, and only before main is it safe to set them.
inline bool BoundKernelCaches() {
  for (const char* name : {"MXNET_MKLDNN_CACHE_NUM", "DNNL_PRIMITIVE_CACHE_CAPACITY"}) {
    if (Variable(name).empty()) SetVariable(name, "256");
  }
  return true;
}

static const bool kKernelCachesAreBounded = BoundKernelCaches();

inline int CoreCount() {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  return cores > 0 ? cores : 1;
}

// The library's own choice, which it has no call to tell. On x86 it expects two threads a core.
inline int DefaultThreads() {
  for (const char* name : {"OMP_NUM_THREADS", "MXNET_OMP_MAX_THREADS"}) {
    const int threads = std::atoi(Variable(name).c_str());
    if (threads > 0) return threads;
  }
#if defined(__x86_64__) || defined(_M_X64)
  if (CoreCount() > 1) return CoreCount() / 2;
#endif
  return CoreCount();
}

// Queues `function` for the thread that computes on a CPU device. Each device number has its own.
// `finally` runs even if the engine is shutting down and leaves `function` out.
inline void PushToDevice(int device_id, EngineSyncFunc function, void* argument,
                         EngineFuncParamDeleter finally = nullptr) {
  WaitAtExit::NoteWork();
  const int context[] = {cpp::kCPU, device_id};  // As mxnet::Context is laid out.
  Check(MXEnginePushSync(function, argument, finally, context, nullptr, 0, nullptr, 0),
        "cannot reach the library's engine");
}

// Whether the engine runs each operation on the thread that asks for it. This starts the engine.
inline bool EngineIsInline() {
  static const bool is_inline = [] {
    static thread_local bool ran_here = false;
    PushToDevice(1, [](void*, void*) { ran_here = true; }, nullptr);
    return ran_here;
  }();
  return is_inline;
}

// The library reads the variable once, as its engine starts. Child processes must not inherit it.
inline void StartInlineEngine() {
  const char* const name = "MXNET_ENGINE_TYPE";
  const std::string before = Variable(name);
  SetVariable(name, "NaiveEngine");
  const bool started = EngineIsInline();
  SetVariable(name, before);
  if (started) return;
  Fail(
      "EnableLowestLatency: the library's engine has already started. Call it before any array or "
      "predictor is made, or start the program with MXNET_ENGINE_TYPE=NaiveEngine");
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_ENGINE_H_
