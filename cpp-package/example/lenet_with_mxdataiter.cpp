// LeNet on MNIST, which the library's MNISTIter reads and shuffles.
#include "layers.h"
#include "mnist.h"

using namespace example;

int main(int argc, char** argv) {
  const Program program("Trains LeNet on MNIST, read by MXDataIter.");
  return TrainOnMnist(argc, argv, program, Settings(), LeNet, ReadWithMnistIter);
}
