// The algorithms of Thrust and CUB whose kernels are in Apache's CUDA library.
#include <mxnet/base.h>

// As src/operator/linalg.h does, before some of MXNet's files include the headers below.
using namespace mshadow;

#include <cuda_fp16.h>
#include <curand_kernel.h>
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <cub/cub.cuh>

using mshadow::half::half_t;

struct IsPositive {
  __host__ __device__ bool operator()(float value) const { return value > 0; }
};

template <typename Key>
void SortWithThrust(Key* keys, int* values, int count) {
  thrust::device_ptr<Key> first(keys);
  thrust::stable_sort_by_key(thrust::cuda::par, first, first + count,
                             thrust::device_pointer_cast(values), thrust::greater<Key>());
}

template <typename Key>
void SortWithCub(Key* keys, int* values, int count, void* space, size_t bytes) {
  cub::DeviceRadixSort::SortPairs(space, bytes, keys, keys + count, values, values + count, count);
}

void thrust_and_cub(float* reals, half_t* halves, int* numbers, int count, void* space,
                    size_t bytes) {
  thrust::device_vector<int64_t> indices(count);
  thrust::device_ptr<float> first(reals);
  thrust::sequence(indices.begin(), indices.end());
  thrust::inclusive_scan(indices.begin(), indices.end(), indices.begin());
  thrust::stable_sort(first, first + count);
  thrust::copy_if(first, first + count, first + count, IsPositive());
  SortWithThrust(halves, numbers, count);
  SortWithCub(reinterpret_cast<__half*>(halves), numbers, count, space, bytes);
  cub::DeviceScan::InclusiveSum(space, bytes, numbers, numbers, count);
  cub::DeviceScan::ExclusiveSum(space, bytes, numbers, numbers, count);
  cub::DeviceSelect::Unique(space, bytes, numbers, numbers + count, numbers, count);
  cub::DeviceSelect::Flagged(space, bytes, reals, numbers, reals + count, numbers, count);
  cub::DeviceHistogram::HistogramEven(space, bytes, numbers, numbers + count, 11, 0, 10, count);
  cub::DeviceReduce::Sum(space, bytes, reals, reals + count, count);
  cub::DeviceReduce::Max(space, bytes, numbers, numbers + count, count);
}
