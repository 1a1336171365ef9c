// Loading conda-forge's OpenCV switches on OpenMP's dynamic teams, so that a
// busy machine grants fewer threads than a kernel asks for. oneDNN then waits
// for threads that never come. libmxnet's initializers run after OpenCV's, and
// can undo that. Apache's binary has an OpenCV without OpenMP.
#ifndef MXFORGE_MENDS_OPENMP_TEAMS_H_
#define MXFORGE_MENDS_OPENMP_TEAMS_H_

#include <dmlc/omp.h>
#include <strings.h>

#include <cstdlib>

namespace mxforge {

inline void UndoDynamicTeams() {
#if MXNET_USE_OPENCV && defined(_OPENMP) && !defined(MXFORGE_SEPARATE_LIBRARY)
  const char* users_choice = std::getenv("OMP_DYNAMIC");
  omp_set_dynamic(users_choice != nullptr && strcasecmp(users_choice, "true") == 0);
#endif
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_OPENMP_TEAMS_H_
