// Adapts MXNet's sources to CUDA 12. Each of them includes it first.
#ifndef MXFORGE_CUDA12_H_
#define MXFORGE_CUDA12_H_

#include <cuda_runtime_api.h>

// CUDA 12's C interface lacks the form of cudaGraphExecUpdate that src/executor/cuda_graphs.h
// calls. Some releases, such as 12.4, have it in cuda_runtime.h, and a template yields to that.
template <typename = void>
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t* error_node,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, nullptr, nullptr};
  const cudaError_t status = cudaGraphExecUpdate(executable, graph, &info);
  if (error_node) *error_node = info.errorNode;
  if (result) *result = info.result;
  return status;
}

// Thrust 2 brings a global namespace `cuda` into every CUDA file. After `using namespace mshadow`,
// that name could also mean mshadow::cuda. Each alias below settles it for one library, since the
// compiler finds the alias before it looks at the global scope.
#ifdef __CUDACC__
namespace cuda {}
namespace mshadow {
namespace cuda {}
}  // namespace mshadow

// CUB writes cuda::std for the global one, and convolution.cu includes it after that directive.
namespace cub {
namespace cuda = ::cuda;
}

// The softmax and image operators write cuda:: for mshadow's. Other files write it for
// mxnet::common::cuda, after `using namespace common`, so the alias must serve for both.
namespace mxnet {
namespace common {
namespace cuda {
using namespace ::mshadow::cuda;
}
}  // namespace common
namespace cuda = common::cuda;
}  // namespace mxnet
#endif

#endif  // MXFORGE_CUDA12_H_
