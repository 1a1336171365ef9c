#if MXNET_USE_NCCL
#include <nccl.h>

#include "standin.h"

STANDIN_CHECK(nccl_major) {
  int version;
  ncclGetVersion(&version);
  out[0] = version / 10000;
  return 1;
}
#endif
