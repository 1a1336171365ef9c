// After Krizhevsky et al., "ImageNet classification with deep convolutional neural networks"
// (2012).
#include "layers.h"
#include "mnist.h"

using namespace example;

Symbol AlexNet(Symbol x) {
  x = Pool(LRN(Relu(Conv("conv1", x, 96, 11, 4)), 5), 3, 2);
  x = Pool(LRN(Relu(Conv("conv2", x, 256, 5)), 5), 3, 2);
  x = Relu(Conv("conv3", x, 384, 3));
  x = Relu(Conv("conv4", x, 384, 3));
  x = Pool(Relu(Conv("conv5", x, 256, 3)), 3, 2);
  x = Dropout(Relu(Dense("fc6", x, 4096)), 0.5f);
  x = Dropout(Relu(Dense("fc7", x, 4096)), 0.5f);
  return Classifier(x);
}

int main(int argc, char** argv) {
  return TrainOnEnlargedMnist(argc, argv, Program("Trains AlexNet on MNIST."), AlexNet);
}
