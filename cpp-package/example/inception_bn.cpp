// After Ioffe and Szegedy, "Batch normalization" (2015).
#include "layers.h"
#include "mnist.h"

using namespace example;

Symbol Unit(const std::string& name, Symbol x, int filters, int size, int stride = 1) {
  return Relu(ConvBN(name, x, filters, size, stride));
}

// A 1x1 convolution that thins the input, then `depth` 3x3 ones, of which the last has the stride.
Symbol Tower(const std::string& name, Symbol x, int thin, int filters, int depth, int stride) {
  x = Unit(name + "_thin", x, thin, 1);
  for (int i = 1; i <= depth; ++i) {
    x = Unit(name + '_' + std::to_string(i), x, filters, 3, i == depth ? stride : 1);
  }
  return x;
}

Symbol Mix(const std::string& name, Symbol x, int ones, int thin1, int filters1, int thin2,
           int filters2, int pooled, PoolingPoolType pooling = PoolingPoolType::kAvg) {
  return Concat({Unit(name + "_1x1", x, ones, 1), Tower(name + "_short", x, thin1, filters1, 1, 1),
                 Tower(name + "_long", x, thin2, filters2, 2, 1),
                 Unit(name + "_pooled", Pool(x, 3, 1, pooling), pooled, 1)},
                4);
}

// Halves the image.
Symbol Shrink(const std::string& name, Symbol x, int thin1, int filters1, int thin2, int filters2) {
  return Concat({Tower(name + "_short", x, thin1, filters1, 1, 2),
                 Tower(name + "_long", x, thin2, filters2, 2, 2), Pool(x, 3, 2)},
                3);
}

Symbol InceptionBN(Symbol x) {
  x = Pool(Unit("conv1", x, 64, 7, 2), 3, 2);
  x = Pool(Tower("conv2", x, 64, 192, 1, 1), 3, 2);
  x = Mix("in3a", x, 64, 64, 64, 64, 96, 32);
  x = Mix("in3b", x, 64, 64, 96, 64, 96, 64);
  x = Shrink("in3c", x, 128, 160, 64, 96);
  x = Mix("in4a", x, 224, 64, 96, 96, 128, 128);
  x = Mix("in4b", x, 192, 96, 128, 96, 128, 128);
  x = Mix("in4c", x, 160, 128, 160, 128, 160, 128);
  x = Mix("in4d", x, 96, 128, 192, 160, 192, 128);
  x = Shrink("in4e", x, 128, 192, 192, 256);
  x = Mix("in5a", x, 352, 192, 320, 160, 224, 128);
  x = Mix("in5b", x, 352, 192, 320, 192, 224, 128, PoolingPoolType::kMax);
  return Classifier(GlobalAverage(x));
}

int main(int argc, char** argv) {
  return TrainOnEnlargedMnist(argc, argv, Program("Trains Inception-BN on MNIST."), InceptionBN);
}
