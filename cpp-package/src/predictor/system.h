// What the predictor asks of the operating system: its share of the processors, and that its code
// stays loaded.
#ifndef MXNET_CPP_PREDICTOR_SYSTEM_H_
#define MXNET_CPP_PREDICTOR_SYSTEM_H_

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "mxnet-cpp/internal/environment.h"
#include "mxnet-cpp/internal/exit.h"
#include "quota.h"

#ifdef __linux__
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#endif

// Before glibc 2.34 these are in libpthread and libdl, which libmxnet loads but `-lmxnet` does not
// link.
#ifdef __GLIBC__
#if !__GLIBC_PREREQ(2, 34)
#pragma weak pthread_create
#pragma weak pthread_join
#pragma weak dladdr
#pragma weak dlopen
#pragma weak dlsym
#endif
#endif

#ifdef _WIN32
// This spares programs the macros of <windows.h>.
struct HINSTANCE__;
extern "C" __declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char*,
                                                                  HINSTANCE__**);
#endif

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// Keeps dlclose from unmapping the program or plugin that has this code, since threads that run
// it outlive every predictor.
MXNETCPP_PER_MODULE inline void KeepThisModuleLoaded() {
  static const char in_this_module = 0;
#if defined(_WIN32)
  const unsigned long kPin = 1, kFromAddress = 4;
  HINSTANCE__* module = nullptr;
  GetModuleHandleExA(kPin | kFromAddress, &in_this_module, &module);
#elif defined(__linux__)
  Dl_info module;
  if (dladdr(&in_this_module, &module) == 0) return;
  dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

#ifdef __linux__

// A function of the OpenMP runtime that libmxnet has loaded, or null.
template <typename Function>
Function* OpenMp(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// Under OMP_PROC_BIND or OMP_PLACES, the runtime confines the main thread to the first of its
// places, and new threads inherit that.
inline bool ThreadsAreBound() {
  const auto binding = OpenMp<int()>("omp_get_proc_bind");
  return binding != nullptr && binding() != 0;
}

// The processors that the process was given, before any binding.
inline cpu_set_t AllowedProcessors() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  const auto count_places = OpenMp<int()>("omp_get_num_places");
  if (count_places == nullptr || !ThreadsAreBound()) return allowed;
  for (int place = 0; place < count_places(); ++place) {
    const int count = OpenMp<int(int)>("omp_get_place_num_procs")(place);
    std::vector<int> processors(static_cast<size_t>(count));
    OpenMp<void(int, int*)>("omp_get_place_proc_ids")(place, processors.data());
    for (int processor : processors) CPU_SET(processor, &allowed);
  }
  return allowed;
}

inline int VisibleProcessors() {
  const cpu_set_t allowed = AllowedProcessors();
  const int count = CPU_COUNT(&allowed);  // 0 if the machine has more than a cpu_set_t holds.
  return count > 0 ? count : static_cast<int>(std::thread::hardware_concurrency());
}

// For a thread that computes alone. GNU OpenMP would bind every such thread to the first place.
inline void LetThisThreadRunAnywhere() {
  const auto take_place = OpenMp<int()>("omp_get_place_num");
  if (take_place == nullptr || !ThreadsAreBound()) return;
  take_place();  // The runtime binds a thread once, so let it do that first.
  const cpu_set_t allowed = AllowedProcessors();
  sched_setaffinity(0, sizeof allowed, &allowed);
}

#else

inline bool ThreadsAreBound() { return false; }
inline int VisibleProcessors() { return static_cast<int>(std::thread::hardware_concurrency()); }
inline void LetThisThreadRunAnywhere() {}

#endif

inline int UsableProcessors() { return (std::max)(1, WithinQuota(VisibleProcessors())); }

// As the library chooses, which expects two threads for each x86 core, but within the quota.
inline int DefaultThreads() {
  for (const char* name : {"OMP_NUM_THREADS", "MXNET_OMP_MAX_THREADS"}) {
    const int threads = std::atoi(EnvironmentVariable(name).c_str());
    if (threads > 0) return threads;
  }
  int cores = VisibleProcessors();
#if defined(__x86_64__) || defined(_M_X64)
  cores /= 2;
#endif
  return (std::max)(1, WithinQuota(cores));
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_SYSTEM_H_
