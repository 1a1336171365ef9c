// Definitions for operator.h.
#ifndef MXNET_CPP_OPERATOR_HPP_
#define MXNET_CPP_OPERATOR_HPP_

#include "mxnet-cpp/operator.h"

namespace mxnet {
namespace cpp {

inline Operator& Operator::SetParam(int, const Symbol& symbol) {
  symbols_.push_back(symbol);
  return *this;
}

inline Operator& Operator::SetParam(int, const NDArray& array) {
  arrays_.push_back(array);
  return *this;
}

inline Operator& Operator::SetInput(const std::string& name, const Symbol& symbol) {
  if (symbol.GetHandle() == nullptr) return *this;
  input_names_.push_back(name);
  return SetParam(0, symbol);
}

inline Operator& Operator::SetInput(const std::string&, const NDArray& array) {
  return SetParam(0, array);
}

inline Operator& Operator::operator()(const std::vector<Symbol>& symbols) {
  for (const Symbol& symbol : symbols) SetParam(0, symbol);
  return *this;
}

inline Operator& Operator::operator()(const std::vector<NDArray>& arrays) {
  for (const NDArray& array : arrays) SetParam(0, array);
  return *this;
}

inline Symbol Operator::CreateSymbol(const std::string& name) {
  using namespace cpp_internal;
  if (!arrays_.empty()) Fail("operator '" + op_->name + "': use Invoke() with NDArray inputs");
  if (!input_names_.empty() && input_names_.size() != symbols_.size()) {
    Fail("operator '" + op_->name + "': named and positional inputs cannot be mixed");
  }
  Handles inputs;
  for (const Symbol& symbol : symbols_) inputs.push_back(symbol.GetHandle());
  return Symbol(CreateNode(*op_, name, ParamArrays(params_), input_names_, inputs));
}

inline std::vector<NDArray> Operator::Invoke() {
  std::vector<NDArray> outputs;
  Invoke(outputs);
  return outputs;
}

inline void Operator::Invoke(NDArray& output) {
  std::vector<NDArray> outputs(1, output);
  Invoke(outputs);
}

inline void Operator::Invoke(std::vector<NDArray>& outputs) {
  using namespace cpp_internal;
  if (!symbols_.empty())
    Fail("operator '" + op_->name + "': use CreateSymbol() with Symbol inputs");
  const Handles results =
      cpp_internal::Invoke(*op_, ParamArrays(params_), HandlesOf(arrays_), HandlesOf(outputs));
  if (outputs.empty()) outputs = Adopt(results.data(), results.size());
}

inline Operator& Operator::SetText(const std::string& name, std::string text) {
  params_[name].swap(text);
  return *this;
}

inline const std::string& Operator::ArgumentAt(int position) const {
  using namespace cpp_internal;
  if (position < 0 || static_cast<size_t>(position) >= op_->arguments.size()) {
    Fail("operator '" + op_->name + "' has no argument " + ToText(position) + "; it takes " +
         Join(op_->arguments));
  }
  return op_->arguments[static_cast<size_t>(position)];
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_OPERATOR_HPP_
