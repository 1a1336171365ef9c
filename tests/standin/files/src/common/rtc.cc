#if MXNET_ENABLE_CUDA_RTC
#include <cuda.h>
#include <nvrtc.h>

#include "standin.h"

STANDIN_CHECK(nvrtc_major) {
  int major, minor;
  nvrtcVersion(&major, &minor);
  out[0] = major;
  return 1;
}

// Makes the library need the driver just to load.
STANDIN_CHECK(gpu_driver) {
  out[0] = cuInit(0);
  return 1;
}
#endif
