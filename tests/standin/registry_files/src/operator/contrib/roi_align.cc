// An operator for the mends to correct. Its kernel writes 7 for every region, masked or not.
#include <mxnet/op_attr_types.h>

#include "standin.h"

using mxnet::TBlob;

static void Align(const nnvm::NodeAttrs&, const mxnet::OpContext&, const std::vector<TBlob>&,
                  const std::vector<mxnet::OpReqType>&, const std::vector<TBlob>& outputs) {
  std::fill_n(outputs[0].dptr<double>(), outputs[0].Size(), 7);
}

NNVM_REGISTER_OP(_contrib_ROIAlign).set_attr<mxnet::FCompute>("FCompute<cpu>", Align);

// The second region is masked, so the mends must give it 0.
STANDIN_CHECK(masked_region) {
  double picture = 0, regions[] = {0, -1, 0};
  const auto column = [](double* values, int rows) {
    return TBlob(values, mxnet::TShape({rows, 1}), mshadow::cpu::kDevMask);
  };
  nnvm::NodeAttrs attrs;
  attrs.op = nnvm::Op::Get("_contrib_ROIAlign");
  const auto& kernel = nnvm::Op::GetAttr<mxnet::FCompute>("FCompute<cpu>")[attrs.op];
  kernel(attrs, {}, {column(&picture, 1), column(regions, 3)}, {mxnet::kWriteTo}, {column(out, 3)});
  return 3;
}
