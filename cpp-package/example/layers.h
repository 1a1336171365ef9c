// Building blocks of the examples' networks.
#ifndef MXNET_EXAMPLE_LAYERS_H_
#define MXNET_EXAMPLE_LAYERS_H_

#include <mxnet-cpp/MxNetCpp.h>

namespace example {

using namespace mxnet::cpp;

// An input given as Symbol() becomes a variable named after its node, such as "fc1_weight".
inline Symbol Dense(const std::string& name, Symbol x, int units) {
  return FullyConnected(name, x, Symbol(), Symbol(), units);
}

inline Symbol Relu(Symbol x) { return Activation(x, ActivationActType::kRelu); }

// Padded, so that only the stride shrinks the image.
inline Symbol Conv(const std::string& name, Symbol x, int filters, int size, int stride = 1) {
  return Convolution(name, x, Symbol(), Symbol(), Shape(size, size), filters, Shape(stride, stride),
                     Shape(1, 1), Shape(size / 2, size / 2));
}

inline Symbol ConvBN(const std::string& name, Symbol x, int filters, int size, int stride = 1) {
  return Operator("BatchNorm")
      .SetParam("fix_gamma", false)
      .SetInput("data", Conv(name, x, filters, size, stride))
      .CreateSymbol(name + "_bn");
}

inline Symbol Pool(Symbol x, int size, int stride, PoolingPoolType type = PoolingPoolType::kMax) {
  const int pad = (size - 1) / 2;
  return Pooling(x, Shape(size, size), type, false, false, PoolingPoolingConvention::kValid,
                 Shape(stride, stride), Shape(pad, pad));
}

inline Symbol GlobalAverage(Symbol x) {
  return Pooling(x, Shape(1, 1), PoolingPoolType::kAvg, /*global_pool=*/true);
}

inline Symbol Classifier(Symbol features, int classes = 10) {
  return SoftmaxOutput("softmax", Dense("scores", features, classes), Symbol("label"));
}

inline Symbol Mlp(const std::vector<int>& hidden_units, int classes = 10) {
  Symbol x("data");
  for (size_t i = 0; i < hidden_units.size(); ++i) {
    x = Relu(Dense("fc" + std::to_string(i + 1), x, hidden_units[i]));
  }
  return Classifier(x, classes);
}

// After LeCun et al., "Gradient-based learning applied to document recognition" (1998).
inline Symbol LeNet() {
  Symbol x("data");
  x = Pool(Relu(Conv("conv1", x, 16, 5)), 2, 2);
  x = Pool(Relu(Conv("conv2", x, 32, 5)), 2, 2);
  return Classifier(Relu(Dense("fc1", x, 128)));
}

}  // namespace example

#endif  // MXNET_EXAMPLE_LAYERS_H_
