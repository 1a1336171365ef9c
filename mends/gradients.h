// Gradients that go wrong with or without oneDNN. Chiefly, many kernels such as clip's and
// SoftmaxOutput's overwrite a gradient that they were asked to add to.
#ifndef MXFORGE_MENDS_GRADIENTS_H_
#define MXFORGE_MENDS_GRADIENTS_H_

#include <nnvm/op_attr_types.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "registry.h"

namespace mxforge {

inline void AddTo(const mxnet::TBlob& total, const mxnet::TBlob& term) {
  MSHADOW_TYPE_SWITCH(total.type_flag_, Number, {
    Number* values = total.dptr<Number>();
    std::transform(values, values + total.Size(), term.dptr<Number>(), values,
                   [](Number a, Number b) -> Number { return a + b; });
  })
}

// Has the kernel write each gradient that is to be added, and then adds it.
inline void AddAfterwards(const Original<mxnet::FCompute>& kernel, const NodeAttrs& attrs,
                          const OpContext& context, const Blobs& inputs, const Requests& requests,
                          const Blobs& outputs) {
  if (std::find(requests.begin(), requests.end(), mxnet::kAddTo) == requests.end()) {
    return kernel(attrs, context, inputs, requests, outputs);
  }
  Requests writes = requests;
  Blobs terms = outputs;
  Arrays scratch;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const int type = outputs[i].type_flag_;
    const bool has_no_sum = type == mshadow::kBool || type == mshadow::kBfloat16;
    if (requests[i] != mxnet::kAddTo || has_no_sum || outputs[i].Size() == 0) continue;
    scratch.emplace_back(outputs[i].shape_, context.run_ctx.ctx, false, type);
    terms[i] = scratch.back().data();
    std::memset(terms[i].dptr_, 0, terms[i].Size() * mshadow::mshadow_sizeof(type));
    writes[i] = mxnet::kWriteTo;
  }
  kernel(attrs, context, inputs, writes, terms);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (writes[i] != requests[i]) AddTo(outputs[i], terms[i]);
  }
}

// The library hands one value to both terms of a sum. Where a term is a variable, that value is
// the user's own gradient array, with whatever it held before. add_n gives each term a copy.
inline std::vector<nnvm::NodeEntry> SeparateGradients(const Original<nnvm::FGradient>& shared,
                                                      const nnvm::ObjectPtr& sum,
                                                      const std::vector<nnvm::NodeEntry>& above) {
  const std::vector<nnvm::NodeEntry>& terms = InputsOf(*sum);
  const auto is_variable = [](const nnvm::NodeEntry& term) {
    // Autograd also calls this with no terms yet, to learn what it must keep.
    return term.node != nullptr && term.node->op() == nullptr;
  };
  if (std::none_of(terms.begin(), terms.end(), is_variable)) return shared(sum, above);
  static const Original<nnvm::FGradient> copied(
      nnvm::Op::GetAttr<nnvm::FGradient>("FGradient")[nnvm::Op::Get("add_n")]);
  return copied(sum, above);
}

// PReLU's kernel reads the incoming gradient again for the slopes, after it has written the data's.
// The two must not share memory.
inline std::vector<std::pair<int, int>> KeepPreluApart(
    const Original<nnvm::FInplaceOption>& sharing, const NodeAttrs& attrs) {
  if (Text(attrs, "act_type") == "prelu") return {};
  return sharing(attrs);
}

inline void MendGradients() {
  for (const nnvm::Op* op : dmlc::Registry<nnvm::Op>::List()) {
    // These add rightly, and touch few rows of what may be a very large table.
    if (IsOneOf(op, {"_backward_Embedding", "_backward_take"})) continue;
    WrapAttribute<mxnet::FCompute>(op->name.c_str(), kPlainKernel, AddAfterwards);
  }
  WrapAttribute<nnvm::FGradient>("elemwise_add", "FGradient", SeparateGradients);
  WrapAttribute<nnvm::FInplaceOption>("_backward_LeakyReLU", "FInplaceOption", KeepPreluApart);
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_GRADIENTS_H_
