#if MXNET_USE_OPENMP
#include <dmlc/omp.h>

#include "standin.h"

STANDIN_CHECK(openmp) {
  // Loading OpenCV turns this on, and a busy machine would then grant fewer threads.
  omp_set_dynamic(0);
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  sum += omp_get_thread_num() + 1;
  out[0] = sum;
  return 1;
}
#endif
