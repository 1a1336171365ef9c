// What the passes need to know of each operator. One that is not listed is left alone.
#ifndef MXNET_CPP_PREDICTOR_OPERATORS_H_
#define MXNET_CPP_PREDICTOR_OPERATORS_H_

#include <initializer_list>
#include <map>
#include <string>

#include "mxnet-cpp/internal/library.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// The operators that some pass treats by name.
enum class Kind {
  kOther,
  kVariable,
  kAdd,
  kBatchNorm,
  kCast,
  kConcat,
  kConvolution,
  kCustom,
  kDeconvolution,
  kDense,
  kFusedConvolution,
  kFusedDense,
  kMulticast,
  kPooling,
  kQuantize,
  kRecurrent,
  kSoftmax
};

enum Trait : unsigned {
  kPure = 1 << 0,         // Its outputs depend on its inputs alone.
  kIdentity = 1 << 1,     // In inference, its first output is its input.
  kPointwise = 1 << 2,    // Each pixel of its output depends on that pixel of its data.
  kKeepsType = 1 << 3,    // Its first output has the type of its first input.
  kRearranges = 1 << 4,   // Its output has other axes than its input.
  kRandom = 1 << 5,       // It draws random numbers.
  kDataShaped = 1 << 6,   // The shape of its output depends on the values of its input.
  kQuantized = 1 << 7,    // Its outputs after the first are ranges, which calibration has fixed.
  kKeepsSamples = 1 << 8  // It cannot mix the samples of a batch unless the shapes show it.
};

struct Operator {
  Kind kind;
  unsigned traits;
};

inline std::map<std::string, Operator> ListOperators() {
  std::map<std::string, Operator> table;
  const auto give = [&](unsigned traits, std::initializer_list<const char*> names) {
    for (const char* name : names) table[name].traits |= traits;
  };
  const auto name_as = [&](Kind kind, std::initializer_list<const char*> names) {
    for (const char* name : names) table[name].kind = kind;
  };
  name_as(Kind::kVariable, {"null"});
  name_as(Kind::kAdd, {"elemwise_add", "_npi_add"});
  name_as(Kind::kBatchNorm, {"BatchNorm"});
  name_as(Kind::kCast, {"Cast", "amp_cast"});
  name_as(Kind::kConcat, {"Concat"});
  name_as(Kind::kConvolution, {"Convolution"});
  name_as(Kind::kCustom, {"Custom"});
  name_as(Kind::kDeconvolution, {"Deconvolution"});
  name_as(Kind::kDense, {"FullyConnected"});
  name_as(Kind::kFusedConvolution, {"_sg_mkldnn_conv"});
  name_as(Kind::kFusedDense, {"_sg_mkldnn_fully_connected"});
  name_as(Kind::kMulticast, {"amp_multicast"});
  name_as(Kind::kPooling, {"Pooling"});
  name_as(Kind::kQuantize, {"_contrib_quantize", "_contrib_quantize_v2"});
  name_as(Kind::kRecurrent, {"RNN"});
  name_as(Kind::kSoftmax, {"softmax", "log_softmax"});

  give(kPure, {"_rnn_param_concat", "squeeze", "slice", "norm", "L2Normalization"});
  give(kPure | kKeepsSamples,
       {"Cast",           "amp_cast",      "amp_multicast", "Concat",       "_npi_concatenate",
        "slice_axis",     "sum",           "mean",          "sqrt",         "square",
        "elemwise_add",   "elemwise_sub",  "elemwise_mul",  "elemwise_div", "broadcast_add",
        "broadcast_sub",  "broadcast_mul", "broadcast_div", "_plus_scalar", "_minus_scalar",
        "_rminus_scalar", "_mul_scalar",   "_div_scalar"});
  give(kPure | kKeepsSamples | kRearranges,
       {"Reshape", "Flatten", "expand_dims", "transpose", "SwapAxis", "_np_reshape", "_npx_reshape",
        "_np_transpose"});
  give(kKeepsSamples | kKeepsType | kIdentity, {"Dropout", "_copy", "_np_copy"});
  give(kPure, {"_copy"});
  give(kKeepsSamples | kKeepsType | kPointwise,
       {"Activation", "BatchNorm", "clip", "elemwise_add", "relu"});
  give(kKeepsSamples | kKeepsType, {"Concat", "Convolution", "Deconvolution", "Flatten",
                                    "FullyConnected", "LeakyReLU", "LRN", "Pooling"});
  give(kRearranges, {"FullyConnected"});
  give(kKeepsSamples, {"abs",
                       "add_n",
                       "argmax",
                       "BlockGrad",
                       "exp",
                       "hard_sigmoid",
                       "InstanceNorm",
                       "log",
                       "log_softmax",
                       "Pad",
                       "sigmoid",
                       "SliceChannel",
                       "softmax",
                       "SoftmaxOutput",
                       "tanh",
                       "UpSampling",
                       "_contrib_AdaptiveAvgPooling2D",
                       "_contrib_BilinearResize2D",
                       "_contrib_dequantize",
                       "_npi_add",
                       "_npi_multiply",
                       "_npx_relu",
                       "_npx_sigmoid"});
  give(kKeepsSamples | kQuantized,
       {"_contrib_quantize_v2", "_contrib_quantized_act", "_contrib_quantized_concat",
        "_contrib_quantized_elemwise_add", "_contrib_quantized_flatten",
        "_contrib_quantized_pooling", "_sg_mkldnn_conv", "_sg_mkldnn_fully_connected"});
  give(kDataShaped, {"_contrib_boolean_mask", "_npi_unique", "_npx_nonzero"});
  give(kRandom, {"_npi_bernoulli", "_npi_choice", "_npi_exponential", "_npi_gamma",
                 "_npi_multinomial", "_npi_normal", "_npi_normal_n", "_npi_pareto", "_npi_powerd",
                 "_npi_uniform", "_npi_uniform_n", "_npi_weibull"});
  return table;
}

inline Operator FindOperator(const std::string& name) {
  // Never destroyed, so that a model can be loaded while another thread exits.
  static const auto* const table = new std::map<std::string, Operator>(ListOperators());
  const auto listed = table->find(name);
  if (listed != table->end()) return listed->second;
  for (const char* part : {"random", "sample_", "shuffle"}) {
    if (name.find(part) != name.npos) return {Kind::kOther, kRandom};
  }
  return {Kind::kOther, 0};
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_OPERATORS_H_
