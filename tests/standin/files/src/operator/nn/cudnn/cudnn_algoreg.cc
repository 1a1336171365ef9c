#if MSHADOW_USE_CUDNN
#include <cudnn.h>

#include "standin.h"

STANDIN_CHECK(cudnn_major) {
  out[0] = cudnnGetVersion() / 1000;
  return 1;
}
#endif
