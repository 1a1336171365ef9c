// Operators whose oneDNN kernels go wrong for some ranks, layouts, options or gradient requests.
// Each function names the fault that it steers around.
#ifndef MXFORGE_MENDS_ONEDNN_OPERATORS_H_
#define MXFORGE_MENDS_ONEDNN_OPERATORS_H_

#include "deconvolution.h"
#include "onednn_call.h"

namespace mxforge {

// Places among a layer's inputs, and among its backward operator's outputs. That operator's inputs
// start with the output's gradient, so there each is one further on.
enum LayerInput { kData, kWeight, kBias };

// At inference a layer rearranges its weight in place. That scrambles the rest of an array of which
// the weight is a view, and a weight of rank 3 can then no longer be assigned to. In training mode
// the layer computes the same, from a copy.
inline void Weighted(OneDnnCall call) {
  const NDArray& weight = call.inputs[kWeight];
  const bool is_sequence = weight.shape().ndim() == 3;
  const bool will_be_differentiated = call.context.is_train || call.context.need_grad;
  call.context.is_train |= weight.IsView() || is_sequence;
  call.Run();
  // A recurrent layer keeps its input's address for the backward pass, so a copy would not do.
  if (is_sequence && will_be_differentiated) RestorePlainLayout(&call.outputs[0]);
}

// The bias's gradient is computed only along with the weight's.
inline void DenseGradient(OneDnnCall call) {
  if (call.requests.size() > kBias && call.requests[kBias] != mxnet::kNullOp) {
    call.ComputeUnwanted(kWeight, call.inputs[kWeight + 1]);
  }
  call.Run();
}

// A deconvolution's kernels change the description of the weight in place, which a view refuses.
inline void CopyIfView(NDArray* weight) {
  if (!weight->IsView()) return;
  NDArray copy(weight->shape(), weight->ctx(), false, weight->dtype());
  CopyPlain(InPlainLayout(*weight), &copy);
  *weight = copy;
}

// The kernels ignore target_shape.
inline void Deconvolution(OneDnnCall call) {
  // The library would call the plain kernel by itself, and so pass by our check of that kernel.
  const int type = call.inputs[kData].dtype();
  if (type == mshadow::kFloat64 || type == mshadow::kFloat16) return call.RunPlainKernel();

  const nnvm::ObjectPtr padded = WithExplicitPadding(*call.attrs, call.inputs[kData].shape());
  if (padded) call.attrs = &padded->attrs;
  CopyIfView(&call.inputs[kWeight]);
  Weighted(call);
}

inline void DeconvolutionGradient(OneDnnCall call) {
  // With AVX-512, oneDNN cannot rearrange a weight that takes several channels to a single one.
  const NDArray& weight = call.inputs[kWeight + 1];
  const bool narrows_to_one =
      weight.shape()[1] == 1 && weight.shape()[0] > Parameter(*call.attrs, "num_group", 1);
  if (narrows_to_one && weight.dtype() == mshadow::kFloat32) return call.RunPlainKernel();

  const nnvm::ObjectPtr padded = WithExplicitPadding(*call.attrs, call.inputs[kData + 1].shape());
  if (padded) call.attrs = &padded->attrs;
  CopyIfView(&call.inputs[kWeight + 1]);
  call.Run();
}

// The kernel miscounts a last window that reaches past the input.
inline void PoolingGradient(OneDnnCall call) {
  const bool averages_overhang =
      Text(*call.attrs, "pool_type") == "avg" && Text(*call.attrs, "pooling_convention") == "full";
  if (averages_overhang && call.outputs[0].dtype() == mshadow::kFloat32) {
    return call.RunPlainKernel();
  }
  call.Run();
}

// The kernel cannot reshape an input in oneDNN's layout, which it does for all but the channels of
// pictures, and cannot write that layout into a view.
inline void BatchNorm(OneDnnCall call) {
  const NDArray& output = call.outputs[0];
  const bool reshapes = Parameter(*call.attrs, "axis", 1) != 1 || output.shape().ndim() != 4;
  if (reshapes || output.IsView()) call.inputs = InPlainLayout(call.inputs);
  call.Run();
}

// A fixed gamma's gradient is zeroed, even if it should be added to.
inline void BatchNormGradient(OneDnnCall call) {
  if (Flag(*call.attrs, "fix_gamma", true) && call.requests[kWeight] == mxnet::kAddTo) {
    call.requests[kWeight] = mxnet::kNullOp;
    call.ComputeUnwanted(kWeight, call.outputs[kWeight]);
  }
  BatchNorm(call);
}

// The kernel crashes on oneDNN's own layouts, unless it works in place.
inline void Softmax(OneDnnCall call) {
  call.inputs = InPlainLayout(call.inputs);
  if (call.requests[0] != mxnet::kAddTo) call.outputs[0].InvalidateMKLDNNData();
  call.Run();
}

// The kernel normalises over the last axis, where the operator means all but the first.
inline void SoftmaxOutput(OneDnnCall call) {
  const bool means_last_axis =
      call.inputs[kData].shape().ndim() <= 2 || Flag(*call.attrs, "preserve_shape");
  if (means_last_axis) return Softmax(call);
  call.RunPlainKernel();
}

// The kernel cannot cut inside a block of channels.
inline void Slice(OneDnnCall call) {
  const NDArray& input = call.inputs[kData];
  if (input.IsMKLDNNData() && call.outputs[0].shape()[1] != input.shape()[1]) {
    call.inputs = InPlainLayout(call.inputs);
  }
  call.Run();
}

// The kernels of recurrent layers read only the plain layout.
inline void Recurrent(const Original<mxnet::FStatefulComputeEx>& kernel,
                      const mxnet::OpStatePtr& state, const OpContext& context,
                      const Arrays& inputs, const Requests& requests, const Arrays& outputs) {
  kernel(state, context, InPlainLayout(inputs), requests, outputs);
}

inline void MendOneDnnOperators() {
  WrapOneDnnKernels({"Convolution", "FullyConnected"}, Weighted);
  WrapOneDnnKernels({"_backward_FullyConnected"}, DenseGradient);
  WrapOneDnnKernels({"Deconvolution"}, Deconvolution);
  WrapOneDnnKernels({"_backward_Deconvolution"}, DeconvolutionGradient);
  WrapOneDnnKernels({"_backward_Pooling"}, PoolingGradient);
  WrapOneDnnKernels({"BatchNorm", "_contrib_BatchNormWithReLU"}, BatchNorm);
  WrapOneDnnKernels({"_backward_BatchNorm", "_backward_contrib_BatchNormWithReLU"},
                    BatchNormGradient);
  WrapOneDnnKernels({"softmax", "_backward_softmax", "log_softmax", "_backward_log_softmax"},
                    Softmax);
  WrapOneDnnKernels({"SoftmaxOutput"}, SoftmaxOutput);
  WrapOneDnnKernels({"slice"}, Slice);
  for (const char* name : {"RNN", "_backward_RNN"}) {
    WrapAttribute<mxnet::FStatefulComputeEx>(name, "FStatefulComputeEx<cpu>", Recurrent);
  }
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_ONEDNN_OPERATORS_H_
