// CUDA 12 removed the form of cudaGraphExecUpdate that src/executor/cuda_graphs.h calls.
#ifndef MXFORGE_CUDA12_H_
#define MXFORGE_CUDA12_H_

#include <cuda_runtime_api.h>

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
