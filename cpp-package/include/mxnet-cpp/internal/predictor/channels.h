// Rounding channel counts up to the processor's vectors. The library passes over each oneDNN kernel
// that would pad its arrays, so a convolution with 24 or 1000 filters gets a slower kernel, and a
// change of layout on either side. The added channels have weights of zero wherever they are read.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_CHANNELS_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_CHANNELS_H_

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/predictor/arrays.h"
#include "mxnet-cpp/internal/predictor/graph.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// The floats in a vector of oneDNN's kernels, or 1 where we do not know.
inline mx_uint VectorWidth() {
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_MSC_VER)
  return __builtin_cpu_supports("avx512f") ? 16 : 8;
#else
  return 1;
#endif
}

class ChannelPadding {
 public:
  ChannelPadding(Graph* graph, NamedArrays* weights)
      : graph_(*graph), weights_(*weights), count_(graph->nodes.size()) {}

  void Apply() {
    FindFamilies();
    for (size_t i = 0; i < count_; ++i) {
      const Node node = graph_.nodes[i];
      const mx_uint made = Padded(i), read = node.inputs.empty() ? 0 : Padded(node.inputs[0].node);
      if (IsDenseConvolution(node)) {
        if (made != 0) graph_.nodes[i].SetAttribute("num_filter", ToText(made));
        if (made != 0 || read != 0) PadWeight(i, 1, made, read, 0);
        if (made != 0 && node.inputs.size() > 2) PadWeight(i, 2, made, 0, 0);
      } else if (node.op == "BatchNorm" && made != 0) {
        for (size_t k = 1; k < node.inputs.size(); ++k) PadWeight(i, k, made, 0, 1);
      } else if (NeedsPlainLayout(node)) {
        const Edge input = Trimmed(node.inputs[0]);
        graph_.nodes[i].inputs[0] = input;
      }
    }
    for (Edge& output : graph_.outputs) output = Trimmed(output);
  }

 private:
  static bool IsDenseConvolution(const Node& node) {
    return node.op == "Convolution" && node.Numbers("num_group", "1") == "1";
  }
  static bool KeepsChannels(const Node& node) {
    return node.IsPointwise() || (node.op == "Pooling" && !EndsWith(node.Attribute("layout"), "C"));
  }
  // Trimming before these costs little, as they leave oneDNN's layout anyway.
  static bool NeedsPlainLayout(const Node& node) { return node.IsOneOf(" Flatten transpose "); }

  // A family is a set of values that must have the same channels. It can be padded if only
  // convolutions make it, and all of its readers can cope.
  void FindFamilies() {
    for (size_t i = 0; i < count_; ++i) {
      const Node& node = graph_.nodes[i];
      const bool convolution = IsDenseConvolution(node);
      parents_.push_back(i);
      channels_.push_back(convolution ? std::atoi(node.Attribute("num_filter").c_str()) : 0);
      for (size_t k = 0; k < node.CountDataInputs(); ++k) {
        const size_t family = Family(node.inputs[k].node);
        if (KeepsChannels(node)) {
          if (k == 0 || channels_[family] == 0) channels_[i] = channels_[family];
          parents_[family] = i;
        } else if (!convolution && !NeedsPlainLayout(node)) {
          channels_[family] = 0;
        }
      }
    }
  }

  size_t Family(size_t node) const {
    while (parents_[node] != node) node = parents_[node];
    return node;
  }

  mx_uint Channels(size_t node) const { return static_cast<mx_uint>(channels_[Family(node)]); }

  // The new number of channels, or 0 to keep them. Less than a vector would grow too much.
  mx_uint Padded(size_t node) const {
    const mx_uint channels = Channels(node), width = VectorWidth();
    return channels > width && channels % width != 0 ? (channels / width + 1) * width : 0;
  }

  Edge Trimmed(Edge edge) {
    if (Padded(edge.node) == 0) return edge;
    const Edge trimmed = graph_.Add("slice_axis", "trimmed " + ToText(graph_.nodes.size()), {edge});
    graph_.nodes.back().SetAttribute("axis", "1");
    graph_.nodes.back().SetAttribute("begin", "0");
    graph_.nodes.back().SetAttribute("end", ToText(Channels(edge.node)));
    return trimmed;
  }

  // Gives a node a larger copy of a weight. `rows` and `columns` are its first two extents, or 0.
  void PadWeight(size_t node, size_t input, mx_uint rows, mx_uint columns, mx_float filling) {
    const cpp::NDArray weight = weights_.at(graph_.Source(graph_.nodes[node], input).name);
    const Extents before = weight.GetShape();
    const size_t read = graph_.nodes[node].inputs[0].node;
    if (weight.GetDType() != kFloat32 || before.size() <= (columns != 0) ||
        (rows != 0 && before[0] != Channels(node)) ||
        (columns != 0 && before[1] != Channels(read))) {
      Fail("the parameters do not belong to this model: '" + graph_.nodes[node].name +
           "' cannot take " + Described(before, weight.GetDType()));
    }
    Extents after = before;
    if (rows != 0) after[0] = rows;
    if (columns != 0) after[1] = columns;
    const cpp::NDArray padded(after, weight.GetContext(), false);
    const mx_float* const from = weight.GetData();
    mx_float* const to = static_cast<mx_float*>(AddressOf(padded.GetHandle()));
    const size_t old_row = CountOf(before) / before[0], new_row = CountOf(after) / after[0];
    for (size_t i = 0, size = CountOf(after); i < size; ++i) to[i] = filling;
    for (size_t row = 0; row < before[0]; ++row) {
      std::memcpy(to + row * new_row, from + row * old_row, old_row * sizeof(mx_float));
    }
    const std::string name = "padded " + ToText(graph_.nodes.size());
    weights_[name] = padded;
    const Edge variable = graph_.Add("null", name);
    graph_.nodes[node].inputs[input].node = variable.node;
  }

  Graph& graph_;
  NamedArrays& weights_;
  const size_t count_;
  std::vector<size_t> parents_;
  std::vector<int> channels_;  // Of each family, or 0 if it cannot be padded.
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_CHANNELS_H_
