// It has the traps of several operators, since nvcc takes long over each file with mxnet/base.h.
#include "../image/resize-inl.h"
#include "../linalg.h"
#include "./fully_connected-inl.h"
#include "./softmax-inl.h"

// After linalg.h, as in convolution.cu.
#include <cub/cub.cuh>

STANDIN_CHECK(gpu_gemm) {
  mshadow::InitTensorEngine<mshadow::gpu>(0);
  auto* stream = mshadow::NewStream<mshadow::gpu>(true, MSHADOW_USE_CUDNN, 0);
  const int count = standin::FullyConnected(out, stream);
  mshadow::DeleteStream(stream);
  return count;
}

STANDIN_CHECK(gpu_row_sum) {
  const int length = 1 << mxnet::op::kRowBits;
  float* row = nullptr;
  MSHADOW_CUDA_CALL(cudaMallocManaged(&row, length * sizeof *row));
  for (int i = 0; i < length; ++i) row[i] = i + 1;
  mxnet::op::SumRow<<<1, length>>>(row);
  MSHADOW_CUDA_CALL(cudaDeviceSynchronize());
  out[0] = row[0];
  MSHADOW_CUDA_CALL(cudaFree(row));
  return 1;
}
