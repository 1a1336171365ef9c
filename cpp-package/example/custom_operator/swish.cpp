// A library with one custom operator and its gradient: swish(x) = x * sigmoid(beta * x).
#include <mxnet/lib_api.h>

#include <cmath>
#include <sstream>

#if MX_LIBRARY_VERSION > 7
using namespace mxnet::ext;
#else  // MXNet 1.7.0 has neither that namespace nor this macro.
#define MX_ERROR_MSG std::cerr
#endif

namespace {

using Attributes = std::unordered_map<std::string, std::string>;
using Shapes = std::vector<std::vector<unsigned>>;
using Tensors = std::vector<MXTensor>;

// Parameters arrive as text. Returns NaN for text that is no number.
float Beta(const Attributes& attributes) {
  std::istringstream text(attributes.count("beta") ? attributes.at("beta") : "1");
  float beta;
  return text >> beta && text.eof() ? beta : NAN;
}

float Sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

MXReturnValue ParseAttributes(const Attributes& attributes, int* input_count, int* output_count) {
  *input_count = *output_count = 1;
  if (!std::isnan(Beta(attributes))) return MX_SUCCESS;
  MX_ERROR_MSG << "swish: beta must be a number, not '" << attributes.at("beta") << "'";
  return MX_FAIL;
}

MXReturnValue InferType(const Attributes&, std::vector<int>* inputs, std::vector<int>* outputs) {
  outputs->at(0) = kFloat32;
  if (inputs->at(0) == kFloat32) return MX_SUCCESS;
  MX_ERROR_MSG << "swish takes only float32";
  return MX_FAIL;
}

MXReturnValue InferShape(const Attributes&, Shapes* inputs, Shapes* outputs) {
  outputs->at(0) = inputs->at(0);
  return MX_SUCCESS;
}

MXReturnValue Forward(const Attributes& attributes, Tensors* inputs, Tensors* outputs,
                      const OpResource&) {
  const float beta = Beta(attributes);
  const float* x = inputs->at(0).data<float>();
  float* y = outputs->at(0).data<float>();
  for (int64_t i = 0, size = inputs->at(0).size(); i < size; ++i) {
    y[i] = x[i] * Sigmoid(beta * x[i]);
  }
  return MX_SUCCESS;
}

// The inputs are the outputs' gradients, then Forward's inputs, then Forward's outputs.
MXReturnValue Backward(const Attributes& attributes, Tensors* inputs, Tensors* outputs,
                       const OpResource&) {
  const float beta = Beta(attributes);
  const float* dy = inputs->at(0).data<float>();
  const float* x = inputs->at(1).data<float>();
  float* dx = outputs->at(0).data<float>();
  for (int64_t i = 0, size = inputs->at(1).size(); i < size; ++i) {
    const float gate = Sigmoid(beta * x[i]);
    dx[i] = dy[i] * gate * (1 + beta * x[i] * (1 - gate));
  }
  return MX_SUCCESS;
}

}  // namespace

REGISTER_OP(swish)
    .setParseAttrs(ParseAttributes)
    .setInferType(InferType)
    .setInferShape(InferShape)
    .setForward(Forward, "cpu")
    .setBackward(Backward, "cpu");

// libmxnet calls this with its version, such as 10901, as it loads the library.
MXReturnValue initialize(int) { return MX_SUCCESS; }
