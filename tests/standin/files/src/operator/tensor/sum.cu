// Everything here has internal linkage, so nvcc has no symbol from which to derive unique names.
#include "./sum.cuh"
#include "standin.h"

STANDIN_CHECK(gpu_sum) {
  int* total = nullptr;
  if (cudaError_t error = cudaMallocManaged(&total, sizeof *total)) {
    return standin::Fail(cudaGetErrorString(error));
  }
  SumThreadNumbers<<<1, kSumThreads>>>(total);
  if (cudaError_t error = cudaDeviceSynchronize()) return standin::Fail(cudaGetErrorString(error));
  out[0] = *total;
  cudaFree(total);
  return 1;
}
