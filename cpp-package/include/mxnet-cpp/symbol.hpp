// Definitions for symbol.h. Those that make an Executor are in executor.hpp.
#ifndef MXNET_CPP_SYMBOL_HPP_
#define MXNET_CPP_SYMBOL_HPP_

#include "mxnet-cpp/internal/inference.h"
#include "mxnet-cpp/internal/ops.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {

inline SymbolHandle NonNull(const cpp::Symbol& symbol) {
  if (symbol.GetHandle() == nullptr) Fail("the Symbol is null: it was never assigned a graph");
  return symbol.GetHandle();
}

// Turns named inputs into positional ones, unless a name is not in the registry's list.
inline void OrderByRegistry(const OpInfo& op, Names* keys, Handles* inputs) {
  Handles ordered(op.inputs.size());
  for (size_t i = 0; i < keys->size(); ++i) {
    if (!Contains(op.inputs, (*keys)[i])) return;
    ordered[IndexOf(op.inputs, (*keys)[i])] = (*inputs)[i];
  }
  keys->clear();
  inputs->swap(ordered);
}

// Composes a node from the inputs that are neither null nor switched off by the parameters.
inline SymbolHandle CreateNode(const OpInfo& op, const std::string& name, const ParamArrays& params,
                               Names keys, Handles inputs) {
  Names active;
  if (!op.variadic && !inputs.empty()) {
    active = ActiveInputs(op, params);
    if (!keys.empty() && !UsesListedNames(op, active)) OrderByRegistry(op, &keys, &inputs);
    if (keys.empty()) {
      inputs = WithoutSurplus(op, active, inputs);
      // With names, an input that follows a null one keeps its place.
      if (inputs.size() <= active.size()) keys = active;
    }
  }
  Names kept_keys;
  Handles kept;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) continue;
    if (!keys.empty()) {
      if (!active.empty() && Contains(op.inputs, keys[i]) && !Contains(active, keys[i])) continue;
      kept_keys.push_back(keys[i]);
    }
    kept.push_back(inputs[i]);
  }
  return Compose(op, name, params, kept_keys, kept);
}

inline cpp::Symbol Combine(const char* op, const cpp::Symbol& left, const cpp::Symbol& right) {
  return cpp::Symbol(Compose(FindOp(op), "", {}, {}, {NonNull(left), NonNull(right)}));
}

inline cpp::Symbol Combine(const char* op, const cpp::Symbol& symbol, mx_float scalar) {
  const std::string text = ToText(scalar);
  return cpp::Symbol(
      Compose(FindOp(op), "", ParamArrays().Add("scalar", text.c_str()), {}, {NonNull(symbol)}));
}

inline Names ListNames(int (*list)(SymbolHandle, mx_uint*, const char***),
                       const cpp::Symbol& symbol) {
  mx_uint count = 0;
  const char** names = nullptr;
  Check(list(NonNull(symbol), &count, &names), "cannot list the symbol's names");
  return CopyNames(names, count);
}

// Looks for the name as it is, and then as a checkpoint spells it. Null if it is absent.
inline const cpp::NDArray* FindSaved(const NamedArrays& arrays, const std::string& name) {
  for (const char* prefix : {"", "arg:", "aux:"}) {
    const auto found = arrays.find(prefix + name);
    if (found != arrays.end()) return &found->second;
  }
  return nullptr;
}

// The arrays that `given` has for these arguments, under their plain names.
inline NamedArrays GivenArguments(const Names& names, const NamedArrays& given) {
  NamedArrays found;
  Names missing;
  for (const std::string& name : names) {
    if (const cpp::NDArray* array = FindSaved(given, name)) {
      found[name] = *array;
    } else if (name.find("label") == name.npos) {
      missing.push_back(name);
    }
  }
  const auto first_saved = given.lower_bound("arg:");
  if (!missing.empty() && first_saved != given.end() && StartsWith(first_saved->first, "arg:")) {
    Log("warning: these arguments are not in the checkpoint, and get random values: ",
        Join(missing));
  }
  return found;
}

}  // namespace cpp_internal

namespace cpp {

inline Symbol::Symbol(SymbolHandle handle) : blob_ptr_(new SymBlob(handle)) {}

inline Symbol::Symbol(const char* name) : Symbol(cpp_internal::ToText(name)) {}

inline Symbol::Symbol(const std::string& name) : blob_ptr_(new SymBlob) {
  cpp_internal::Check(MXSymbolCreateVariable(name.c_str(), &blob_ptr_->handle_),
                      "cannot create the variable", name);
}

inline Symbol::Symbol(const std::string& operator_name, const std::string& name,
                      std::vector<const char*> input_keys, std::vector<SymbolHandle> input_values,
                      std::vector<const char*> config_keys, std::vector<const char*> config_values)
    : blob_ptr_(new SymBlob) {
  using namespace cpp_internal;
  if (config_keys.size() != config_values.size() ||
      (!input_keys.empty() && input_keys.size() != input_values.size())) {
    Fail("operator '" + operator_name + "': the numbers of keys and values differ");
  }
  ParamArrays params;
  params.keys.swap(config_keys);
  params.values.swap(config_values);
  blob_ptr_->handle_ = CreateNode(FindOp(operator_name), name, params,
                                  CopyNames(input_keys.data(), input_keys.size()), input_values);
}

inline Symbol Symbol::Variable(const std::string& name) { return Symbol(name); }

inline Symbol Symbol::Group(const std::vector<Symbol>& symbols) {
  cpp_internal::Handles members;
  for (const Symbol& symbol : symbols) members.push_back(cpp_internal::NonNull(symbol));
  SymbolHandle group = nullptr;
  cpp_internal::Check(
      MXSymbolCreateGroup(static_cast<mx_uint>(members.size()), members.data(), &group),
      "Symbol::Group");
  return Symbol(group);
}

inline Symbol Symbol::Load(const std::string& file_name) {
  cpp_internal::RegisterAllOps();
  const cpp_internal::PlainNumbers plain_numbers;
  SymbolHandle handle = nullptr;
  cpp_internal::Check(MXSymbolCreateFromFile(file_name.c_str(), &handle),
                      "cannot load a symbol from", file_name);
  return Symbol(handle);
}

inline Symbol Symbol::LoadJSON(const std::string& json) {
  cpp_internal::RegisterAllOps();
  const cpp_internal::PlainNumbers plain_numbers;
  SymbolHandle handle = nullptr;
  cpp_internal::Check(MXSymbolCreateFromJSON(json.c_str(), &handle), "Symbol::LoadJSON");
  return Symbol(handle);
}

#define MXNETCPP_ARITHMETIC(SIGN, NAME, SCALAR_FIRST)                  \
  inline Symbol Symbol::operator SIGN(const Symbol& other) const {     \
    return cpp_internal::Combine(NAME, *this, other);                  \
  }                                                                    \
  inline Symbol Symbol::operator SIGN(mx_float scalar) const {         \
    return cpp_internal::Combine(NAME "Scalar", *this, scalar);        \
  }                                                                    \
  inline Symbol operator SIGN(mx_float scalar, const Symbol& symbol) { \
    return cpp_internal::Combine(SCALAR_FIRST, symbol, scalar);        \
  }

MXNETCPP_ARITHMETIC(+, "_Plus", "_PlusScalar")
MXNETCPP_ARITHMETIC(-, "_Minus", "_RMinusScalar")
MXNETCPP_ARITHMETIC(*, "_Mul", "_MulScalar")
MXNETCPP_ARITHMETIC(/, "_Div", "_RDivScalar")
MXNETCPP_ARITHMETIC(%, "_Mod", "_RModScalar")
#undef MXNETCPP_ARITHMETIC

inline Symbol Symbol::operator[](int index) const {
  using namespace cpp_internal;
  if (index < 0 || static_cast<mx_uint>(index) >= GetNumOutputs()) {
    Fail("the symbol has no output " + ToText(index) + "; it has " + ToText(GetNumOutputs()));
  }
  SymbolHandle output = nullptr;
  Check(MXSymbolGetOutput(GetHandle(), static_cast<mx_uint>(index), &output), "Symbol::operator[]");
  return Symbol(output);
}

inline Symbol Symbol::operator[](const std::string& name) const {
  using namespace cpp_internal;
  const Names outputs = ListOutputs();
  if (!Contains(outputs, name)) {
    Fail("the symbol has no output '" + name + "'; it has " + Join(outputs));
  }
  return (*this)[static_cast<int>(IndexOf(outputs, name))];
}

inline Symbol Symbol::Copy() const {
  SymbolHandle copy = nullptr;
  cpp_internal::Check(MXSymbolCopy(cpp_internal::NonNull(*this), &copy), "Symbol::Copy");
  return Symbol(copy);
}

inline Symbol Symbol::GetInternals() const {
  SymbolHandle internals = nullptr;
  cpp_internal::Check(MXSymbolGetInternals(cpp_internal::NonNull(*this), &internals),
                      "Symbol::GetInternals");
  return Symbol(internals);
}

inline Symbol Symbol::GetBackendSymbol(const std::string& backend_name) const {
  const cpp_internal::PlainNumbers plain_numbers;
  SymbolHandle result = nullptr;
  cpp_internal::Check(
      MXGenBackendSubgraph(cpp_internal::NonNull(*this), backend_name.c_str(), &result),
      "cannot partition the graph for", backend_name);
  return Symbol(result);
}

inline void Symbol::Save(const std::string& file_name) const {
  using namespace cpp_internal;
  if (IsLibraryStream(file_name)) {
    const PlainNumbers plain_numbers;
    return Check(MXSymbolSaveToFile(NonNull(*this), file_name.c_str()), "cannot save the symbol to",
                 file_name);
  }
  const std::string json = ToJSON();
  Replacement file(file_name);
  file.Write(json);
  file.Commit();
}

inline std::string Symbol::ToJSON() const {
  const cpp_internal::PlainNumbers plain_numbers;
  const char* json = nullptr;
  cpp_internal::Check(MXSymbolSaveToJSON(cpp_internal::NonNull(*this), &json), "Symbol::ToJSON");
  return json;
}

inline std::string Symbol::GetName() const {
  const char* name = nullptr;
  int found = 0;
  cpp_internal::Check(MXSymbolGetName(cpp_internal::NonNull(*this), &name, &found),
                      "Symbol::GetName");
  return found ? name : "";
}

inline mx_uint Symbol::GetNumOutputs() const {
  mx_uint count = 0;
  cpp_internal::Check(MXSymbolGetNumOutputs(cpp_internal::NonNull(*this), &count),
                      "Symbol::GetNumOutputs");
  return count;
}

inline std::vector<std::string> Symbol::ListArguments() const {
  return cpp_internal::ListNames(MXSymbolListArguments, *this);
}

inline std::vector<std::string> Symbol::ListOutputs() const {
  return cpp_internal::ListNames(MXSymbolListOutputs, *this);
}

inline std::vector<std::string> Symbol::ListAuxiliaryStates() const {
  return cpp_internal::ListNames(MXSymbolListAuxiliaryStates, *this);
}

inline std::vector<std::string> Symbol::ListInputs() const {
  mx_uint count = 0;
  const char** names = nullptr;
  cpp_internal::Check(NNSymbolListInputNames(cpp_internal::NonNull(*this), 0, &count, &names),
                      "Symbol::ListInputs");
  return cpp_internal::CopyNames(names, count);
}

inline std::map<std::string, std::string> Symbol::ListAttributes() const {
  mx_uint count = 0;
  const char** pairs = nullptr;
  cpp_internal::Check(MXSymbolListAttrShallow(cpp_internal::NonNull(*this), &count, &pairs),
                      "Symbol::ListAttributes");
  std::map<std::string, std::string> attributes;
  for (mx_uint i = 0; i < count; ++i) attributes[pairs[2 * i]] = pairs[2 * i + 1];
  return attributes;
}

inline void Symbol::SetAttribute(const std::string& key, const std::string& value) {
  const cpp_internal::PlainNumbers plain_numbers;
  cpp_internal::Check(MXSymbolSetAttr(cpp_internal::NonNull(*this), key.c_str(), value.c_str()),
                      "cannot set the attribute", key);
}

inline void Symbol::SetAttributes(const std::map<std::string, std::string>& attributes) {
  for (const auto& attribute : attributes) SetAttribute(attribute.first, attribute.second);
}

inline void Symbol::InferShape(const std::map<std::string, std::vector<mx_uint>>& arg_shapes,
                               std::vector<std::vector<mx_uint>>* in_shape,
                               std::vector<std::vector<mx_uint>>* aux_shape,
                               std::vector<std::vector<mx_uint>>* out_shape) const {
  cpp_internal::InferredShapes shapes =
      cpp_internal::InferShapes(cpp_internal::NonNull(*this), arg_shapes);
  if (!shapes.complete) return;
  if (in_shape) in_shape->swap(shapes.arguments);
  if (aux_shape) aux_shape->swap(shapes.states);
  if (out_shape) out_shape->swap(shapes.outputs);
}

inline void Symbol::InferArgsMap(const Context& context, std::map<std::string, NDArray>* args_map,
                                 const std::map<std::string, NDArray>& known_args) const {
  using namespace cpp_internal;
  NamedArrays& result = Target(args_map, "Symbol::InferArgsMap");
  const NumpyShapesIf rules(UsesNumpyOperators(GetHandle()));
  const Names names = ListArguments();
  const NamedArrays given = GivenArguments(names, known_args);
  const InputLayout layout(GetHandle(), names, given);
  if (!layout.complete()) return;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto known = given.find(names[i]);
    result[names[i]] = known != given.end() ? known->second : layout.RandomArgument(i, context);
  }
}

inline void Symbol::InferExecutorArrays(const Context& context, std::vector<NDArray>* arg_arrays,
                                        std::vector<NDArray>* grad_arrays,
                                        std::vector<OpReqType>* grad_reqs,
                                        std::vector<NDArray>* aux_arrays,
                                        const std::map<std::string, NDArray>& args_map,
                                        const std::map<std::string, NDArray>& arg_grad_store,
                                        const std::map<std::string, OpReqType>& grad_req_type,
                                        const std::map<std::string, NDArray>& aux_map) const {
  using namespace cpp_internal;
  const char* const action = "Symbol::InferExecutorArrays";
  const NumpyShapesIf rules(UsesNumpyOperators(GetHandle()));
  const Names names = ListArguments();
  const NamedArrays given = GivenArguments(names, args_map);
  const InputLayout layout(GetHandle(), names, given);
  layout.RequireComplete();

  for (size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    const auto arg = given.find(name);
    Target(arg_arrays, action)
        .push_back(arg != given.end() ? arg->second : layout.RandomArgument(i, context));

    const auto grad = arg_grad_store.find(name);
    Target(grad_arrays, action)
        .push_back(grad != arg_grad_store.end() ? grad->second : layout.ZeroArgument(i, context));

    const auto req = grad_req_type.find(name);
    const bool is_input = name.find("data") != name.npos || name.find("label") != name.npos;
    Target(grad_reqs, action)
        .push_back(req != grad_req_type.end() ? req->second : (is_input ? kNullOp : kWriteTo));
  }

  const Names states = ListAuxiliaryStates();
  const Names ones = states.empty() ? Names() : StatesStartingAtOne(GetHandle(), states);
  for (size_t i = 0; i < states.size(); ++i) {
    const NDArray* saved = FindSaved(aux_map, states[i]);
    if (saved == nullptr) saved = FindSaved(args_map, states[i]);
    const NDArray state =
        saved ? *saved : layout.State(i, context, Contains(ones, states[i]) ? 1.0f : 0.0f);
    if (saved == nullptr) state.blob_ptr_->made_up_ = true;
    Target(aux_arrays, action).push_back(state);
  }
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_SYMBOL_HPP_
