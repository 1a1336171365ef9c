// Definitions for executor.h.
#ifndef MXNET_CPP_EXECUTOR_HPP_
#define MXNET_CPP_EXECUTOR_HPP_

#include "mxnet-cpp/executor.h"
#include "mxnet-cpp/internal/ops.h"

namespace mxnet {
namespace cpp_internal {

inline void CheckBoundCount(const char* what, size_t count, const Names& names) {
  if (count == names.size()) return;
  Fail("cannot bind " + ToText(count) + ' ' + what + ": the symbol needs " + ToText(names.size()) +
       " (" + Join(names) + ')');
}

inline Handles BoundHandles(const char* what, const Arrays& arrays, const Names& names) {
  CheckBoundCount(what, arrays.size(), names);
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].GetDType() == -1) Fail("cannot bind '" + names[i] + "' to an empty NDArray");
  }
  return HandlesOf(arrays);
}

inline NamedArrays ByName(const Names& names, const Arrays& arrays) {
  NamedArrays result;
  for (size_t i = 0; i < names.size() && i < arrays.size(); ++i) {
    if (result.count(names[i])) {
      Fail("the graph has two inputs named '" + names[i] + "'; give each node its own name");
    }
    result[names[i]] = arrays[i];
  }
  return result;
}

inline bool IsAllZerosOrAllOnes(const cpp::NDArray& array) {
  const std::vector<mx_float> values = HostValues(array);
  for (mx_float value : values) {
    if (value != values[0] || (value != 0 && value != 1)) return false;
  }
  return true;
}

}  // namespace cpp_internal

namespace cpp {

// Delegating makes the destructor free the handle if a later step throws.
inline Executor::Executor(const Symbol& symbol, Context context, const std::vector<NDArray>& args,
                          const std::vector<NDArray>& grads,
                          const std::vector<OpReqType>& grad_reqs, const std::vector<NDArray>& aux,
                          const std::map<std::string, Context>& group_to_ctx, Executor* shared_exec)
    : Executor(symbol) {
  using namespace cpp_internal;
  RequireDevice(context);
  arg_arrays = args;
  grad_arrays = grads;
  aux_arrays = aux;

  const Names names = symbol.ListArguments();
  Handles arg_handles = BoundHandles("arguments", args, names);
  Handles aux_handles = BoundHandles("auxiliary states", aux, symbol.ListAuxiliaryStates());
  if (!grads.empty()) CheckBoundCount("gradients", grads.size(), names);
  if (!grad_reqs.empty()) CheckBoundCount("gradient requests", grad_reqs.size(), names);

  Handles grad_handles(names.size());
  std::vector<mx_uint> requests(names.size());
  for (size_t i = 0; i < grad_reqs.size(); ++i) {
    if (grad_reqs[i] == kNullOp) continue;
    if (grads.empty() || grads[i].GetDType() == -1) {
      Fail("the gradient of '" + names[i] + "' is requested, but has no array");
    }
    grad_handles[i] = grads[i].GetHandle();
    requests[i] = grad_reqs[i];
  }

  std::vector<const char*> groups;
  std::vector<int> device_types, device_ids;
  for (const auto& group : group_to_ctx) {
    RequireDevice(group.second);
    groups.push_back(group.first.c_str());
    device_types.push_back(group.second.GetDeviceType());
    device_ids.push_back(group.second.GetDeviceId());
  }

  is_numpy_ = UsesNumpyOperators(symbol.GetHandle());
  const NumpyShapesIf rules(is_numpy_);
  const PlainNumbers plain_numbers;
  const int status =
      MXExecutorBindEX(symbol.GetHandle(), context.GetDeviceType(), context.GetDeviceId(),
                       static_cast<mx_uint>(groups.size()), groups.data(), device_types.data(),
                       device_ids.data(), static_cast<mx_uint>(names.size()), arg_handles.data(),
                       grad_handles.data(), requests.data(), static_cast<mx_uint>(aux.size()),
                       aux_handles.data(), shared_exec ? shared_exec->handle_ : nullptr, &handle_);
  if (status != 0) {
    const std::string error = MXGetLastError();
    // Some backends refuse duplicate names, with a message that does not say so.
    if (error.find("_map.size()") != error.npos) ByName(names, args);
    Fail("cannot bind the symbol: " + error);
  }
  RefreshOutputs();
}

inline void Executor::Forward(bool is_train) {
  cpp_internal::WaitAtExit::NoteWork();
  CheckMadeUpStates(is_train);
  const cpp_internal::NumpyShapesIf rules(is_numpy_);
  const cpp_internal::PlainNumbers plain_numbers;
  cpp_internal::Check(MXExecutorForward(handle_, is_train), "Executor::Forward");
  RefreshOutputs();
}

inline void Executor::Backward(const std::vector<NDArray>& head_grads) {
  for (const NDArray& grad : head_grads) {
    if (grad.GetDType() == -1) cpp_internal::Fail("Executor::Backward: a head gradient is empty");
  }
  cpp_internal::Handles handles = cpp_internal::HandlesOf(head_grads);
  cpp_internal::Check(
      MXExecutorBackward(handle_, static_cast<mx_uint>(handles.size()), handles.data()),
      "Executor::Backward");
}

inline std::string Executor::DebugStr() const {
  const char* text = nullptr;
  cpp_internal::Check(MXExecutorPrint(handle_, &text), "Executor::DebugStr");
  return text;
}

inline std::map<std::string, NDArray> Executor::arg_dict() const {
  if (arg_arrays.empty()) return {};
  return cpp_internal::ByName(symbol_.ListArguments(), arg_arrays);
}

inline std::map<std::string, NDArray> Executor::grad_dict() const {
  if (grad_arrays.empty()) return {};
  return cpp_internal::ByName(symbol_.ListArguments(), grad_arrays);
}

inline std::map<std::string, NDArray> Executor::aux_dict() const {
  if (aux_arrays.empty()) return {};
  return cpp_internal::ByName(symbol_.ListAuxiliaryStates(), aux_arrays);
}

// Programs also fill the states after binding, so only those that still look made up count.
inline void Executor::CheckMadeUpStates(bool is_train) {
  using namespace cpp_internal;
  Names unset;
  for (size_t i = 0; i < aux_arrays.size(); ++i) {
    bool& made_up = aux_arrays[i].blob_ptr_->made_up_;
    if (!made_up) continue;
    made_up = false;
    if (!is_train && IsAllZerosOrAllOnes(aux_arrays[i])) {
      unset.push_back(symbol_.ListAuxiliaryStates().at(i));
    }
  }
  if (unset.empty()) return;
  Log("warning: inference is using auxiliary states that were made up: " + Join(unset),
      ". Give SimpleBind the saved ones, in aux_map or under a checkpoint's \"aux:\" names.");
}

// Element by element, so that a reference to outputs[i] stays valid.
inline void Executor::RefreshOutputs() {
  mx_uint count = 0;
  NDArrayHandle* handles = nullptr;
  cpp_internal::Check(MXExecutorOutputs(handle_, &count, &handles), "cannot get the outputs");
  for (mx_uint i = 0; i < count; ++i) {
    const NDArray output(handles[i]);
    if (i < outputs.size()) {
      outputs[i] = output;
    } else {
      outputs.push_back(output);
    }
  }
}

inline Executor* Symbol::SimpleBind(const Context& context,
                                    const std::map<std::string, NDArray>& args_map,
                                    const std::map<std::string, NDArray>& arg_grad_store,
                                    const std::map<std::string, OpReqType>& grad_req_type,
                                    const std::map<std::string, NDArray>& aux_map) const {
  std::vector<NDArray> args, grads, aux;
  std::vector<OpReqType> requests;
  InferExecutorArrays(context, &args, &grads, &requests, &aux, args_map, arg_grad_store,
                      grad_req_type, aux_map);
  return Bind(context, args, grads, requests, aux);
}

inline Executor* Symbol::Bind(const Context& context, const std::vector<NDArray>& arg_arrays,
                              const std::vector<NDArray>& grad_arrays,
                              const std::vector<OpReqType>& grad_reqs,
                              const std::vector<NDArray>& aux_arrays,
                              const std::map<std::string, Context>& group_to_ctx,
                              Executor* shared_exec) const {
  return new Executor(*this, context, arg_arrays, grad_arrays, grad_reqs, aux_arrays, group_to_ctx,
                      shared_exec);
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_EXECUTOR_HPP_
