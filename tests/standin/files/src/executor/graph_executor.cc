#if MXNET_USE_CUDA
#include <cuda_runtime_api.h>

// As in src/executor/cuda_graphs.h. CUDA 12's C interface lacks this form.
bool Update(cudaGraphExec_t* executable, cudaGraph_t graph) {
  cudaGraphNode_t node;
  cudaGraphExecUpdateResult result;
  return cudaGraphExecUpdate(*executable, graph, &node, &result) == cudaSuccess;
}
#endif
