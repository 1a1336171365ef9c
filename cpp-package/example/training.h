// The training loop that the examples share.
#ifndef MXNET_EXAMPLE_TRAINING_H_
#define MXNET_EXAMPLE_TRAINING_H_

#include <chrono>
#include <fstream>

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

  void AddOptions(Program* program) {
    program->Option("--device", &device, "cpu, gpu or gpu:N");
    program->Option("--epochs", &epochs, "passes over the data");
    program->Option("--batch-size", &batch_size, "samples in a batch");
    program->Option("--max-batches", &max_batches, "cut each pass short; 0 is no limit", 0);
    program->Option("--optimizer", &optimizer, "sgd, signum, rmsprop, adam, adagrad or adadelta");
    program->Option("--lr", &learning_rate, "learning rate", 0);
    program->Option("--seed", &seed, "for the first weights and dropout", 0);
    program->Option("--save", &save, "write PREFIX-symbol.json and PREFIX-0000.params");
  }
};

struct Dataset {
  std::shared_ptr<mx::DataIter> train, test;
};

// Serves arrays in memory as batches, leaving out a last one that would not be full.
class ArrayIter : public mx::DataIter {
 public:
  ArrayIter(const mx::NDArray& data, const mx::NDArray& labels, mx_uint batch_size)
      : data_(data), labels_(labels), batch_size_(batch_size) {}

  void BeforeFirst() override { end_ = 0; }
  bool Next() override { return (end_ += batch_size_) <= data_.GetShape()[0]; }
  mx::NDArray GetData() override { return data_.Slice(end_ - batch_size_, end_); }
  mx::NDArray GetLabel() override { return labels_.Slice(end_ - batch_size_, end_); }
  int GetPadNum() override { return 0; }
  std::vector<int> GetIndex() override { return {}; }

 private:
  mx::NDArray data_, labels_;
  mx_uint batch_size_, end_ = 0;
};

// Random weights. The base class goes by name to give biases 0 and BatchNorm's scales 1.
class FreshWeights : public mx::Initializer {
  void InitWeight(mx::NDArray* array) override {
    if (array->GetShape().size() == 1) {  // The RNN operator packs its matrices into one vector.
      mx::Uniform(0.1f)("", array);
    } else {
      mx::Xavier(mx::Xavier::gaussian, mx::Xavier::in, 2)("", array);
    }
  }
};

// Trains a classifier: a graph from the inputs "data" and "label" to a SoftmaxOutput.
class Trainer {
 public:
  // Checks the settings, so make one before loading data.
  explicit Trainer(const Settings& settings)
      : settings_(settings),
        device_(FindDevice(settings.device)),
        optimizer_(mx::OptimizerRegistry::Find(settings.optimizer)) {
    if (!optimizer_) {
      throw std::runtime_error("unknown --optimizer '" + settings.optimizer + "'. See --help.");
    }
    if (!settings.save.empty()) {
      const std::string probe = settings.save + ".part";
      if (!std::ofstream(probe)) throw std::runtime_error("--save: cannot write " + probe);
      std::remove(probe.c_str());
    }
    MXRandomSeed(settings.seed);
  }

  const mx::Context& device() const { return device_; }

  // Returns the trained arguments, without the inputs.
  Arrays Fit(const mx::Symbol& net, const Dataset& dataset) {
    const mx::DataBatch first = FirstBatch(*dataset.train);
    FirstBatch(*dataset.test);
    data_ = first.data.Copy(device_);
    label_ = first.label.Copy(device_);
    executor_.reset(net.SimpleBind(device_, {{"data", data_}, {"label", label_}}));
    names_ = net.ListArguments();

    Arrays weights = executor_->arg_dict();
    weights.erase("data");
    weights.erase("label");
    FreshWeights initialize;
    for (auto& weight : weights) initialize(weight.first, &weight.second);
    optimizer_->SetParam("lr", settings_.learning_rate)
        ->SetParam("rescale_grad", 1.0 / static_cast<double>(label_.Size()));

    for (int epoch = 1; epoch <= settings_.epochs; ++epoch) {
      const Score train = Pass(*dataset.train, true);
      const Score test = Pass(*dataset.test, false);
      std::printf("epoch %d/%d  loss %.4f  accuracy %.4f  test accuracy %.4f  %.0f samples/s\n",
                  epoch, settings_.epochs, train.loss, train.accuracy, test.accuracy, train.speed);
      std::fflush(stdout);
    }
    if (!settings_.save.empty()) Save(net, weights);
    return weights;
  }

 private:
  struct Score {
    double loss, accuracy, speed;
  };

  static mx::DataBatch FirstBatch(mx::DataIter& batches) {
    batches.Reset();
    if (!batches.Next()) throw std::runtime_error("too few samples; try a smaller --batch-size");
    return batches.GetDataBatch();
  }

  Score Pass(mx::DataIter& batches, bool learn) {
    const auto start = std::chrono::steady_clock::now();
    mx::LogLoss loss;
    mx::Accuracy accuracy;
    double seconds = 0, last_report = 0;
    int count = 0;
    batches.Reset();
    while ((settings_.max_batches == 0 || count < settings_.max_batches) && batches.Next()) {
      batches.GetData().CopyTo(&data_);
      batches.GetLabel().CopyTo(&label_);
      executor_->Forward(learn);
      if (learn) {
        executor_->Backward();
        for (size_t i = 0; i < names_.size(); ++i) {
          if (names_[i] == "data" || names_[i] == "label") continue;
          optimizer_->Update(static_cast<int>(i), executor_->arg_arrays[i],
                             executor_->grad_arrays[i]);
        }
      }
      const mx::NDArray labels = label_.Reshape(mx::Shape(static_cast<mx_uint>(label_.Size())));
      loss.Update(labels, executor_->outputs[0]);
      accuracy.Update(labels, executor_->outputs[0]);

      ++count;
      seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (seconds > last_report + 5) {
        std::fprintf(stderr, "  %s batch %d  loss %.4f\n", learn ? "training" : "testing", count,
                     loss.Get());
        last_report = seconds;
      }
    }
    return {loss.Get(), accuracy.Get(), count / seconds * settings_.batch_size};
  }

  // In the layout of Python's checkpoints.
  void Save(const mx::Symbol& net, const Arrays& weights) const {
    Arrays saved;
    for (const auto& weight : weights) saved["arg:" + weight.first] = weight.second;
    for (const auto& state : executor_->aux_dict()) saved["aux:" + state.first] = state.second;
    net.Save(settings_.save + "-symbol.json");
    mx::NDArray::Save(settings_.save + "-0000.params", saved);
    std::printf("saved %s-symbol.json and its parameters\n", settings_.save.c_str());
  }

  Settings settings_;
  mx::Context device_;
  std::unique_ptr<mx::Optimizer> optimizer_;
  std::unique_ptr<mx::Executor> executor_;
  std::vector<std::string> names_;
  mx::NDArray data_, label_;
};

}  // namespace example

#endif  // MXNET_EXAMPLE_TRAINING_H_
