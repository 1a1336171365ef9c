// A multilayer perceptron on MNIST in CSV files.
#include "csv.h"
#include "layers.h"

using namespace example;

int main(int argc, char** argv) {
  Program program("Trains a multilayer perceptron on MNIST in CSV files.");
  std::string folder = "data", label_column = "auto";
  program.Option("--data", &folder, "folder with mnist_train.csv and mnist_test.csv");
  program.Option("--label-column", &label_column, "first, last or auto");
  Settings settings;
  settings.AddOptions(&program);
  return program.Run(argc, argv, [&] {
    const Trainer trainer(settings);
    const auto read = [&](const char* name) {
      return ReadCsv(folder + name, label_column, settings.batch_size);
    };
    trainer.Fit(Mlp({128, 64}), {read("/mnist_train.csv"), read("/mnist_test.csv")});
  });
}
