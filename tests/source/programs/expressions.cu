// mshadow's GPU expressions, on every type that MXNet's type switch has.
#include <mxnet/base.h>
#include <mxnet/tensor_blob.h>

using mshadow::gpu;

template <typename T>
void Evaluate(mshadow::Tensor<gpu, 2, T> x, mshadow::Tensor<gpu, 2, T> y) {
  using namespace mshadow::expr;
  y = x * y + ScalarExp<T>(T(1));
  y += F<mshadow::op::minus>(x, y) / x;
  y = tcast<T>(tcast<float>(transpose(x, mshadow::Shape2(1, 0))));
  y = reshape(slice<1>(x, 0, 1), y.shape_);
  y = broadcast<1>(x[0], y.shape_);
  y[0] = sumall_except_dim<1>(x);
  y[0] = reduce_with_axis<mshadow::red::maximum, false>(x, 0);
  mshadow::Copy(y, x, y.stream_);
}

template <typename T>
void EvaluateReal(mshadow::Tensor<gpu, 2, T> x, mshadow::Tensor<gpu, 2, T> y) {
  y = mshadow::expr::dot(x, x.T());
  mshadow::Softmax(y, x);
  mshadow::AddTakeGrad(y, x[0], x);
}

void expressions(const mxnet::TBlob& x, const mxnet::TBlob& y) {
  MSHADOW_TYPE_SWITCH(x.type_flag_, T, { Evaluate(x.get<gpu, 2, T>(), y.get<gpu, 2, T>()); });
  MSHADOW_REAL_TYPE_SWITCH(x.type_flag_, T,
                           { EvaluateReal(x.get<gpu, 2, T>(), y.get<gpu, 2, T>()); });
  if (x.type_flag_ == mshadow::kBool) y.get<gpu, 2, bool>() = true;
}
