// Deconvolution on the CPU: oneDNN's kernels ignore target_shape, and the plain kernel misplaces
// values where an axis has both a stride and a dilation.
#ifndef MXFORGE_MENDS_DECONVOLUTION_H_
#define MXFORGE_MENDS_DECONVOLUTION_H_

#include <mxnet/c_api.h>

#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "registry.h"

namespace mxforge {

using Sizes = mxnet::Tuple<int>;

// A stride or a dilation that was left out is 1.
inline int StepAlong(const NodeAttrs& attrs, const char* key, int axis) {
  const Sizes steps = Parameter<Sizes>(attrs, key);
  return axis < steps.ndim() ? steps[axis] : 1;
}

inline std::string TextOf(const Sizes& sizes) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << sizes;
  return text.str();
}

// The same layer, with the padding that target_shape implies written out. Null if it has none.
inline nnvm::ObjectPtr WithExplicitPadding(const NodeAttrs& attrs, const mxnet::TShape& input) {
  const Sizes target = Parameter<Sizes>(attrs, "target_shape");
  if (target.ndim() <= 0 || target[0] == 0) return nullptr;
  const Sizes kernel = Parameter<Sizes>(attrs, "kernel");
  Sizes pad = target, adj = target;
  for (int axis = 0; axis < target.ndim(); ++axis) {
    const int reach = StepAlong(attrs, "dilate", axis) * (kernel[axis] - 1) + 1;
    const int unpadded = StepAlong(attrs, "stride", axis) * (input[2 + axis] - 1) + reach;
    pad[axis] = (unpadded - target[axis] + 1) / 2;
    adj[axis] = (unpadded - target[axis]) % 2;
  }
  std::map<std::string, std::string> parameters(attrs.dict.begin(), attrs.dict.end());
  parameters.erase("target_shape");
  parameters["pad"] = TextOf(pad);
  parameters["adj"] = TextOf(adj);

  std::vector<const char*> keys, values;
  for (const auto& parameter : parameters) {
    keys.push_back(parameter.first.c_str());
    values.push_back(parameter.second.c_str());
  }
  nnvm::Op* op = const_cast<nnvm::Op*>(nnvm::Op::Get("Deconvolution"));
  SymbolHandle handle = nullptr;
  CHECK(MXSymbolCreateAtomicSymbol(op, keys.size(), keys.data(), values.data(), &handle) == 0)
      << MXGetLastError();
  const std::unique_ptr<void, int (*)(SymbolHandle)> owner(handle, MXSymbolFree);
  return static_cast<nnvm::Symbol*>(handle)->outputs[0].node;
}

inline void RefuseStrideWithDilation(const Original<mxnet::FCompute>& kernel,
                                     const NodeAttrs& attrs, const OpContext& context,
                                     const Blobs& inputs, const Requests& requests,
                                     const Blobs& outputs) {
  for (int axis = 0; axis < inputs[0].ndim() - 2; ++axis) {
    CHECK(StepAlong(attrs, "stride", axis) == 1 || StepAlong(attrs, "dilate", axis) == 1)
        << "Deconvolution with stride=" << Text(attrs, "stride")
        << " and dilate=" << Text(attrs, "dilate")
        << " would give wrong values without oneDNN. Use float32, and leave oneDNN enabled.";
  }
  kernel(attrs, context, inputs, requests, outputs);
}

inline void MendPlainDeconvolution() {
  WrapAttribute<mxnet::FCompute>("Deconvolution", kPlainKernel, RefuseStrideWithDilation);
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_DECONVOLUTION_H_
