#include "./elemwise_binary_op.h"
#include "standin.h"

STANDIN_CHECK(borrowed) {
  using namespace mxnet::op;
  // Nothing reads through these.
  const auto& attrs = *reinterpret_cast<nnvm::NodeAttrs*>(out);
  const auto& ctx = *reinterpret_cast<mxnet::OpContext*>(out);
  const auto& array = *reinterpret_cast<mxnet::NDArray*>(out);
  Compute<mshadow_op::plus>(attrs, ctx, array);
  out[0] = last_result;
  Compute<mshadow_op::minus>(attrs, ctx, array);
  ElemwiseBinaryOp::Scale<mshadow_op::minus>(0, 7);
  out[1] = last_result;
  return 2;
}
