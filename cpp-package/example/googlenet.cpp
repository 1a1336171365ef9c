// After Szegedy et al., "Going deeper with convolutions" (2014), without the side classifiers.
#include "layers.h"
#include "mnist.h"

using namespace example;

Symbol Unit(const std::string& name, Symbol x, int filters, int size, int stride = 1) {
  return Relu(Conv(name, x, filters, size, stride));
}

// Four views of the input, side by side. A 1x1 convolution thins it before each costly one.
Symbol Inception(const std::string& name, Symbol x, int ones, int thin3, int threes, int thin5,
                 int fives, int pooled) {
  return Concat({Unit(name + "_1x1", x, ones, 1),
                 Unit(name + "_3x3", Unit(name + "_thin3", x, thin3, 1), threes, 3),
                 Unit(name + "_5x5", Unit(name + "_thin5", x, thin5, 1), fives, 5),
                 Unit(name + "_pooled", Pool(x, 3, 1), pooled, 1)},
                4);
}

Symbol GoogLeNet(Symbol x) {
  x = Pool(Unit("conv1", x, 64, 7, 2), 3, 2);
  x = Pool(Unit("conv3", Unit("conv2", x, 64, 1), 192, 3), 3, 2);
  x = Inception("in3a", x, 64, 96, 128, 16, 32, 32);
  x = Inception("in3b", x, 128, 128, 192, 32, 96, 64);
  x = Pool(x, 3, 2);
  x = Inception("in4a", x, 192, 96, 208, 16, 48, 64);
  x = Inception("in4b", x, 160, 112, 224, 24, 64, 64);
  x = Inception("in4c", x, 128, 128, 256, 24, 64, 64);
  x = Inception("in4d", x, 112, 144, 288, 32, 64, 64);
  x = Inception("in4e", x, 256, 160, 320, 32, 128, 128);
  x = Pool(x, 3, 2);
  x = Inception("in5a", x, 256, 160, 320, 32, 128, 128);
  x = Inception("in5b", x, 384, 192, 384, 48, 128, 128);
  return Classifier(Dropout(GlobalAverage(x), 0.4f));
}

int main(int argc, char** argv) {
  return TrainOnEnlargedMnist(argc, argv, Program("Trains GoogLeNet on MNIST."), GoogLeNet);
}
