// Shared by the CPU and the GPU, as in the real operators.
#ifndef STANDIN_FULLY_CONNECTED_INL_H_
#define STANDIN_FULLY_CONNECTED_INL_H_

#include <mxnet/base.h>

#include "standin.h"

namespace standin {

// Computes [[1, 2], [3, 4]] x [[5, 6], [7, 8]] through BLAS, then 2x + 1 through an expression.
template <typename Device>
int FullyConnected(double* out, mshadow::Stream<Device>* stream) {
  using Host = mshadow::Tensor<mshadow::cpu, 2, float>;
  const auto shape = mshadow::Shape2(2, 2);
  float values[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {}};
  mshadow::Tensor<Device, 2, float> tensors[3];
  for (int i = 0; i < 3; ++i) {
    tensors[i] = mshadow::NewTensor<Device>(shape, 0.0f, false, stream);
    mshadow::Copy(tensors[i], Host(values[i], shape), stream);
  }
  tensors[2] = mshadow::expr::dot(tensors[0], tensors[1]);
  tensors[2] = tensors[2] * 2.0f + 1.0f;
  mshadow::Copy(Host(values[2], shape), tensors[2], stream);
  stream->Wait();
  for (auto& tensor : tensors) mshadow::FreeSpace(&tensor);
  std::copy(values[2], values[2] + 4, out);
  return 4;
}

}  // namespace standin

#endif  // STANDIN_FULLY_CONNECTED_INL_H_
