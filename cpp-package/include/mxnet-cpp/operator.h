/// \file
/// Calling any operator by name.
#ifndef MXNET_CPP_OPERATOR_H_
#define MXNET_CPP_OPERATOR_H_

#include <string>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/internal/ops.h"
#include "mxnet-cpp/op_map.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {

/// Collects parameters and inputs, then makes a graph node of them or runs on arrays at once.
///
///     Symbol fc = Operator("FullyConnected").SetParam("num_hidden", 10)(x).CreateSymbol("fc");
///     NDArray y = Operator("clip")(array, 0, 6).Invoke()[0];
///
/// An input that the parameters switch off, such as `bias` with `no_bias`, is dropped.
class Operator {
 public:
  /// Takes any registered name or alias, and throws for another.
  explicit Operator(const std::string& operator_name) : op_(&cpp_internal::FindOp(operator_name)) {}

  /// Takes any value that can be written to a stream. Numbers arrive exactly, in any locale.
  template <typename T>
  Operator& SetParam(const std::string& name, const T& value) {
    return SetText(name, cpp_internal::ToText(value));
  }

  /// Sets the operator's argument at a position that counts inputs too.
  template <typename T>
  Operator& SetParam(int position, const T& value) {
    return SetParam(ArgumentAt(position), value);
  }
  /// \{
  /// Adds the next input, whatever `position` is.
  Operator& SetParam(int position, const Symbol& symbol);
  Operator& SetParam(int position, const NDArray& array);
  /// \}

  /// A null symbol is left out.
  Operator& SetInput(const std::string& name, const Symbol& symbol);
  /// The name is ignored: arrays are taken in the order of the calls.
  Operator& SetInput(const std::string& name, const NDArray& array);

  /// \{
  /// Inputs by position.
  /// In a list, a value that is no symbol or array sets the argument at its position.
  template <int = 0>
  Operator& PushInput(const Symbol& symbol) {
    return SetParam(0, symbol);
  }
  template <int = 0>
  Operator& PushInput(const NDArray& array) {
    return SetParam(0, array);
  }
  template <typename... Values>
  Operator& PushInput(const Values&... values) {
    return SetFrom(0, values...);
  }

  Operator& operator()() { return *this; }
  Operator& operator()(const Symbol& symbol) { return SetParam(0, symbol); }
  Operator& operator()(const NDArray& array) { return SetParam(0, array); }
  Operator& operator()(const std::vector<Symbol>& symbols);
  Operator& operator()(const std::vector<NDArray>& arrays);
  template <typename... Values>
  Operator& operator()(const Values&... values) {
    return SetFrom(0, values...);
  }
  /// \}

  /// Makes a node. Each input that is missing becomes a variable, such as `conv1_weight`.
  Symbol CreateSymbol(const std::string& name = "");

  /// Queues the operator, and returns new arrays.
  std::vector<NDArray> Invoke();
  /// Queues the operator, writing into `output`.
  void Invoke(NDArray& output);
  /// Queues the operator, writing into `outputs`, or filling that vector if it is empty.
  void Invoke(std::vector<NDArray>& outputs);

 private:
  Operator& SetText(const std::string& name, std::string text);
  const std::string& ArgumentAt(int position) const;

  Operator& SetFrom(int) { return *this; }
  template <typename First, typename... Rest>
  Operator& SetFrom(int position, const First& first, const Rest&... rest) {
    return SetParam(position, first).SetFrom(position + 1, rest...);
  }

  const cpp_internal::OpInfo* op_;
  cpp_internal::Params params_;
  std::vector<std::string> input_names_;
  std::vector<Symbol> symbols_;
  std::vector<NDArray> arrays_;
};

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/operator.hpp"

#endif  // MXNET_CPP_OPERATOR_H_
