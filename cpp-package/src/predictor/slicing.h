// Deciding whether a batch may be run in slices, and how large they should be. A slice's values
// stay in the processor's cache, slices keep several cores busy without their waiting for each
// other, and one plan serves every batch size.
//
// The samples of a batch are independent if each operator that sees them has kKeepsSamples, and if
// each value between those operators has the batch as its first axis and no other trace of it.
#ifndef MXNET_CPP_PREDICTOR_SLICING_H_
#define MXNET_CPP_PREDICTOR_SLICING_H_

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "json.h"
#include "layouts.h"
#include "tidying.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

struct Slicing {
  mx_uint samples = 0;          // For one or two threads. 0 if the batch must be run whole.
  std::vector<Layout> outputs;  // Of the whole batch.
};

class Slicer {
 public:
  // `network` outlives the slicer.
  explicit Slicer(const Network& network) : network_(network) {
    bool has_convolution = false;
    for (const Node& node : network.nodes) {
      bool batched = node.Is(Kind::kVariable) && !network.WeightOf(node) && !IsLabel(node.name);
      for (const Edge& input : node.inputs) batched = batched || IsBatched(input);
      is_batched_.push_back(batched);
      if (batched && !node.Is(Kind::kVariable) && !node.Has(kKeepsSamples)) return;
      if (node.Is(Kind::kConvolution) || node.Is(Kind::kFusedConvolution)) has_convolution = true;
    }
    for (const Edge& output : network.outputs) {
      if (!IsBatched(output)) return;
    }
    // Other networks spend their time on reading weights, which a whole batch does only once.
    may_slice_ = has_convolution;
  }

  bool may_slice() const { return may_slice_; }

  // Any thread may call this. Every input has the same first extent, which is above 1.
  // Throws if the inputs do not fit the model.
  Slicing Find(const Layouts& inputs) {
    const size_t kMostRemembered = 4096;
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto known = remembered_.find(inputs);
    if (known != remembered_.end()) return known->second;
    const Slicing slicing = Examine(inputs);
    if (remembered_.size() == kMostRemembered) remembered_.clear();
    return remembered_[inputs] = slicing;
  }

 private:
  bool IsBatched(const Edge& edge) const {
    const bool is_range = edge.output > 0 && network_.nodes[edge.node].Has(kQuantized);
    return is_batched_[edge.node] && !is_range;
  }

  // The model's outputs, and then the inputs of each node in turn.
  Edges AllValues() const {
    Edges values = network_.outputs;
    for (const Node& node : network_.nodes) {
      values.insert(values.end(), node.inputs.begin(), node.inputs.end());
    }
    return values;
  }

  Slicing Examine(const Layouts& inputs) const {
    const mx_uint batch = inputs.begin()->second.shape[0];
    Layouts one_sample = inputs;
    for (auto& input : one_sample) {
      if (IsLabel(input.first)) return Slicing();
      input.second.shape[0] = 1;
    }
    const Edges values = AllValues();
    const cpp::Symbol symbol = ToSymbol(network_, values);
    std::vector<Layout> whole = OutputLayouts(symbol, Together(inputs, network_.weights));
    std::vector<Layout> one;
    try {
      one = OutputLayouts(symbol, Together(one_sample, network_.weights));
    } catch (const dmlc::Error&) {
      return Slicing();  // The model does not take a single sample.
    }
    if (whole.empty() || one.empty()) return Slicing();

    std::vector<Extents> sample_shapes(network_.nodes.size());  // Of each node's first output.
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i].output == 0) sample_shapes[values[i].node] = one[i].shape;
      if (IsBatched(values[i]) && !DifferInBatchAlone(one[i], whole[i], batch)) return Slicing();
    }
    const Layout* node_inputs = one.data() + network_.outputs.size();
    for (const Node& node : network_.nodes) {
      if (MixesSamples(node, node_inputs)) return Slicing();
      node_inputs += node.inputs.size();
    }
    Slicing slicing;
    slicing.samples = SamplesWorthASlice(sample_shapes);
    whole.resize(network_.outputs.size());
    slicing.outputs = whole;
    return slicing;
  }

  static bool DifferInBatchAlone(Layout one, const Layout& whole, mx_uint batch) {
    if (one.shape.empty() || one.shape[0] != 1 || one.dtype == -1) return false;
    one.shape[0] = batch;
    return one == whole;
  }

  // The two ways that leave the shapes as they should be: a softmax along the batch, and
  // broadcasting, which would lay the batch of a value with fewer axes along another axis.
  bool MixesSamples(const Node& node, const Layout* inputs) const {
    long rank = 0;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!IsBatched(node.inputs[i])) continue;
      const long input_rank = static_cast<long>(inputs[i].shape.size());
      if (rank != 0 && rank != input_rank) return true;
      rank = input_rank;
    }
    return node.Is(Kind::kSoftmax) && (node.axis() == 0 || node.axis() == -rank);
  }

  // The fewest samples that give a slice about a millisecond of work, and that use each weight
  // often enough to pay for fetching it.
  mx_uint SamplesWorthASlice(const std::vector<Extents>& sample_shapes) const {
    const double kLeastProducts = 50e6, kLeastUsesOfAWeight = 64;
    const mx_uint kMostSamples = 1 << 16;
    double products = 0, weights = 0;
    for (size_t i = 0; i < network_.nodes.size(); ++i) {
      const Node& node = network_.nodes[i];
      const bool is_layer = node.Is(Kind::kConvolution) || node.Is(Kind::kFusedConvolution) ||
                            node.Is(Kind::kDense) || node.Is(Kind::kFusedDense);
      if (!is_layer) continue;
      const Layout weight = {sample_shapes[node.inputs[1].node], kFloat32};
      const Layout output = {sample_shapes[i], kFloat32};
      if (weight.shape.empty()) continue;
      weights += static_cast<double>(weight.Count());
      products += static_cast<double>(weight.Count() / weight.shape[0] * output.Count());
    }
    const double least = (std::max)(kLeastProducts, kLeastUsesOfAWeight * weights);
    mx_uint samples = 1;
    while (samples * products < least && samples < kMostSamples) samples *= 2;
    return samples;
  }

  const Network& network_;
  std::vector<bool> is_batched_;  // Whether each node depends on an input.
  bool may_slice_ = false;
  std::mutex mutex_;
  std::map<Layouts, Slicing> remembered_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_SLICING_H_
