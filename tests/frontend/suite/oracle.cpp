// Repeats the work of oracle.py on the files that it wrote, and compares the results.
#include <mxnet-cpp/checkpoint.h>

#include "common.h"

TEST_SUITE_BEGIN("oracle");

TEST_CASE("optimizers agree at every step") {
  const Arrays arrays = FromPython("optimizers");
  std::ifstream cases("python/optimizers.txt");
  size_t count = 0;
  for (std::string line; std::getline(cases, line); ++count) {
    CAPTURE(line);
    std::istringstream words(line);
    std::string key;
    words >> key;
    const OptimizerPtr optimizer = NewOptimizer(key);
    for (double value; words >> key >> value;) optimizer->SetParam(key, value);
    const NDArray weight = arrays.at("start").Copy(cpu);
    for (mx_uint step = 0; step < arrays.at("grads").GetShape()[0]; ++step) {
      optimizer->Update(0, weight, arrays.at("grads").Slice(step, step + 1));
      CheckClose(weight, arrays.at(line).Slice(step, step + 1));
    }
  }
  CHECK(count == arrays.size() - 2);
}

TEST_CASE("the schedule agrees") {
  const CapturedErrors log;
  FactorScheduler schedule(3, 0.7f, 0.1f);
  schedule.SetLR(0.5f);
  Floats rates;
  for (unsigned update = 0; update < 20; ++update) rates.push_back(schedule.GetLR(update));
  CheckClose(Array(rates), FromPython("schedule").at("rates"));
}

TEST_CASE("metrics agree over two batches of different sizes") {
  const Arrays arrays = FromPython("metrics");
  const auto check = [&](EvalMetric&& metric, const char* truth) {
    const NDArray labels = arrays.at(truth), preds = arrays.at("preds");
    metric.Update(labels.Slice(0, 7), preds.Slice(0, 7));
    metric.Update(labels.Slice(7, 20), preds.Slice(7, 20));
    CAPTURE(metric.GetNameValue().first);
    CheckClose(Array({metric.Get()}), arrays.at(metric.GetNameValue().first));
  };
  check(Accuracy(), "classes");
  check(LogLoss(), "classes");
  check(MAE(), "targets");
  check(MSE(), "targets");
  check(RMSE(), "targets");
  check(PSNR(), "targets");
}

TEST_CASE("deterministic initializers agree") {
  const Arrays arrays = FromPython("initializers");
  const auto check = [&](Initializer&& initializer, const char* name) {
    CAPTURE(name);
    NDArray array = Full(Shape(arrays.at(name).GetShape()), 7);
    initializer(name, &array);
    CheckClose(array, arrays.at(name));
  };
  check(Zero(), "zero_weight");
  check(One(), "one_weight");
  check(Constant(0.3f), "constant_weight");
  check(Bilinear(), "even_weight");
  check(Bilinear(), "odd_weight");
  for (const char* name : {"upsampling_weight", "a_bias", "a_gamma", "a_beta", "a_min", "a_max"}) {
    check(Initializer(), name);
  }
}

// Also saves the model with its outputs, for oracle.py to load.
void CheckNetwork(const std::string& name, const Symbol& net) {
  const Arrays arrays = FromPython(name);
  const ExecutorPtr executor(net.SimpleBind(cpu, arrays));
  executor->Forward(true);
  executor->Backward();
  NDArray::WaitAll();
  CheckClose(executor->outputs[0], arrays.at("output"));
  for (auto& grad : executor->grad_dict()) {
    CAPTURE(grad.first);
    if (grad.first == "data" || grad.first == "label") continue;
    CheckClose(grad.second, arrays.at("grad:" + grad.first));
  }
  for (auto& state : executor->aux_dict()) {
    CheckClose(state.second, arrays.at("aux:" + state.first));
  }
  checkpoint::Save(name, 0, checkpoint::FromExecutor(net, *executor, {"data", "label"}));
  executor->Forward(false);
  NDArray::Save(name + "-outputs", executor->outputs);
}

TEST_CASE("a convolutional network agrees forwards and backwards") {
  Symbol x = Convolution("conv", Symbol("data"), Symbol(), Symbol(), Shape(3, 3), 4, Shape(1, 1),
                         Shape(1, 1), Shape(1, 1));
  x = BatchNorm("bn", x, Symbol(), Symbol(), Symbol(), Symbol(), 0.001, 0.9f, false);
  x = Pooling(Activation("act", x, "tanh"), Shape(2, 2), PoolingPoolType::kMax, false, false,
              PoolingPoolingConvention::kValid, Shape(2, 2));
  x = FullyConnected("fc", x, Symbol(), Symbol(), 3);
  CheckNetwork("convolutional", SoftmaxOutput("out", x, Symbol("label")));
}

TEST_CASE("a recurrent network agrees forwards and backwards") {
  Symbol x = RNN("lstm", Symbol("data"), Symbol(), Symbol(), Symbol(), Symbol("unused"), 5, 2,
                 RNNMode::kLstm);
  x = FullyConnected("fc", SequenceLast(x, Symbol("unused")), Symbol(), Symbol(), 3);
  CheckNetwork("recurrent", SoftmaxOutput("out", x, Symbol("label")));
}

TEST_CASE("Python's models give Python's outputs") {
  for (const std::string name : {"gluon", "gluon_lstm", "checkpoint"}) {
    CAPTURE(name);
    const Arrays arrays = FromPython(name);
    CheckClose(inference::Predictor("python/" + name, 3).Predict(arrays.at("data")),
               arrays.at("output"));
  }
  Arrays args = FromPython("checkpoint-0003.params");
  args["data"] = FromPython("checkpoint").at("data");
  const ExecutorPtr executor(Symbol::Load("python/checkpoint-symbol.json").SimpleBind(cpu, args));
  executor->Forward(false);
  CheckClose(executor->outputs[0], FromPython("checkpoint").at("output"));
}

TEST_SUITE_END();
