// A multilayer perceptron on MNIST, on a GPU. Only the device differs from mlp_cpu: the training
// loop copies each batch to it.
#include "layers.h"
#include "mnist.h"

using namespace example;

int main(int argc, char** argv) {
  const Program program("Trains a multilayer perceptron on MNIST, on a GPU.");
  Settings settings;
  settings.device = "gpu";
  return TrainOnMnist(argc, argv, program, settings, [] { return Mlp({128, 64}); });
}
