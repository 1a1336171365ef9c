#if MXNET_USE_CUDA
#include <cuda_runtime.h>

// The calls of src/executor/cuda_graphs.h. CUDA 12 removed this form of the second.
bool Update(cudaGraphExec_t* executable, cudaGraph_t graph) {
  cudaGraphNode_t node;
  cudaGraphExecUpdateResult result;
  char log[100];
  return cudaGraphInstantiate(executable, graph, &node, log, sizeof log) == cudaSuccess &&
         cudaGraphExecUpdate(*executable, graph, &node, &result) == cudaSuccess;
}
#endif
