// The training loop that the examples share.
#ifndef MXNET_EXAMPLE_TRAINING_H_
#define MXNET_EXAMPLE_TRAINING_H_

#include <mxnet-cpp/io.h>
#include <mxnet-cpp/symbol.h>

#include <map>
#include <memory>
#include <string>

#include "options.h"

namespace example {

using Arrays = std::map<std::string, mx::NDArray>;

struct Settings {
  std::string device = "cpu";
  int epochs = 5;
  int batch_size = 100;
  int max_batches = 0;
  std::string optimizer = "adam";
  float learning_rate = 0.001f;
  int seed = 1;
  std::string save;

  void AddOptions(Program* program);
};

struct Dataset {
  std::shared_ptr<mx::DataIter> train, test;
};

// Serves arrays in memory as batches, leaving out a last one that would not be full.
std::shared_ptr<mx::DataIter> Batches(const mx::NDArray& data, const mx::NDArray& labels,
                                      int batch_size);

// Trains a classifier: a graph from the inputs "data" and "label" to a SoftmaxOutput.
class Trainer {
 public:
  // Checks the settings, so make one before loading data.
  explicit Trainer(const Settings& settings);

  const mx::Context& device() const { return device_; }

  // Returns the trained arguments, without the inputs.
  Arrays Fit(const mx::Symbol& net, const Dataset& dataset) const;

 private:
  Settings settings_;
  mx::Context device_;
};

}  // namespace example

#ifndef MXNET_EXAMPLE_LINKS_SHARED  // See shared/all.cpp.
#include "shared/training.hpp"
#endif

#endif  // MXNET_EXAMPLE_TRAINING_H_
