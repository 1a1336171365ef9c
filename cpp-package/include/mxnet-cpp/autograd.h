/// \file
/// Gradients of computations on arrays. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_AUTOGRAD_H_
#define MXNET_CPP_AUTOGRAD_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mxnet-cpp/checkpoint.h"
#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {

/// Gradients of computations on arrays, as in Python's `mx.autograd`. Each thread has its own mode.
namespace autograd {

/// Whether this thread's operations are being recorded.
inline bool IsRecording() {
  bool recording = false;
  cpp_internal::Check(MXAutogradIsRecording(&recording), "autograd::IsRecording");
  return recording;
}

/// Whether Dropout and BatchNorm behave as in training on this thread.
inline bool IsTraining() {
  bool training = false;
  cpp_internal::Check(MXAutogradIsTraining(&training), "autograd::IsTraining");
  return training;
}

/// Sets this thread's mode, and puts the earlier one back when it is destroyed.
class Scope {
 public:
  /// Chooses whether to record, and whether to train.
  Scope(bool recording, bool training) {
    MXAutogradSetIsRecording(recording, &was_recording_);
    MXAutogradSetIsTraining(training, &was_training_);
  }
  ~Scope() {
    MXAutogradSetIsTraining(was_training_, &was_training_);
    MXAutogradSetIsRecording(was_recording_, &was_recording_);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  int was_recording_ = 0, was_training_ = 0;
};

/// Records operations while it lives: `autograd::Record record;`
class Record : public Scope {
 public:
  /// Without `training`, Dropout and BatchNorm behave as in inference.
  explicit Record(bool training = true) : Scope(true, training) {}
};

/// Suspends recording while it lives.
class Pause : public Scope {
 public:
  /// With `training`, Dropout and BatchNorm still behave as in training.
  explicit Pause(bool training = false) : Scope(false, training) {}
};

/// Gives `array` a dense gradient of zeros, which Backward() overwrites or, with kAddTo, adds to.
inline void AttachGrad(const NDArray& array, OpReqType request = kWriteTo) {
  using namespace cpp_internal;
  const typed::DType dtype = typed::DTypeOf(array);
  const NDArray grad = typed::Zeros(array.GetShape(), dtype, array.GetContext());
  NDArrayHandle array_handle = array.GetHandle(), grad_handle = grad.GetHandle();
  mx_uint code = request;
  Check(MXAutogradMarkVariables(1, &array_handle, &code, &grad_handle), "autograd::AttachGrad");
}

/// An alias of the gradient that AttachGrad() gave `array`. Throws if it has none.
inline NDArray Grad(const NDArray& array) {
  typed::DTypeOf(array);
  NDArrayHandle grad = nullptr;
  cpp_internal::Check(MXNDArrayGetGrad(array.GetHandle(), &grad), "autograd::Grad");
  if (grad == nullptr) cpp_internal::Fail("the array has no gradient: call autograd::AttachGrad");
  return NDArray(grad);
}

/// The same elements, without their recorded history.
inline NDArray Detach(const NDArray& array) {
  typed::DTypeOf(array);
  NDArrayHandle detached = nullptr;
  cpp_internal::Check(MXNDArrayDetach(array.GetHandle(), &detached), "autograd::Detach");
  return NDArray(detached);
}

/// The choices of Backward() and Gradients().
struct Options {
  /// The gradient that arrives at each head, of that head's shape. Ones if this is empty.
  std::vector<NDArray> head_grads;
  /// Keeps the record, for another backward pass.
  bool retain_graph = false;
  /// Records the backward pass too, for a second derivative. It implies `retain_graph`.
  bool create_graph = false;
  /// Must match the mode in which the heads were recorded.
  bool training = true;
};

}  // namespace autograd
}  // namespace cpp

namespace cpp_internal {

inline Arrays Differentiate(const Arrays& heads, const Arrays& variables,
                            const cpp::autograd::Options& options, const std::string& action) {
  const Arrays& grads = options.head_grads;
  if (heads.empty() || (!grads.empty() && grads.size() != heads.size())) {
    Fail(action + ": " + ToText(heads.size()) + " heads, and " + ToText(grads.size()) +
         " head gradients");
  }
  for (size_t i = 0; i < heads.size(); ++i) {
    const int dtype = static_cast<int>(cpp::typed::DTypeOf(heads[i]));
    if (grads.empty()) continue;
    if (grads[i].GetDType() == dtype && grads[i].GetShape() == heads[i].GetShape()) continue;
    Fail(action + ": head gradient " + ToText(i) + " must be " + DTypeName(dtype) + " of shape " +
         ShapeText(heads[i].GetShape()));
  }
  for (const cpp::NDArray& variable : variables) cpp::autograd::Grad(variable);
  Handles head_handles = HandlesOf(heads), grad_handles = HandlesOf(grads);
  Handles variable_handles = HandlesOf(variables);
  NDArrayHandle* results = nullptr;
  int* storage_types = nullptr;
  const NumpyShapesIf rules(HasScalar(head_handles));
  const PlainNumbers plain_numbers;
  Check(MXAutogradBackwardEx(static_cast<mx_uint>(heads.size()), head_handles.data(),
                             grads.empty() ? nullptr : grad_handles.data(),
                             static_cast<mx_uint>(variables.size()), variable_handles.data(),
                             options.retain_graph || options.create_graph, options.create_graph,
                             options.training, &results, &storage_types),
        action.c_str());
  return Adopt(results, variables.size());
}

}  // namespace cpp_internal

namespace cpp {
namespace autograd {

/// Queues the gradients of the sum of `heads`, into the arrays that AttachGrad() made.
inline void Backward(const std::vector<NDArray>& heads, const Options& options = Options()) {
  cpp_internal::Differentiate(heads, {}, options, "autograd::Backward");
}

/// The same, for one head.
template <int = 0>  // So that `Backward({loss})` picks the other form.
void Backward(const NDArray& head, const Options& options = Options()) {
  Backward(std::vector<NDArray>(1, head), options);
}

/// Returns the gradients for `variables` as new arrays, and leaves the attached ones alone.
inline std::vector<NDArray> Gradients(const std::vector<NDArray>& heads,
                                      const std::vector<NDArray>& variables,
                                      const Options& options = Options()) {
  if (variables.empty()) return {};
  return cpp_internal::Differentiate(heads, variables, options, "autograd::Gradients");
}

/// An exported model as a function on arrays that can be recorded, like Gluon's `SymbolBlock`.
///
/// It belongs to one thread at a time. For inference alone, predictor.h is faster.
class Block {
 public:
  /// Shares the model's arrays, and attaches a gradient to each floating-point weight. The
  /// arguments that it has no array for are the inputs.
  explicit Block(const checkpoint::Model& model)
      : model_(model),
        names_(model.symbol.ListInputs()),
        is_numpy_(cpp_internal::UsesNumpyOperators(model.symbol.GetHandle())) {
    using namespace cpp_internal;
    const NumpyShapesIf rules(is_numpy_);
    const Names states = model.symbol.ListAuxiliaryStates();
    for (const std::string& name : names_) {
      if (Contains(states, name)) {
        if (!model.aux.count(name)) Fail("the model lacks the auxiliary state '" + name + "'");
      } else if (!model.args.count(name)) {
        input_names_.push_back(name);
      } else if (model.args.at(name).GetDType() <= kFloat16) {
        AttachGrad(weights_[name] = model.args.at(name));
      }
    }
    const PlainNumbers plain_numbers;
    CachedOpHandle handle = nullptr;
    Check(MXCreateCachedOpEx(model.symbol.GetHandle(), 0, nullptr, nullptr, &handle),
          "cannot prepare the model");
    op_.reset(handle, [](void* op) { Release(MXFreeCachedOp, op); });
  }

  /// The names of the inputs, in the graph's order.
  const std::vector<std::string>& InputNames() const { return input_names_; }
  /// The weights that have a gradient. Update them in place.
  const std::map<std::string, NDArray>& Weights() const { return weights_; }
  /// The model with its present weights, for checkpoint::Save().
  const checkpoint::Model& GetModel() const { return model_; }

  /// Queues the model, and returns every output. The inputs must be on the weights' device.
  std::vector<NDArray> Forward(const std::map<std::string, NDArray>& inputs) const {
    using namespace cpp_internal;
    for (const auto& input : inputs) {
      if (Contains(input_names_, input.first)) continue;
      Fail("the model has no input '" + input.first + "'; it takes " + Join(input_names_));
    }
    Handles handles;
    for (const std::string& name : names_) {
      const NDArray* array = FindSaved(inputs, name);
      if (array == nullptr) array = FindSaved(model_.aux, name);
      if (array == nullptr) array = FindSaved(model_.args, name);
      if (array == nullptr || array->GetDType() == -1) Fail("the input '" + name + "' is missing");
      handles.push_back(array->GetHandle());
    }
    int count = 0;
    NDArrayHandle* outputs = nullptr;
    const NumpyShapesIf rules(is_numpy_);
    const PlainNumbers plain_numbers;
    Check(MXInvokeCachedOp(op_.get(), static_cast<int>(handles.size()), handles.data(), &count,
                           &outputs),
          "cannot run the model on these inputs");
    return Adopt(outputs, static_cast<size_t>(count));
  }

  /// For a model with one input: returns its first output.
  NDArray operator()(const NDArray& input) const {
    if (input_names_.size() != 1) {
      cpp_internal::Fail("the model's inputs are " + cpp_internal::Join(input_names_) +
                         "; give them to Forward by name");
    }
    return Forward({{input_names_[0], input}})[0];
  }

 private:
  checkpoint::Model model_;
  std::vector<std::string> names_, input_names_;
  bool is_numpy_;
  std::map<std::string, NDArray> weights_;
  std::shared_ptr<void> op_;
};

}  // namespace autograd
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_AUTOGRAD_H_
