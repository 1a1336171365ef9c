// Keeps the library's default number of threads within a container's CPU quota. It counts the
// host's processors, and threads beyond the quota only stall one another.
#ifndef MXFORGE_MENDS_QUOTA_H_
#define MXFORGE_MENDS_QUOTA_H_

#include <mxnet/c_api.h>

#include <climits>
#include <cstdlib>

#include "../cpp-package/src/predictor/quota.h"

namespace mxforge {

// How mxnet::engine::OpenMP begins, and its Get(). No public header declares them.
struct OpenMpSettings {
  volatile bool enabled;
  volatile int most_threads;
};
OpenMpSettings* LibrarysOpenMp() __asm__("_ZN5mxnet6engine6OpenMP3GetEv") __attribute__((weak));

inline void KeepThreadsWithinQuota() {
  const bool user_has_chosen =
      std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("MXNET_OMP_MAX_THREADS") != nullptr;
  if (user_has_chosen || LibrarysOpenMp == nullptr) return;
  const int quota = mxnet::cpp_internal::predictor::WithinQuota(INT_MAX);
  if (quota == INT_MAX || LibrarysOpenMp()->most_threads <= quota) return;
  LibrarysOpenMp()->most_threads = quota;  // For the engine's threads.
  MXSetNumOMPThreads(quota);               // For this one.
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_QUOTA_H_
