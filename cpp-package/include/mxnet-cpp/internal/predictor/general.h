// The general route: a cached operator, which finds shapes and allocates memory at each call.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_GENERAL_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_GENERAL_H_

#include <string>

#include "mxnet-cpp/internal/predictor/arrays.h"
#include "mxnet-cpp/internal/predictor/graph.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

class GeneralRunner {
 public:
  explicit GeneralRunner(const cpp::Symbol& symbol) : symbol_(symbol), names_(symbol.ListInputs()) {
    if (Create(symbol)) return;
    // The library derives gradients even for inference, unless none can flow from the outputs.
    Graph graph(symbol);
    for (Edge& output : graph.outputs) output = graph.Add("BlockGrad", "output", {output});
    if (!Create(graph.ToSymbol(graph.outputs))) FailWithLastError("cannot prepare the model");
  }
  ~GeneralRunner() { Release(MXFreeCachedOp, op_); }
  GeneralRunner(const GeneralRunner&) = delete;
  GeneralRunner& operator=(const GeneralRunner&) = delete;

  // All of `arrays` are on `device`. Returns the finished outputs.
  Arrays Run(NamedArrays arrays, const cpp::Context& device) const {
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
        MXInvokeCachedOp(op_, static_cast<int>(inputs.size()), inputs.data(), &count, &handles);
    MXAutogradSetIsTraining(training, &training);
    if (status != 0) Fail(MXGetLastError());
    const Arrays outputs = Adopt(handles, static_cast<size_t>(count));
    WaitForEach(outputs);
    return outputs;
  }

 private:
  bool Create(const cpp::Symbol& symbol) {
    const PlainNumbers plain_numbers;
    return MXCreateCachedOpEx(symbol.GetHandle(), 0, nullptr, nullptr, &op_) == 0;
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
  CachedOpHandle op_ = nullptr;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_GENERAL_H_
