// Keeps the library from timing OpenMP as it loads, on as many threads as the host has processors.
// In a container that may use few of them, that takes many seconds.
#ifndef MXFORGE_MENDS_START_UP_H_
#define MXFORGE_MENDS_START_UP_H_

#include <atomic>
#include <cstdlib>

namespace mxforge {

// OperatorTuneBase::calculated_, which no public header declares. Builds without tuning lack it.
extern std::atomic<bool> is_openmp_timed __asm__("_ZN5mxnet2op16OperatorTuneBase11calculated_E")
    __attribute__((weak));

// The library then assumes its own default for the cost of starting a team, 5 microseconds.
inline void SkipTimingOpenMp() {
  const bool user_has_chosen = std::getenv("MXNET_USE_OPERATOR_TUNING") != nullptr ||
                               std::getenv("MXNET_USE_NUM_CORES_OPERATOR_TUNING") != nullptr;
  if (&is_openmp_timed != nullptr && !user_has_chosen) is_openmp_timed = true;
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_START_UP_H_
