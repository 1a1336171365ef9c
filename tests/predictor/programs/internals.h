// What the tests of the predictor's parts share. doctest comes first, so CHECK stays its macro.
#ifndef PREDICTOR_PROGRAMS_INTERNALS_H_
#define PREDICTOR_PROGRAMS_INTERNALS_H_

#include <doctest/doctest.h>
#include <mxnet-cpp/operator.h>

#include "predictor/model.h"

using namespace mxnet::cpp_internal;
using namespace mxnet::cpp_internal::predictor;
using mxnet::cpp::Context;
using mxnet::cpp::NDArray;
using mxnet::cpp::Shape;
using mxnet::cpp::Symbol;

typedef std::vector<float> Floats;

inline Symbol Apply(const char* op, const std::vector<Symbol>& inputs, const Params& params = {}) {
  mxnet::cpp::Operator node(op);
  for (const auto& param : params) node.SetParam(param.first, param.second);
  for (const Symbol& input : inputs) node.PushInput(input);
  return node.CreateSymbol();
}

inline Symbol Convolve(const Symbol& data, const Symbol& weight, Params params = {}) {
  params.insert({{"kernel", "(1,1)"}, {"num_filter", "16"}, {"no_bias", "1"}});
  return Apply("Convolution", {data, weight}, params);
}

inline Symbol Normalise(const Symbol& data, const Params& params = {}) {
  return Apply("BatchNorm", {data, Symbol("gamma"), Symbol("beta"), Symbol("mean"), Symbol("var")},
               params);
}

inline NDArray Filled(const Shape& shape, float value) {
  return NDArray(Floats(shape.Size(), value), shape, Context::cpu());
}

inline Network NetworkOf(const Symbol& symbol, const NamedArrays& weights = {}) {
  Network network;
  static_cast<Graph&>(network) = ToGraph(symbol);
  network.weights = weights;
  return network;
}

// The operators in their order, with a space between them.
inline std::string OperatorsIn(const Graph& graph) {
  std::string text;
  for (const Node& node : graph.nodes) {
    if (!node.Is(Kind::kVariable)) text += (text.empty() ? "" : " ") + node.op();
  }
  return text;
}

#endif  // PREDICTOR_PROGRAMS_INTERNALS_H_
