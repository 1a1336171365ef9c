/// \file
/// Inference with an exported model, from any number of threads. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_PREDICTOR_H_
#define MXNET_CPP_PREDICTOR_H_

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {
namespace inference {

/// Runs a model saved by Gluon's `export` or by `save_checkpoint`.
///
///     const inference::Predictor predictor("resnet");  // resnet-symbol.json, resnet-0000.params
///     NDArray scores = predictor.Predict(NDArray(pixels, Shape(1, 3, 224, 224), Context::cpu()));
///
/// Threads may share one predictor, and with it one copy of the weights. Input shapes may change
/// from call to call.
class Predictor {
 public:
  /// Loads `PREFIX-symbol.json` and `PREFIX-EPOCH.params`, where the epoch has four digits.
  explicit Predictor(const std::string& prefix, unsigned epoch = 0,
                     const Context& context = Context::cpu());
  /// The names in `params` may begin with `arg:` or `aux:`. Those the graph lacks are ignored.
  Predictor(const Symbol& symbol, const std::map<std::string, NDArray>& params,
            const Context& context = Context::cpu());
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor() {
    if (op_) MXFreeCachedOp(op_);
  }

  /// The arguments that have no saved value. Those ending in "label" are optional, and not listed.
  const std::vector<std::string>& InputNames() const { return input_names_; }
  const std::vector<std::string>& OutputNames() const { return output_names_; }

  /// Returns every output, finished and in new arrays. The inputs may be on any device.
  std::vector<NDArray> PredictAll(const std::map<std::string, NDArray>& inputs) const;
  /// For a model with one input: returns its first output.
  NDArray Predict(const NDArray& input) const;

 private:
  void Prepare(const Symbol& symbol, const std::map<std::string, NDArray>& params);
  NDArray OnDevice(const NDArray& array) const;
  void AddMissingLabels(std::map<std::string, NDArray>* arrays) const;
  std::vector<NDArray> Queue(std::map<std::string, NDArray> arrays) const;

  Context context_;
  Symbol symbol_;
  CachedOpHandle op_ = nullptr;
  std::map<std::string, NDArray> params_;
  std::vector<std::string> graph_inputs_, input_names_, label_names_, output_names_;
  mutable std::mutex mutex_;  // Held while queueing work, and not while waiting for it.
};

inline Predictor::Predictor(const std::string& prefix, unsigned epoch, const Context& context)
    : context_(context) {
  std::string number = std::to_string(epoch);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  const Symbol symbol = Symbol::Load(prefix + "-symbol.json");
  Prepare(symbol, NDArray::LoadToMap(prefix + '-' + number + ".params"));
}

inline Predictor::Predictor(const Symbol& symbol, const std::map<std::string, NDArray>& params,
                            const Context& context)
    : context_(context) {
  Prepare(symbol, params);
}

inline std::vector<NDArray> Predictor::PredictAll(
    const std::map<std::string, NDArray>& inputs) const {
  using namespace cpp_internal;
  for (const auto& input : inputs) {
    if (!Contains(input_names_, input.first) && !Contains(label_names_, input.first)) {
      Fail("the model has no input '" + input.first + "'; it takes " + Join(input_names_));
    }
    if (input.second.GetDType() == -1) Fail("the input '" + input.first + "' is an empty NDArray");
  }
  for (const std::string& name : input_names_) {
    if (!inputs.count(name)) Fail("'" + name + "' is neither an input nor a saved parameter");
  }
  const Arrays outputs = Queue(inputs);
  for (const NDArray& output : outputs) output.WaitToRead();
  return outputs;
}

inline NDArray Predictor::Predict(const NDArray& input) const {
  if (input_names_.size() != 1) {
    cpp_internal::Fail("Predict needs a model with one input, but these have no saved value: " +
                       cpp_internal::Join(input_names_) +
                       ". Use PredictAll, or check that the parameters belong to this model");
  }
  return PredictAll({{input_names_[0], input}})[0];
}

inline void Predictor::Prepare(const Symbol& symbol, const std::map<std::string, NDArray>& params) {
  using namespace cpp_internal;
  symbol_ = symbol;
  graph_inputs_ = symbol.ListInputs();
  output_names_ = symbol.ListOutputs();
  const Names states = symbol.ListAuxiliaryStates();
  for (const std::string& name : graph_inputs_) {
    auto saved = params.find(name);
    if (saved == params.end()) saved = params.find("arg:" + name);
    if (saved == params.end()) saved = params.find("aux:" + name);
    if (saved != params.end()) {
      // A copy, since the library may rearrange weights in place.
      params_[name] = saved->second.Copy(context_);
      params_[name].WaitToRead();
    } else if (Contains(states, name)) {
      Fail("the model's parameters lack the auxiliary state '" + name + "'");
    } else {
      (EndsWith(name, "label") ? label_names_ : input_names_).push_back(name);
    }
  }
  const PlainNumbers plain_numbers;
  Check(MXCreateCachedOpEx(symbol.GetHandle(), 0, nullptr, nullptr, &op_),
        "cannot prepare the model");
}

inline NDArray Predictor::OnDevice(const NDArray& array) const {
  const Context place = array.GetContext();
  const bool here = place.GetDeviceType() == context_.GetDeviceType() &&
                    place.GetDeviceId() == context_.GetDeviceId();
  return here ? array : array.Copy(context_);
}

// A loss such as SoftmaxOutput needs a label of the right shape, though inference never reads it.
inline void Predictor::AddMissingLabels(std::map<std::string, NDArray>* arrays) const {
  if (arrays->size() == graph_inputs_.size()) return;
  const std::vector<std::string> arguments = symbol_.ListArguments();
  const cpp_internal::InputLayout layout(symbol_.GetHandle(), arguments, *arrays);
  layout.RequireComplete();
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arrays->count(arguments[i])) (*arrays)[arguments[i]] = layout.ZeroArgument(i, context_);
  }
}

inline std::vector<NDArray> Predictor::Queue(std::map<std::string, NDArray> arrays) const {
  using namespace cpp_internal;
  std::lock_guard<std::mutex> lock(mutex_);
  for (auto& input : arrays) input.second = OnDevice(input.second);
  arrays.insert(params_.begin(), params_.end());
  AddMissingLabels(&arrays);

  Handles inputs;
  for (const std::string& name : graph_inputs_) inputs.push_back(arrays.at(name).GetHandle());
  int count = 0;
  NDArrayHandle* outputs = nullptr;
  const PlainNumbers plain_numbers;
  Check(MXInvokeCachedOp(op_, static_cast<int>(inputs.size()), inputs.data(), &count, &outputs),
        "cannot run the model on these inputs");
  return Adopt(outputs, static_cast<size_t>(count));
}

}  // namespace inference
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_H_
