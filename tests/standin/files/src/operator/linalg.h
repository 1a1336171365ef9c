// Like the real one, it shows MKL's headers to nvcc and opens mshadow at file scope.
#include <mxnet/base.h>

#if MSHADOW_USE_MKL
#include <mkl_lapacke.h>
#include <mkl_vml.h>
#endif

using namespace mshadow;
