// Not computing pixels that nobody reads. Where only 1x1 convolutions of stride 2 read a value,
// as after each stage of ResNet-50, three quarters of it are wasted. The stride moves back
// through pointwise operators to the convolution that makes the value.
#ifndef MXNET_CPP_PREDICTOR_STRIDES_H_
#define MXNET_CPP_PREDICTOR_STRIDES_H_

#include <vector>

#include "graph.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// Whether an attribute such as a stride, which has `absent` on each axis by default, is (n, n).
inline bool IsSquare(const Integers& attribute, long n, long absent) {
  return attribute.empty() ? n == absent : attribute == Integers{n, n};
}

inline bool IsOneByOne(const Node& node) {
  return node.Is(Kind::kConvolution) && node.kernel() == Integers{1, 1} &&
         IsSquare(node.pad(), 0, 0);
}

// Makes the pointwise node `value` compute every second row and column. A node before it is changed
// too if `may_change` says so, and each only once. Otherwise a pooling picks from its output.
inline void Subsample(Graph* graph, size_t value, std::vector<bool>* may_change) {
  std::vector<size_t> pending = {value};
  while (!pending.empty()) {
    const size_t reader = pending.back();
    pending.pop_back();
    (*may_change)[reader] = false;
    const size_t data_inputs = graph->nodes[reader].Is(Kind::kAdd) ? 2 : 1;
    for (size_t i = 0; i < data_inputs; ++i) {
      const Edge input = graph->nodes[reader].inputs[i];
      Node& source = graph->nodes[input.node];
      const bool ours = input.node < may_change->size() && (*may_change)[input.node];
      const bool unstrided = source.kernel().size() == 2 && IsSquare(source.stride(), 1, 1);
      if (ours && (source.Has(kPointwise) || (unstrided && IsOneByOne(source)))) {
        pending.push_back(input.node);
      } else if (ours && unstrided) {
        source.SetAttribute("stride", "(2,2)");
      } else {
        const Params picking = {{"pool_type", "avg"}, {"kernel", "(1,1)"}, {"stride", "(2,2)"}};
        const Edge picked = graph->Add("Pooling", "subsampled", {input}, picking);
        graph->nodes[reader].inputs[i] = picked;
      }
    }
  }
}

inline void HoistStrides(Graph* graph) {
  const std::vector<size_t> uses = graph->CountUses();
  std::vector<std::vector<size_t>> strided_readers(uses.size());
  std::vector<bool> may_change;
  for (size_t i = 0; i < uses.size(); ++i) {
    const Node& node = graph->nodes[i];
    may_change.push_back(uses[i] == 1);
    if (IsOneByOne(node) && IsSquare(node.stride(), 2, 1)) {
      strided_readers[node.inputs[0].node].push_back(i);
    }
  }
  for (size_t value = 0; value < uses.size(); ++value) {
    const std::vector<size_t>& readers = strided_readers[value];
    if (!graph->nodes[value].Has(kPointwise) || readers.size() != uses[value]) continue;
    for (size_t reader : readers) graph->nodes[reader].SetAttribute("stride", "(1,1)");
    Subsample(graph, value, &may_change);
  }
  graph->Sort();
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_STRIDES_H_
