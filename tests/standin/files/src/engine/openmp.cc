#if MXNET_USE_OPENMP
#include <dmlc/omp.h>

#include "standin.h"

// Loading OpenCV turns this on, and a busy machine then grants fewer threads than are asked for.
STANDIN_CHECK(openmp_dynamic) {
  out[0] = omp_get_dynamic();
  return 1;
}

STANDIN_CHECK(openmp) {
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  sum += omp_get_thread_num() + 1;
  out[0] = sum;
  return 1;
}
#endif
