#if MXNET_USE_MKLDNN
#include <mkldnn.hpp>

#include "standin.h"

STANDIN_CHECK(onednn) {
  out[0] = mkldnn::version()->major;
  out[1] = mkldnn::version()->cpu_runtime == DNNL_RUNTIME_OMP;
  return 2;
}
#endif
