// Definitions for predictor.h, which includes them unless the program links them precompiled.
// Start reading at predictor/model.h.
#ifndef MXNET_CPP_PREDICTOR_HPP_
#define MXNET_CPP_PREDICTOR_HPP_

#include "mxnet-cpp/predictor.h"

#include "predictor/model.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

inline int DeleteModel(void* erased) {
  Model* const model = static_cast<Model*>(erased);
  if (!model->HasLostItsGpu()) delete model;
  return 0;
}

inline Model& Usable(Model* model) {
  if (model == nullptr) Fail("the Predictor has been moved from");
  return *model;
}

inline Model& Runnable(Model* model) {
  if (!Usable(model).HasLostItsGpu()) return *model;
  Fail(
      "a Predictor on a GPU cannot run in a forked child, where CUDA does not work. Fork before "
      "the first use of a GPU, or start the child with exec");
}

}  // namespace predictor
}  // namespace cpp_internal

namespace cpp {
namespace inference {

MXNETCPP_PREDICTOR_INLINE void EnableLowestLatency() {
  using namespace cpp_internal;
  const TemporaryVariable engine_type("MXNET_ENGINE_TYPE", "NaiveEngine");
  if (predictor::EngineIsInline()) return;
  Fail(
      "EnableLowestLatency: the library's engine has already started. Call it before any array or "
      "predictor is made, or start the program with MXNET_ENGINE_TYPE=NaiveEngine");
}

MXNETCPP_PREDICTOR_INLINE Predictor::Predictor(const std::string& prefix, unsigned epoch,
                                               const Context& context,
                                               const PredictorOptions& options) {
  using namespace cpp_internal::predictor;
  const cpp_internal::Visit visit;
  model_ = new Model(ModelInFiles(prefix, epoch), context, options);
}

MXNETCPP_PREDICTOR_INLINE Predictor::Predictor(const Symbol& symbol,
                                               const std::map<std::string, NDArray>& params,
                                               const Context& context,
                                               const PredictorOptions& options) {
  using namespace cpp_internal::predictor;
  const cpp_internal::Visit visit;
  model_ = new Model(GivenModel(symbol, params), context, options);
}

MXNETCPP_PREDICTOR_INLINE Predictor Predictor::FromMemory(const std::string& json,
                                                          const void* params, size_t size,
                                                          const Context& context,
                                                          const PredictorOptions& options) {
  using namespace cpp_internal::predictor;
  const cpp_internal::Visit visit;
  Predictor loaded;
  loaded.model_ = new Model(ModelInMemory(json, params, size), context, options);
  return loaded;
}

MXNETCPP_PREDICTOR_INLINE Predictor::Predictor(Predictor&& other) noexcept {
  std::swap(model_, other.model_);
}

MXNETCPP_PREDICTOR_INLINE Predictor& Predictor::operator=(Predictor&& other) noexcept {
  Predictor taken(std::move(other));
  std::swap(model_, taken.model_);
  return *this;
}

MXNETCPP_PREDICTOR_INLINE Predictor::~Predictor() {
  cpp_internal::Release(cpp_internal::predictor::DeleteModel, model_);
}

MXNETCPP_PREDICTOR_INLINE const std::vector<std::string>& Predictor::InputNames() const {
  return Usable(model_).input_names();
}

MXNETCPP_PREDICTOR_INLINE const std::vector<std::string>& Predictor::OutputNames() const {
  return Usable(model_).output_names();
}

MXNETCPP_PREDICTOR_INLINE std::vector<ArrayInfo> Predictor::Inputs() const {
  const cpp_internal::Visit visit;
  return Usable(model_).DescribeInputs();
}

MXNETCPP_PREDICTOR_INLINE std::vector<ArrayInfo> Predictor::Outputs() const {
  const cpp_internal::Visit visit;
  return Usable(model_).DescribeOutputs();
}

MXNETCPP_PREDICTOR_INLINE const std::string& Predictor::Route() const {
  return Usable(model_).route();
}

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
  const Visit visit;
  predictor::Model& model = Runnable(model_);
  const Names& names = model.output_names();
  Arrays arrays = Target(outputs, "PredictAllInto");
  if (arrays.empty()) arrays.assign(names.size(), NDArray(NDArrayHandle(nullptr)));
  if (arrays.size() != names.size()) {
    Fail("PredictAllInto got " + ToText(arrays.size()) + " arrays for the outputs " + Join(names) +
         "; give one for each, or none");
  }
  model.Run(model.Named(inputs), {names, arrays.data(), arrays.size(), model.context()});
  *outputs = arrays;
}

MXNETCPP_PREDICTOR_INLINE void Predictor::PredictInto(const NDArray& input, NDArray* output) const {
  using namespace cpp_internal;
  const Visit visit;
  predictor::Model& model = Runnable(model_);
  model.Run({predictor::Input(model.OnlyInput(), input)},
            {model.output_names(), &Target(output, "PredictInto"), 1, model.context()});
}

MXNETCPP_PREDICTOR_INLINE size_t Predictor::PredictInto(const mx_float* input, const Shape& shape,
                                                        mx_float* output, size_t capacity) const {
  using namespace cpp_internal;
  const Visit visit;
  predictor::Model& model = Runnable(model_);
  size_t size = capacity;
  model.Run({predictor::Input(model.OnlyInput(), input, shape)},
            {model.output_names(), &Target(output, "PredictInto"), &size});
  return size;
}

}  // namespace inference
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_HPP_
