#include "./elemwise_binary_op.h"

namespace mxnet {
namespace op {

int last_result;

template <typename OP>
void ElemwiseBinaryOp::DnsCsrDnsOp(mshadow::Stream<mshadow::gpu>*, const nnvm::NodeAttrs&,
                                   const OpContext&, const NDArray&, const NDArray&, OpReqType,
                                   const NDArray&, bool) {
  last_result = OP::kSign;
}

template <typename OP>
__attribute__((noinline)) void ElemwiseBinaryOp::Scale(const int&, int factor) {
  last_result *= OP::kSign * factor;
}

void Lend(const nnvm::NodeAttrs& attrs, const OpContext& ctx, const NDArray& array, int factor) {
  ElemwiseBinaryOp::DnsCsrDnsOp<mshadow_op::plus>(0, attrs, ctx, array, array, kNullOp, array, 0);
  ElemwiseBinaryOp::DnsCsrDnsOp<mshadow_op::minus>(0, attrs, ctx, array, array, kNullOp, array, 0);
  ElemwiseBinaryOp::Scale<mshadow_op::minus>(last_result, factor);
}

}  // namespace op
}  // namespace mxnet
