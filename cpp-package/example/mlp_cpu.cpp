// A multilayer perceptron on MNIST.
#include "layers.h"
#include "mnist.h"

using namespace example;

int main(int argc, char** argv) {
  const Program program("Trains a multilayer perceptron on MNIST.");
  return TrainOnMnist(argc, argv, program, Settings(), [] { return Mlp({128, 64}); });
}
