// Templates that one CUDA file defines and another calls, with no explicit instantiation.
#ifndef STANDIN_ELEMWISE_BINARY_OP_H_
#define STANDIN_ELEMWISE_BINARY_OP_H_

namespace mshadow {
struct gpu;
template <typename Device>
struct Stream;
}  // namespace mshadow

namespace nnvm {
struct NodeAttrs;
}

namespace mxnet {

class NDArray;
struct OpContext;
enum OpReqType { kNullOp, kWriteTo };

namespace op {

namespace mshadow_op {
struct plus {
  static constexpr int kSign = 1;
};
struct minus {
  static constexpr int kSign = -1;
};
}  // namespace mshadow_op

extern int last_result;

struct ElemwiseBinaryOp {
  // With the real one's signature. It is small enough to inline, so no flag keeps it.
  template <typename OP>
  static void DnsCsrDnsOp(mshadow::Stream<mshadow::gpu>* s, const nnvm::NodeAttrs& attrs,
                          const OpContext& ctx, const NDArray& dns, const NDArray& csr,
                          OpReqType req, const NDArray& output, bool reverse);

  // Of the same kind, but unknown to the build. GCC would clone it without its first parameter.
  template <typename OP>
  static void Scale(const int& unused, int factor);
};

template <typename OP>
void Compute(const nnvm::NodeAttrs& attrs, const OpContext& ctx, const NDArray& array) {
  ElemwiseBinaryOp::DnsCsrDnsOp<OP>(nullptr, attrs, ctx, array, array, kWriteTo, array, false);
}

}  // namespace op
}  // namespace mxnet

#endif  // STANDIN_ELEMWISE_BINARY_OP_H_
