// The ways in which MXNet's operators write `cuda::`, which CUDA 12 makes ambiguous.
#include <mxnet/base.h>

#include "../../common/cuda_utils.h"

namespace mxnet {
namespace op {

using namespace mshadow;

constexpr int kRowBits = 5;

// Replaces row[0] with the sum of the row. Here the name means mshadow::cuda.
__global__ void __launch_bounds__(cuda::kMaxThreadsPerBlock) SumRow(float* row) {
  __shared__ float parts[1 << kRowBits];
  parts[threadIdx.x] = row[threadIdx.x];
  __syncthreads();
  cuda::Reduce1D<red::sum, kRowBits>(parts);
  if (threadIdx.x == 0) row[0] = parts[0];
}

inline int WarpSize() {
  using namespace common;
  return cuda::kWarpSize;
}

inline int WarpsInBlock() {
  using namespace common::cuda;
  using namespace mshadow::cuda;
  return kBaseThreadNum / kWarpSize;
}

namespace batchnorm {
namespace cuda {
constexpr int kThreads = 512;
}
}  // namespace batchnorm

inline int BatchNormThreads() {
  using namespace batchnorm;
  return cuda::kThreads;
}

}  // namespace op
}  // namespace mxnet
