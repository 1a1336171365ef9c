// LeNet on MNIST, which the program reads into arrays itself.
#include "layers.h"
#include "mnist.h"

using namespace example;

int main(int argc, char** argv) {
  const Program program("Trains LeNet on MNIST, held in arrays.");
  return TrainOnMnist(argc, argv, program, Settings(), LeNet, ReadIntoArrays);
}
