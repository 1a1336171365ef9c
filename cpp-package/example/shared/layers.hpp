// Definitions for layers.h.
#include "../layers.h"

namespace example {

// An input given as Symbol() becomes a variable named after its node, such as "fc1_weight".
Symbol Dense(const std::string& name, Symbol x, int units) {
  return FullyConnected(name, x, Symbol(), Symbol(), units);
}

Symbol Relu(Symbol x) { return Activation(x, ActivationActType::kRelu); }

Symbol Conv(const std::string& name, Symbol x, int filters, int size, int stride) {
  return Convolution(name, x, Symbol(), Symbol(), Shape(size, size), filters, Shape(stride, stride),
                     Shape(1, 1), Shape(size / 2, size / 2));
}

Symbol ConvBN(const std::string& name, Symbol x, int filters, int size, int stride) {
  return Operator("BatchNorm")
      .SetParam("fix_gamma", false)
      .SetInput("data", Conv(name, x, filters, size, stride))
      .CreateSymbol(name + "_bn");
}

Symbol Pool(Symbol x, int size, int stride, PoolingPoolType type) {
  const int pad = (size - 1) / 2;
  return Pooling(x, Shape(size, size), type, false, false, PoolingPoolingConvention::kValid,
                 Shape(stride, stride), Shape(pad, pad));
}

Symbol GlobalAverage(Symbol x) {
  return Pooling(x, Shape(1, 1), PoolingPoolType::kAvg, /*global_pool=*/true);
}

Symbol Classifier(Symbol features, int classes) {
  return SoftmaxOutput("softmax", Dense("scores", features, classes), Symbol("label"));
}

Symbol Mlp(const std::vector<int>& hidden_units, int classes) {
  Symbol x("data");
  for (size_t i = 0; i < hidden_units.size(); ++i) {
    x = Relu(Dense("fc" + std::to_string(i + 1), x, hidden_units[i]));
  }
  return Classifier(x, classes);
}

// After LeCun et al., "Gradient-based learning applied to document recognition" (1998).
Symbol LeNet() {
  Symbol x("data");
  x = Pool(Relu(Conv("conv1", x, 16, 5)), 2, 2);
  x = Pool(Relu(Conv("conv2", x, 32, 5)), 2, 2);
  return Classifier(Relu(Dense("fc1", x, 128)));
}

}  // namespace example
