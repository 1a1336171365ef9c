// The general route: a cached operator, which finds shapes and allocates memory at each call.
#ifndef MXNET_CPP_PREDICTOR_GENERAL_H_
#define MXNET_CPP_PREDICTOR_GENERAL_H_

#include <mutex>
#include <string>
#include <utility>

#include "arrays.h"
#include "json.h"
#include "lanes.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

class CachedOperator {
 public:
  explicit CachedOperator(const cpp::Symbol& symbol)
      : symbol_(symbol), names_(symbol.ListInputs()) {
    if (Create(symbol)) return;
    // The library derives gradients even for inference, unless none can flow from the outputs.
    Graph graph = ToGraph(symbol);
    for (Edge& output : graph.outputs) output = graph.Add("BlockGrad", "output", {output});
    if (!Create(ToSymbol(graph))) FailWithLastError("cannot prepare the model");
  }
  ~CachedOperator() { Release(MXFreeCachedOp, handle_); }
  CachedOperator(const CachedOperator&) = delete;
  CachedOperator& operator=(const CachedOperator&) = delete;

  // All of `arrays` are on `device`. The outputs may be unfinished.
  Arrays Queue(NamedArrays arrays, const cpp::Context& device) const {
    Handles inputs;
    for (const std::string& name : names_) {
      if (!arrays.count(name)) AddLabels(&arrays, device);
      inputs.push_back(arrays.at(name).GetHandle());
    }
    int count = 0;
    NDArrayHandle* handles = nullptr;
    const PlainNumbers plain_numbers;
    const NotRecording not_recording;
    int training = 0;
    MXAutogradSetIsTraining(0, &training);
    const int status =
        MXInvokeCachedOp(handle_, static_cast<int>(inputs.size()), inputs.data(), &count, &handles);
    MXAutogradSetIsTraining(training, &training);
    if (status != 0) Fail(MXGetLastError());
    return Adopt(handles, static_cast<size_t>(count));
  }

 private:
  bool Create(const cpp::Symbol& symbol) {
    const PlainNumbers plain_numbers;
    return MXCreateCachedOpEx(symbol.GetHandle(), 0, nullptr, nullptr, &handle_) == 0;
  }

  // A loss such as SoftmaxOutput needs a label of the right shape, though inference never reads it.
  void AddLabels(NamedArrays* arrays, const cpp::Context& device) const {
    const Names arguments = symbol_.ListArguments();
    const InputLayout layout(symbol_.GetHandle(), arguments, *arrays);
    layout.RequireComplete();
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!arrays->count(arguments[i])) (*arrays)[arguments[i]] = layout.ZeroArgument(i, device);
    }
  }

  cpp::Symbol symbol_;
  Names names_;
  CachedOpHandle handle_ = nullptr;
};

// Thrown when the library fails to compute, as opposed to when the outputs cannot be delivered.
struct ComputingError {
  std::string message;
};

class GeneralRoute {
 public:
  // The weights are on `device`, which is the lane's or a GPU.
  GeneralRoute(const cpp::Symbol& symbol, const NamedArrays& weights, const cpp::Context& device,
               BorrowedLane lane)
      : lane_(std::move(lane)), device_(device), weights_(weights), operator_(symbol) {}

  // The library's random generators belong to a thread. With `on_this_thread`, the caller's serve.
  void Run(const Inputs& inputs, const Destination& destination, bool on_this_thread) {
    Lock lock(mutex_);
    Arrays outputs;
    const auto queue = [&] {
      lane_->Prepare();
      NamedArrays arrays = weights_;
      for (const Input& input : inputs) arrays.emplace(*input.name, input.On(device_));
      outputs = operator_.Queue(arrays, device_);
    };
    try {
      if (on_this_thread) {
        queue();
      } else {
        lane_->helper().Run(queue);
      }
      Completion completion(outputs, lane_->device());
      // A lane computes one call at a time in any case, but a GPU can copy while it computes.
      if (IsOnGpu(device_)) lock.unlock();
      completion.Wait();
    } catch (const dmlc::Error& error) {
      throw ComputingError{error.what()};
    }
    destination.Take(outputs, lane_->device());
  }

 private:
  const BorrowedLane lane_;
  const cpp::Context device_;
  const NamedArrays weights_;
  const CachedOperator operator_;
  std::mutex mutex_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_GENERAL_H_
