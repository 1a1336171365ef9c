#if MXNET_USE_NVTX
#include <nvToolsExt.h>

#include "standin.h"

STANDIN_CHECK(nvtx) {
  nvtxMarkA("stand-in");
  return 0;
}
#endif
