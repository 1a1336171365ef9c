// One call of an operator's oneDNN kernel, which a mend may alter before it runs.
#ifndef MXFORGE_MENDS_ONEDNN_CALL_H_
#define MXFORGE_MENDS_ONEDNN_CALL_H_

#include <cstring>
#include <initializer_list>

#include "registry.h"

namespace mxforge {

// oneDNN keeps arrays in layouts of its own, which not all of its kernels can read.
inline NDArray InPlainLayout(const NDArray& array) {
  return array.IsMKLDNNData() ? array.Reorder2Default() : array;
}

inline Arrays InPlainLayout(Arrays arrays) {
  for (NDArray& array : arrays) array = InPlainLayout(array);
  return arrays;
}

inline void CopyPlain(const NDArray& from, NDArray* to) {
  to->InvalidateMKLDNNData();
  const size_t bytes = from.shape().Size() * mshadow::mshadow_sizeof(from.dtype());
  std::memcpy(to->data().dptr_, from.data().dptr_, bytes);
}

inline void RestorePlainLayout(NDArray* output) {
  if (output->IsMKLDNNData()) CopyPlain(output->Reorder2Default(), output);
}

inline Blobs BlobsOf(const Arrays& arrays) {
  Blobs blobs;
  for (const NDArray& array : arrays) blobs.push_back(array.data());
  return blobs;
}

struct OneDnnCall {
  void Run() const { kernel(*attrs, context, inputs, requests, outputs); }

  void RunPlainKernel() {
    const Arrays plain_inputs = InPlainLayout(inputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (requests[i] == mxnet::kAddTo) RestorePlainLayout(&outputs[i]);
      if (requests[i] == mxnet::kNullOp) ComputeUnwanted(i, outputs[i]);
      outputs[i].InvalidateMKLDNNData();
    }
    PlainKernelOf(attrs->op)(*attrs, context, BlobsOf(plain_inputs), requests, BlobsOf(outputs));
  }

  // For a kernel that computes some gradients only along with another.
  void ComputeUnwanted(size_t output, const NDArray& like) {
    if (requests[output] != mxnet::kNullOp) return;
    outputs[output] = NDArray(like.shape(), like.ctx(), false, like.dtype());
    requests[output] = mxnet::kWriteTo;
  }

  const Original<mxnet::FComputeEx>& kernel;
  const NodeAttrs* attrs;
  OpContext context;
  Arrays inputs;
  Requests requests;
  Arrays outputs;
};

// Has `mend` run the operators' calls. Those on sparse arrays come the same way, and are left
// alone.
inline void WrapOneDnnKernels(std::initializer_list<const char*> op_names,
                              void (*mend)(OneDnnCall)) {
  const auto wrapper = [mend](const Original<mxnet::FComputeEx>& kernel, const NodeAttrs& attrs,
                              const OpContext& context, const Arrays& inputs,
                              const Requests& requests, const Arrays& outputs) {
    for (const Arrays* arrays : {&inputs, &outputs}) {
      for (const NDArray& array : *arrays) {
        const mxnet::NDArrayStorageType storage = array.storage_type();
        if (storage == mxnet::kRowSparseStorage || storage == mxnet::kCSRStorage) {
          return kernel(attrs, context, inputs, requests, outputs);
        }
      }
    }
    mend(OneDnnCall{kernel, &attrs, context, inputs, requests, outputs});
  };
  for (const char* name : op_names) WrapAttribute<mxnet::FComputeEx>(name, kOneDnnKernel, wrapper);
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_ONEDNN_CALL_H_
