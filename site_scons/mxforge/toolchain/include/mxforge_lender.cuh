// Compiled in place of the file that it includes. That file alone defines DnsCsrDnsOp for the GPU,
// and elemwise_binary_broadcast_op_basic.cu calls two instances that nothing obliges it to keep
// (apache/mxnet 21144).
#include <operator/tensor/elemwise_binary_op_basic.cu>

#define MXFORGE_KEEP(OP)                                                                       \
  template void mxnet::op::ElemwiseBinaryOp::DnsCsrDnsOp<mxnet::op::mshadow_op::OP>(           \
      mshadow::Stream<mshadow::gpu>*, const nnvm::NodeAttrs&, const mxnet::OpContext&,         \
      const mxnet::NDArray&, const mxnet::NDArray&, mxnet::OpReqType, const mxnet::NDArray&, bool)

MXFORGE_KEEP(plus);
MXFORGE_KEEP(minus);
