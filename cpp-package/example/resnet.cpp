// After He et al., "Deep residual learning for image recognition" (2015): the design for small
// images, with 6n + 2 layers.
#include "layers.h"
#include "mnist.h"

using namespace example;

// Learns a correction to its input. Where the image shrinks, the shortcut has to follow.
Symbol Block(const std::string& name, Symbol x, int filters, int stride) {
  const Symbol inner = Relu(ConvBN(name + "_a", x, filters, 3, stride));
  const Symbol shortcut = stride == 1 ? x : ConvBN(name + "_shortcut", x, filters, 1, stride);
  return Relu(shortcut + ConvBN(name + "_b", inner, filters, 3));
}

Symbol ResNet(int blocks) {
  Symbol x = Relu(ConvBN("stem", Symbol("data"), 16, 3));
  for (int stage = 0; stage < 3; ++stage) {
    for (int block = 0; block < blocks; ++block) {
      const std::string name = "stage" + std::to_string(stage) + "_block" + std::to_string(block);
      x = Block(name, x, 16 << stage, stage > 0 && block == 0 ? 2 : 1);
    }
  }
  return Classifier(GlobalAverage(x));
}

int main(int argc, char** argv) {
  Program program("Trains a residual network on MNIST.");
  int blocks = 3;
  program.Option("--blocks", &blocks, "residual blocks in each of the three stages");
  return TrainOnMnist(argc, argv, program, Settings(), [&] { return ResNet(blocks); });
}
