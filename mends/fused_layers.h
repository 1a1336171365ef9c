// Makes a fused layer follow its weights and the training mode. The library's keeps the weights of
// its first call, and always normalises by the stored statistics.
#ifndef MXFORGE_MENDS_FUSED_LAYERS_H_
#define MXFORGE_MENDS_FUSED_LAYERS_H_

#include <utility>
#include <vector>

#include "onednn_call.h"

namespace mxforge {

class FusedLayer {
 public:
  FusedLayer(const Original<mxnet::FCreateOpState>& create, const NodeAttrs& attrs,
             mxnet::Context device, const mxnet::ShapeVector& shapes, const std::vector<int>& types)
      : create_(create),
        attributes_(AttributesOf(attrs)),
        device_(device),
        shapes_(shapes),
        types_(types) {
    Inspect(Last());
    learns_statistics_ &= !Flag(attrs, "quantized");
  }

  void Run(const Original<mxnet::FStatefulComputeEx>& run, const OpContext& context,
           const Arrays& inputs, const Requests& requests, const Arrays& outputs) {
    if (context.is_train && learns_statistics_ && outputs[0].dtype() == mshadow::kFloat32) {
      return RunUnfused(context, inputs, outputs[0]);
    }
    // The engine counts the writes to each array.
    std::vector<std::pair<mxnet::engine::VarHandle, size_t>> versions;
    for (size_t i = 1; i <= weight_count_; ++i) {
      versions.emplace_back(inputs[i].var(), inputs[i].version());
    }
    // A dense layer also keeps to the layout of its first input.
    if (versions != versions_ || inputs[0].IsMKLDNNData() != has_onednn_input_) {
      has_onednn_input_ = inputs[0].IsMKLDNNData();
      state_ = create_(attributes_.ForLibrary(), device_, shapes_, types_);
      versions_ = versions;
    }
    // Its kernel has no other mode, and fails on grouped convolutions if asked for one.
    OpContext inference = context;
    inference.is_train = false;
    run(state_, inference, inputs, requests, outputs);
  }

 private:
  const nnvm::Node& Last() const { return *attributes_.subgraphs[0]->outputs[0].node; }

  void Inspect(const nnvm::Node& node) {
    if (IsOneOf(node.op(), {"Convolution", "FullyConnected", "BatchNorm"})) {
      weight_count_ += InputsOf(node).size() - 1;
    }
    if (IsOneOf(node.op(), {"BatchNorm"})) {
      learns_statistics_ = !Flag(node.attrs, "use_global_stats");
    }
    for (const nnvm::NodeEntry& input : InputsOf(node)) Inspect(*input.node);
  }

  void RunUnfused(const OpContext& context, const Arrays& inputs, NDArray output) const {
    Arrays::const_iterator next_input = inputs.begin();
    CopyPlain(Evaluate(Last(), context, output.shape(), &next_input), &output);
  }

  // The layer's inputs are in the order in which this walk meets their variables.
  NDArray Evaluate(const nnvm::Node& node, const OpContext& context, const mxnet::TShape& shape,
                   Arrays::const_iterator* next_input) const {
    if (node.op() == nullptr) return InPlainLayout(*(*next_input)++);
    Arrays inputs;
    for (const nnvm::NodeEntry& input : InputsOf(node)) {
      inputs.push_back(Evaluate(*input.node, context, shape, next_input));
    }
    Arrays outputs = {NDArray(shape, device_)};
    if (IsOneOf(node.op(), {"BatchNorm"})) {
      const mxnet::TShape& channels = inputs[1].shape();
      outputs.insert(outputs.end(), {NDArray(channels, device_), NDArray(channels, device_)});
    }
    const Requests writes(outputs.size(), mxnet::kWriteTo);
    PlainKernelOf(node.op())(node.attrs, context, BlobsOf(inputs), writes, BlobsOf(outputs));
    return outputs[0];
  }

  const Original<mxnet::FCreateOpState> create_;
  const Attributes attributes_;
  const mxnet::Context device_;
  const mxnet::ShapeVector shapes_;
  const std::vector<int> types_;
  size_t weight_count_ = 0;  // They follow the first input.
  bool learns_statistics_ = false;
  bool has_onednn_input_ = false;
  std::vector<std::pair<mxnet::engine::VarHandle, size_t>> versions_;
  mxnet::OpStatePtr state_;  // The library's own, for the weights of `versions_`.
};

inline mxnet::OpStatePtr CreateFusedLayer(const Original<mxnet::FCreateOpState>& create,
                                          const NodeAttrs& attrs, mxnet::Context device,
                                          const mxnet::ShapeVector& shapes,
                                          const std::vector<int>& types) {
  return mxnet::OpStatePtr::Create<FusedLayer>(create, attrs, device, shapes, types);
}

inline void RunFusedLayer(const Original<mxnet::FStatefulComputeEx>& run,
                          const mxnet::OpStatePtr& layer, const OpContext& context,
                          const Arrays& inputs, const Requests& requests, const Arrays& outputs) {
  layer.get_state<FusedLayer>().Run(run, context, inputs, requests, outputs);
}

inline void MendFusedLayers() {
  for (const char* name : {"_sg_mkldnn_conv", "_sg_mkldnn_fully_connected"}) {
    WrapAttribute<mxnet::FCreateOpState>(name, "FCreateOpState", CreateFusedLayer);
    WrapAttribute<mxnet::FStatefulComputeEx>(name, "FStatefulComputeEx<cpu>", RunFusedLayer);
  }
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_FUSED_LAYERS_H_
