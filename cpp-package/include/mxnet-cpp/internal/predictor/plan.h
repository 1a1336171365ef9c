// The planned route: an executor for each shape of the inputs, with all of its memory laid out.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_PLAN_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_PLAN_H_

#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/predictor/arrays.h"
#include "mxnet-cpp/internal/predictor/lanes.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// A plan that was never bound records that its inputs go the general way.
//
// The engine queues an operation on one array after another, and to it making or freeing an
// executor writes every array. Two threads that queue at once can each get ahead on a different
// array, and then wait for each other for ever. So plans that share weights queue under one mutex,
// and only the holder of a lane touches its plans, which share its scratch space.
class Plan {
 public:
  Plan(const Inputs& inputs, std::mutex* queueing) : key_(inputs), queueing_(queueing) {}
  ~Plan() {
    const Lock turn = TurnToQueue();
    Release(MXExecutorFree, executor_);
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  bool Takes(const Inputs& inputs) const {
    bool same = inputs.size() == key_.size();
    for (size_t i = 0; same && i < inputs.size(); ++i) {
      same = inputs[i].name == key_[i].name && inputs[i].dtype == key_[i].dtype &&
             inputs[i].shape == key_[i].shape;
    }
    return same;
  }

  bool IsBound() const { return executor_ != nullptr; }
  size_t bytes() const { return bytes_; }
  const Arrays& outputs() const { return outputs_; }

  // Throws unless every shape follows from those of the inputs. `packed_bytes` is what the
  // operators will keep of the weights, in their own layouts.
  void Bind(const cpp::Symbol& symbol, NamedArrays arrays, const cpp::Context& device,
            size_t packed_bytes) {
    for (const Input& input : key_) {
      inputs_.push_back(cpp::NDArray(input.shape, device, false, input.dtype));
      arrays[*input.name] = inputs_.back();
      bytes_ += BytesOf(input.shape, input.dtype);
    }
    const Arrays states = BindSharing(symbol, arrays, device);
    const Names state_names = symbol.ListAuxiliaryStates();
    for (size_t i = 0; i < states.size(); ++i) {
      cpp::NDArray state = states[i];
      CopyValues(arrays.at(state_names[i]), &state);
    }
    mx_uint count = 0;
    NDArrayHandle* handles = nullptr;
    Check(MXExecutorOutputs(executor_, &count, &handles), "cannot get the outputs");
    outputs_ = Adopt(handles, count);
    bytes_ += packed_bytes + IntermediateBytes();
  }

  void Run(const Inputs& inputs, Lane* lane) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i].CopyTo(&inputs_[i]);
    const PlainNumbers plain_numbers;
    QueueForward();
    lane->Drain();
    WaitForEach(outputs_);
  }

  std::unique_ptr<Plan> older;  // In its cache.

 private:
  // The inline engine has no queues, and would compute under the mutex.
  Lock TurnToQueue() const { return EngineIsInline() ? Lock() : Lock(*queueing_); }

  void QueueForward() {
    const Lock turn = TurnToQueue();
    if (MXExecutorForward(executor_, false) != 0) Fail(MXGetLastError());
  }

  // Only this call lets an executor use arrays that are on another CPU device, as its "shared
  // buffer". It makes the labels and the auxiliary states itself; the latter are returned.
  Arrays BindSharing(const cpp::Symbol& symbol, const NamedArrays& arrays,
                     const cpp::Context& device) {
    std::vector<const char*> names;
    std::vector<int> extents, dtypes;
    Extents starts(1, 0);
    Handles handles;
    for (const auto& entry : arrays) {
      names.push_back(entry.first.c_str());
      handles.push_back(entry.second.GetHandle());
      dtypes.push_back(entry.second.GetDType());
      for (mx_uint extent : entry.second.GetShape()) extents.push_back(static_cast<int>(extent));
      starts.push_back(static_cast<mx_uint>(extents.size()));
    }
    const mx_uint count = static_cast<mx_uint>(names.size());
    int shared_count = static_cast<int>(count);
    const char** shared_names = nullptr;
    NDArrayHandle *shared = nullptr, *arguments = nullptr, *gradients = nullptr, *states = nullptr;
    mx_uint argument_count = 0, state_count = 0;
    const PlainNumbers plain_numbers;
    const Lock turn = TurnToQueue();
    Check(MXExecutorSimpleBindEx(
              symbol.GetHandle(), device.GetDeviceType(), device.GetDeviceId(), 0, nullptr, nullptr,
              nullptr, 0, nullptr, nullptr, count, names.data(), extents.data(), starts.data(),
              count, names.data(), dtypes.data(), 0, nullptr, nullptr, 0, nullptr, &shared_count,
              names.data(), handles.data(), &shared_names, &shared, &argument_count, &arguments,
              &gradients, &state_count, &states, nullptr, &executor_),
          "cannot plan the model");
    Adopt(shared, static_cast<size_t>(shared_count));
    Adopt(arguments, argument_count);
    return Adopt(states, state_count);
  }

  // The executor tells this only in its description: "Total 12 MB allocated".
  size_t IntermediateBytes() const {
    const char* text = nullptr;
    Check(MXExecutorPrint(executor_, &text), "cannot describe the plan");
    const char* const total = std::strstr(text, "\nTotal ");
    return total ? std::strtoul(total + std::strlen("\nTotal "), nullptr, 10) << 20 : 0;
  }

  const Inputs key_;  // Their names, shapes and types. The data is long gone.
  std::mutex* const queueing_;
  ExecutorHandle executor_ = nullptr;
  Arrays inputs_, outputs_;
  size_t bytes_ = 0;
};

// The plans of one model on one lane, the latest first.
class PlanCache {
 public:
  bool IsEmpty() const { return !latest_; }
  void Clear() { latest_.reset(); }

  // Takes the plan out, so that one whose call fails is dropped with the error that it holds.
  std::unique_ptr<Plan> Remove(const Inputs& inputs) {
    std::unique_ptr<Plan>* link = &latest_;
    while (*link && !(*link)->Takes(inputs)) link = &(*link)->older;
    std::unique_ptr<Plan> plan = std::move(*link);
    if (plan) *link = std::move(plan->older);
    return plan;
  }

  // Drops the oldest plans that exceed a limit, but never the one given.
  Plan* Add(std::unique_ptr<Plan> plan, int most_plans, size_t most_bytes) {
    plan->older = std::move(latest_);
    latest_ = std::move(plan);
    Plan* last = latest_.get();
    for (size_t bytes = last->bytes(); last->older && --most_plans > 0; last = last->older.get()) {
      if ((bytes += last->older->bytes()) > most_bytes) break;
    }
    last->older.reset();
    return latest_.get();
  }

 private:
  std::unique_ptr<Plan> latest_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_PLAN_H_
