#include <cub/block/block_reduce.cuh>

#include "./sum_threads.h"

namespace {

__global__ void SumThreadNumbers(int* total) {
  using Reduce = cub::BlockReduce<int, kSumThreads>;
  __shared__ typename Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(threadIdx.x);
  if (threadIdx.x == 0) *total = sum;
}

}  // namespace
