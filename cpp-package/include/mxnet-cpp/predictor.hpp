// Definitions for predictor.h. src/predictor.cpp compiles them for programs that would rather not.
#ifndef MXNET_CPP_PREDICTOR_HPP_
#define MXNET_CPP_PREDICTOR_HPP_

#include "mxnet-cpp/predictor.h"

#include "mxnet-cpp/internal/predictor/model.h"

namespace mxnet {
namespace cpp {
namespace inference {

MXNETCPP_PREDICTOR_INLINE void EnableLowestLatency() {
  cpp_internal::predictor::StartInlineEngine();
}

MXNETCPP_PREDICTOR_INLINE Predictor::Predictor(const std::string& prefix, unsigned epoch,
                                               const Context& context,
                                               const PredictorOptions& options) {
  using namespace cpp_internal::predictor;
  const ForkGuard guard;
  model_ = new Model(ReadModel(prefix, epoch), context, options);
}

MXNETCPP_PREDICTOR_INLINE Predictor::Predictor(const Symbol& symbol,
                                               const std::map<std::string, NDArray>& params,
                                               const Context& context,
                                               const PredictorOptions& options) {
  using namespace cpp_internal::predictor;
  const ForkGuard guard;
  model_ = new Model(GivenModel(symbol, params), context, options);
}

MXNETCPP_PREDICTOR_INLINE Predictor::~Predictor() {
  const cpp_internal::predictor::ForkGuard guard;
  delete model_;
}

MXNETCPP_PREDICTOR_INLINE const std::vector<std::string>& Predictor::InputNames() const {
  return model_->input_names();
}

MXNETCPP_PREDICTOR_INLINE const std::vector<std::string>& Predictor::OutputNames() const {
  return model_->output_names();
}

MXNETCPP_PREDICTOR_INLINE const std::string& Predictor::Route() const { return model_->route(); }

MXNETCPP_PREDICTOR_INLINE std::vector<NDArray> Predictor::PredictAll(
    const std::map<std::string, NDArray>& inputs) const {
  std::vector<NDArray> outputs;
  PredictAllInto(inputs, &outputs);
  return outputs;
}

MXNETCPP_PREDICTOR_INLINE NDArray Predictor::Predict(const NDArray& input) const {
  NDArray output(NDArrayHandle(nullptr));
  PredictInto(input, &output);
  return output;
}

MXNETCPP_PREDICTOR_INLINE void Predictor::PredictAllInto(
    const std::map<std::string, NDArray>& inputs, std::vector<NDArray>* outputs) const {
  using namespace cpp_internal;
  const size_t count = OutputNames().size();
  if (Target(outputs, "PredictAllInto").empty()) {
    std::vector<NDArray> made(count, NDArray(NDArrayHandle(nullptr)));
    model_->Run(model_->Named(inputs), predictor::Destination(made.data(), count));
    return outputs->swap(made);
  }
  if (outputs->size() != count) {
    Fail("PredictAllInto got " + ToText(outputs->size()) + " arrays for the outputs " +
         Join(OutputNames()) + "; give one for each, or none");
  }
  model_->Run(model_->Named(inputs), predictor::Destination(outputs->data(), count));
}

MXNETCPP_PREDICTOR_INLINE void Predictor::PredictInto(const NDArray& input, NDArray* output) const {
  using namespace cpp_internal;
  model_->Run({predictor::Input(model_->OnlyInput(), input)},
              predictor::Destination(&Target(output, "PredictInto"), 1));
}

MXNETCPP_PREDICTOR_INLINE size_t Predictor::PredictInto(const mx_float* input, const Shape& shape,
                                                        mx_float* output, size_t capacity) const {
  using namespace cpp_internal;
  size_t size = capacity;
  model_->Run({predictor::Input(model_->OnlyInput(), input, shape)},
              predictor::Destination(&Target(output, "PredictInto"), &size));
  return size;
}

}  // namespace inference
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_HPP_
