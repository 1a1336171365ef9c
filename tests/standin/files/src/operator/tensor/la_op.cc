#if MXNET_USE_LAPACK
#include "standin.h"

#if MSHADOW_USE_MKL
#include <mkl_lapacke.h>
#else
extern "C" void dgesv_(const int* n, const int* columns, double* a, const int* lda, int* pivots,
                       double* b, const int* ldb, int* info);
#endif

// Solves 2x + y = 5, x + 3y = 10.
STANDIN_CHECK(solve) {
  const int n = 2, columns = 1;
  double matrix[] = {2, 1, 1, 3};
  int pivots[n], info;
  out[0] = 5;
  out[1] = 10;
#if MSHADOW_USE_MKL
  info = LAPACKE_dgesv(LAPACK_COL_MAJOR, n, columns, matrix, n, pivots, out, n);
#else
  dgesv_(&n, &columns, matrix, &n, pivots, out, &n, &info);
#endif
  return info == 0 ? n : standin::Fail("dgesv failed");
}
#endif
