// Definitions for training.h.
#include <mxnet-cpp/checkpoint.h>
#include <mxnet-cpp/initializer.h>
#include <mxnet-cpp/metric.h>
#include <mxnet-cpp/ndarray_iter.h>
#include <mxnet-cpp/optimizer.h>

#include <chrono>
#include <cstdio>
#include <fstream>

#include "../training.h"

namespace example {

void Settings::AddOptions(Program* program) {
  program->Option("--device", &device, "cpu, gpu or gpu:N");
  program->Option("--epochs", &epochs, "passes over the data");
  program->Option("--batch-size", &batch_size, "samples in a batch");
  program->Option("--max-batches", &max_batches, "cut each pass short; 0 is no limit", 0);
  program->Option("--optimizer", &optimizer, "sgd, signum, rmsprop, adam, adagrad or adadelta");
  program->Option("--lr", &learning_rate, "learning rate", 0);
  program->Option("--seed", &seed, "for the first weights and dropout", 0);
  program->Option("--save", &save, "write PREFIX-symbol.json and PREFIX-0000.params");
}

std::shared_ptr<mx::DataIter> Batches(const mx::NDArray& data, const mx::NDArray& labels,
                                      int batch_size) {
  if (data.GetShape()[0] < static_cast<mx_uint>(batch_size)) {
    throw std::runtime_error("too few samples; try a smaller --batch-size");
  }
  return std::make_shared<mx::io::NDArrayIter>(data, labels, batch_size,
                                               mx::io::LastBatch::kDiscard);
}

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

// One network's training, from its first weights to its last.
class TrainingLoop {
 public:
  TrainingLoop(const Settings& settings, const mx::Context& device)
      : settings_(settings),
        device_(device),
        optimizer_(mx::OptimizerRegistry::Find(settings.optimizer)) {}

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
    if (!settings_.save.empty()) {
      mx::checkpoint::Save(settings_.save, 0, {net, weights, executor_->aux_dict()});
      std::printf("saved %s-symbol.json and its parameters\n", settings_.save.c_str());
    }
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

  Settings settings_;
  mx::Context device_;
  std::unique_ptr<mx::Optimizer> optimizer_;
  std::unique_ptr<mx::Executor> executor_;
  std::vector<std::string> names_;
  mx::NDArray data_, label_;
};

Trainer::Trainer(const Settings& settings)
    : settings_(settings), device_(FindDevice(settings.device)) {
  if (!std::unique_ptr<mx::Optimizer>(mx::OptimizerRegistry::Find(settings.optimizer))) {
    throw std::runtime_error("unknown --optimizer '" + settings.optimizer + "'. See --help.");
  }
  if (!settings.save.empty()) {
    const std::string probe = settings.save + ".part";
    if (!std::ofstream(probe)) throw std::runtime_error("--save: cannot write " + probe);
    std::remove(probe.c_str());
  }
  MXRandomSeed(settings.seed);
}

Arrays Trainer::Fit(const mx::Symbol& net, const Dataset& dataset) const {
  return TrainingLoop(settings_, device_).Fit(net, dataset);
}

}  // namespace example
