// Not computing pixels that nobody reads. Where only 1x1 convolutions of stride 2 read a value,
// as after each stage of ResNet-50, three quarters of it are wasted. The stride moves back
// through pointwise operators to the convolution that makes the value.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_STRIDES_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_STRIDES_H_

#include <string>
#include <vector>

#include "mxnet-cpp/internal/predictor/graph.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

class StrideHoisting {
 public:
  explicit StrideHoisting(Graph* graph) : graph_(*graph), uses_(graph->CountUses()) {}

  void Apply() {
    for (size_t value = 0; value < uses_.size(); ++value) {
      if (!graph_.nodes[value].IsPointwise()) continue;
      std::vector<size_t> readers;
      for (size_t i = value; i < uses_.size(); ++i) {
        const Node& node = graph_.nodes[i];
        if (!IsOneByOne(node) || node.inputs[0].node != value) continue;
        if (node.Numbers("stride", "1,1") == "2,2") readers.push_back(i);
      }
      if (readers.size() != uses_[value]) continue;
      for (size_t reader : readers) graph_.nodes[reader].SetAttribute("stride", "(1,1)");
      uses_[value] = 1;
      Subsampled({value, 0, 0});
      uses_[value] = readers.size();
    }
  }

 private:
  static bool IsOneByOne(const Node& node) {
    return node.op == "Convolution" && node.Numbers("kernel", "") == "1,1" &&
           node.Numbers("pad", "0,0") == "0,0";
  }

  // Every second row and column of `edge`. A node that has no other reader is changed in place.
  Edge Subsampled(Edge edge) {
    const Node node = graph_.nodes[edge.node];
    const bool ours = edge.node < uses_.size() && uses_[edge.node] == 1;
    const bool unstrided = node.op == "Convolution" && node.Numbers("stride", "1,1") == "1,1";
    if (ours && (node.IsPointwise() || (unstrided && IsOneByOne(node)))) {
      for (size_t i = 0; i < node.CountDataInputs(); ++i) {
        const Edge input = Subsampled(node.inputs[i]);
        graph_.nodes[edge.node].inputs[i] = input;
      }
    } else if (ours && unstrided) {
      graph_.nodes[edge.node].SetAttribute("stride", "(2,2)");
    } else {
      edge = graph_.Add("Pooling", "subsampled " + ToText(graph_.nodes.size()), {edge});
      graph_.nodes.back().SetAttribute("pool_type", "avg");
      graph_.nodes.back().SetAttribute("kernel", "(1,1)");
      graph_.nodes.back().SetAttribute("stride", "(2,2)");
    }
    return edge;
  }

  Graph& graph_;
  std::vector<size_t> uses_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_STRIDES_H_
