// CUDA 12's C interface lacks the form of cudaGraphExecUpdate that src/executor/cuda_graphs.h
// calls. Some releases, such as 12.4, have it in cuda_runtime.h, and a template yields to that.
#ifndef MXFORGE_CUDA12_H_
#define MXFORGE_CUDA12_H_

#include <cuda_runtime_api.h>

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

#endif  // MXFORGE_CUDA12_H_
