// MXNet's public headers, as its CUDA files include them. kvstore.h needs a private one.
#include <dmlc/optional.h>
#include <dmlc/parameter.h>
#include <mxnet/base.h>
#include <mxnet/c_api.h>
#include <mxnet/engine.h>
#include <mxnet/executor.h>
#include <mxnet/imperative.h>
#include <mxnet/io.h>
#include <mxnet/libinfo.h>
#include <mxnet/ndarray.h>
#include <mxnet/op_attr_types.h>
#include <mxnet/operator.h>
#include <mxnet/operator_util.h>
#include <mxnet/random_generator.h>
#include <mxnet/resource.h>
#include <mxnet/rtc.h>
#include <mxnet/runtime/packed_func.h>
#include <mxnet/storage.h>
#include <mxnet/tensor_blob.h>
#include <mxnet/tuple.h>
#include <nnvm/graph.h>
#include <nnvm/pass.h>

using Generator = mxnet::common::random::RandGenerator<mxnet::gpu, float>;

__global__ void Draw(Generator generator, float* out) {
  Generator::Impl state(&generator, threadIdx.x);
  out[threadIdx.x] = state.normal() + state.uniform();
}

void public_headers(const mxnet::OpContext& context, const mxnet::NDArray& array) {
  auto* generator = context.requested[0].get_parallel_random<mxnet::gpu, float>();
  Draw<<<1, 32>>>(*generator, array.data().dptr<float>());
}
