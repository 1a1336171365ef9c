// Finding operators, and running or composing them on raw handles.
#ifndef MXNET_CPP_INTERNAL_OPS_H_
#define MXNET_CPP_INTERNAL_OPS_H_

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/devices.h"
#include "mxnet-cpp/internal/exit.h"
#include "mxnet-cpp/internal/library.h"
#include "mxnet-cpp/internal/params.h"
#include "mxnet-cpp/internal/shape_rules.h"

namespace mxnet {
namespace cpp_internal {

typedef std::vector<void*> Handles;

// What the registry says about one operator.
struct OpInfo {
  std::string name;
  OpHandle handle = nullptr;
  Names arguments;          // Inputs and parameters, in the registry's order.
  Names inputs;             // Every input, even one that parameters can switch off.
  bool variadic = false;    // It takes a list of inputs.
  std::string count_param;  // The parameter that holds that list's length, if any.
  bool ignores_params = false;
  // Set once a call has brought a switched-off input, so that only such operators pay to look.
  mutable std::atomic<bool> gets_surplus_inputs{false};
  OpInfo* next_in_chain = nullptr;
};

// Legacy operators such as Crop and MakeLoss do not exist until something has listed them.
inline void RegisterAllOps() {
  static const int status = [] {
    mx_uint count = 0;
    AtomicSymbolCreator* creators = nullptr;
    return MXSymbolListAtomicSymbolCreators(&count, &creators);
  }();
  Check(status, "cannot list the operators");
}

inline OpInfo* DescribeOp(const std::string& name) {
  RegisterAllOps();
  OpHandle handle = nullptr;
  if (NNGetOpHandle(name.c_str(), &handle) != 0) {
    Fail("unknown operator '" + name + "': this libmxnet registers none by that name");
  }
  const char *canonical, *description, *count_param, *return_type;
  const char **names, **types, **descriptions;
  mx_uint count = 0;
  Check(MXSymbolGetAtomicSymbolInfo(handle, &canonical, &description, &count, &names, &types,
                                    &descriptions, &count_param, &return_type),
        "cannot describe the operator", name);
  OpInfo* op = new OpInfo;
  op->name = name;
  op->handle = handle;
  op->arguments = CopyNames(names, count);
  op->count_param = count_param;
  op->variadic = !op->count_param.empty();
  for (mx_uint i = 0; i < count; ++i) {
    if (!StartsWith(types[i], "NDArray") && !StartsWith(types[i], "Symbol")) continue;
    op->inputs.push_back(names[i]);
    if (std::strstr(types[i], "[]")) op->variadic = true;
  }
  // Internal operators may have parameters that the registry does not list.
  op->ignores_params = canonical[0] != '_' && !op->variadic && op->inputs.size() == count;
  return op;
}

// The result is never freed, so that operators still work in the destructors of globals.
// The chains are our own because one more std::map type slows down every program's compilation.
inline const OpInfo& FindOp(const std::string& name) {
  static std::mutex* const mutex = new std::mutex;
  static OpInfo* chains[256] = {};
  std::lock_guard<std::mutex> lock(*mutex);
  OpInfo** link = &chains[std::hash<std::string>()(name) % 256];
  while (*link && (*link)->name != name) link = &(*link)->next_in_chain;
  if (*link == nullptr) *link = DescribeOp(name);
  return **link;
}

// Without this, GCC 13 and later take the result for a reference into a temporary string.
inline const OpInfo& FindOp(const char* name) { return FindOp(std::string(name)); }

// libmxnet reports unknown parameters, except for an operator that has none at all.
inline void RefuseIgnoredParams(const OpInfo& op, const ParamArrays& params) {
  if (!op.ignores_params) return;
  for (const char* key : params.keys) {
    const bool for_the_graph =
        StartsWith(key, "__") ||
        Contains({"ctx_group", "force_mirroring", "lr_mult", "mirror_stage", "num_args", "wd_mult"},
                 key);
    if (!for_the_graph) Fail("operator '" + op.name + "' has no parameter '" + key + "'");
  }
}

// Returns a new symbol handle. `keys` is empty for positional inputs.
inline SymbolHandle Compose(const OpInfo& op, const std::string& name, ParamArrays params,
                            const Names& keys, Handles inputs) {
  RefuseIgnoredParams(op, params);
  const std::string count = std::to_string(inputs.size());
  if (!op.count_param.empty() &&
      !Contains(CopyNames(params.keys.data(), params.size()), op.count_param)) {
    params.Add(op.count_param.c_str(), count.c_str());
  }
  const PlainNumbers plain_numbers;
  SymbolHandle symbol = nullptr;
  Check(MXSymbolCreateAtomicSymbol(op.handle, params.size(), params.keys.data(),
                                   params.values.data(), &symbol),
        "operator", op.name);
  std::vector<const char*> key_pointers = CStrings(keys);
  if (MXSymbolCompose(symbol, name.c_str(), static_cast<mx_uint>(inputs.size()),
                      keys.empty() ? nullptr : key_pointers.data(), inputs.data()) != 0) {
    MXSymbolFree(symbol);
    FailWithLastError("operator '" + op.name + "'");
  }
  return symbol;
}

// The inputs that `op` takes with these parameters. The C API has no call for this, but an
// unnamed node composed from nothing gets one variable for each, named after it. The result is
// empty for bad parameters, and for the operators that take their inputs by position only.
inline Names ActiveInputs(const OpInfo& op, ParamArrays params) {
  const PlainNumbers plain_numbers;
  SymbolHandle probe = nullptr;
  if (MXSymbolCreateAtomicSymbol(op.handle, params.size(), params.keys.data(), params.values.data(),
                                 &probe) != 0) {
    return Names();
  }
  mx_uint count = 0;
  const char** names = nullptr;
  const bool listed = MXSymbolCompose(probe, "", 0, nullptr, nullptr) == 0 &&
                      NNSymbolListInputNames(probe, 0, &count, &names) == 0;
  const Names active = CopyNames(names, listed ? count : 0);
  MXSymbolFree(probe);
  return active;
}

// Whether the library knows the inputs by the names that its registry gives them.
inline bool UsesListedNames(const OpInfo& op, const Names& active) {
  for (size_t i = 0; i < active.size() && i < op.inputs.size(); ++i) {
    if (!Contains(op.inputs, active[i])) return false;
  }
  return !active.empty();
}

// Removes from positional `inputs` those that the parameters switch off.
inline Handles WithoutSurplus(const OpInfo& op, const Names& active, const Handles& inputs) {
  if (inputs.size() <= active.size() || inputs.size() > op.inputs.size()) return inputs;
  if (!UsesListedNames(op, active)) return inputs;
  Handles kept;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (Contains(active, op.inputs[i])) kept.push_back(inputs[i]);
  }
  return kept;
}

inline bool IsEmptyArray(NDArrayHandle array) {
  int dtype = -1;
  return array == nullptr || MXNDArrayGetDType(array, &dtype) != 0 || dtype == -1;
}

inline bool TryInvoke(const OpInfo& op, ParamArrays* params, Handles* inputs, Handles* outputs) {
  for (size_t i = 0; i < inputs->size(); ++i) {
    if (!IsEmptyArray((*inputs)[i])) continue;
    NNAPISetLastError(("input " + std::to_string(i) + " is an empty NDArray").c_str());
    return false;
  }
  const NumpyShapesIf rules(HasScalar(*inputs));
  int count = static_cast<int>(outputs->size());
  NDArrayHandle* results = outputs->empty() ? nullptr : outputs->data();
  if (MXImperativeInvoke(op.handle, static_cast<int>(inputs->size()), inputs->data(), &count,
                         &results, static_cast<int>(params->size()), params->keys.data(),
                         params->values.data()) != 0) {
    return false;
  }
  if (outputs->empty()) outputs->assign(results, results + count);
  return true;
}

// An operator without inputs takes its device as the parameter `ctx`, such as "gpu(1)".
inline void RequireNamedDevice(const ParamArrays& params) {
  for (size_t i = 0; i < params.size(); ++i) {
    if (std::strcmp(params.keys[i], "ctx") != 0) continue;
    const char* const device = params.values[i];
    if (StartsWith(device, "gpu(")) RequireGpu(std::atoi(device + std::strlen("gpu(")));
  }
}

// Queues `op`. Returns `outputs`, or new handles for the caller to own if none were given.
inline Handles Invoke(const OpInfo& op, ParamArrays params, Handles inputs,
                      Handles outputs = Handles()) {
  RefuseIgnoredParams(op, params);
  if (inputs.empty()) RequireNamedDevice(params);
  const Visit visit;
  WaitAtExit::NoteWork();
  const PlainNumbers plain_numbers;
  if (op.gets_surplus_inputs) inputs = WithoutSurplus(op, ActiveInputs(op, params), inputs);
  if (TryInvoke(op, &params, &inputs, &outputs)) return outputs;
  if (!op.variadic && inputs.size() > 1) {
    const std::string error = MXGetLastError();
    Handles kept = WithoutSurplus(op, ActiveInputs(op, params), inputs);
    if (kept.size() == inputs.size()) Fail("operator '" + op.name + "': " + error);
    op.gets_surplus_inputs = true;
    if (TryInvoke(op, &params, &kept, &outputs)) return outputs;
  }
  FailWithLastError("operator '" + op.name + "'");
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_OPS_H_
