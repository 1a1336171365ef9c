// What the comparison with Python in oracle.cpp does not cover.
#include "common.h"

// A user's optimizer, registered before anything has called Find.
class Halving : public Optimizer {
 public:
  Halving() : Optimizer(0) {}
  std::string GetType() const override { return "halving"; }
  void Update(int index, NDArray weight, NDArray) override {
    weight *= 0.5f + GetWD_(index) * GetLR_(index);
    CHECK(UpdateCount_(index) == num_update_);
    CHECK(GetParamKeys_().size() == GetParamValues_().size());
    CHECK(op_map()->GetOpHandle("sgd_update") != nullptr);
  }
};

const int halving_registered = MXNETCPP_REGISTER_OPTIMIZER(halving, Halving);

TEST_SUITE_BEGIN("training");

TEST_CASE("the registry holds the user's optimizers beside its own") {
  CHECK(halving_registered == 0);
  const NDArray weight = Array({4});
  NewOptimizer("halving")->Update(0, weight, weight);
  CHECK(First(weight) == 2);
  CHECK(NewOptimizer("ccsgd")->GetType() == "sgd");
  CHECK(OptimizerRegistry::Find("nope") == nullptr);
  CHECK_FAILS(MXNETCPP_REGISTER_OPTIMIZER(halving, Halving), "already registered");
  CHECK_FAILS(MXNETCPP_REGISTER_OPTIMIZER(adam, Halving), "already registered");
}

TEST_CASE("an optimizer serializes as sorted lines") {
  CHECK(NewOptimizer("sgd")->SetParam("momentum", 0.9f)->Serialize() ==
        "lr=0.01\nmomentum=0.9\nopt_type=sgd\nwd=0");
}

TEST_CASE("a parameter that the optimizer lacks throws") {
  for (const char* name : {"adam", "rmsprop", "adagrad", "adadelta"}) {
    CHECK_FAILS(NewOptimizer(name)->SetParam("momentum", 0.9)->Update(0, Array({1}), Array({1})),
                "momentum");
  }
  CHECK_FAILS(NewOptimizer("adagrad")->SetParam("lr", "fast")->Update(0, Array({1}), Array({1})),
              "'fast'");
  CHECK_FAILS(NewOptimizer("sgd")->Update(0, Array({1}), Array({1, 2})), "sgd_update");
}

TEST_CASE("a tiny learning rate is not rounded away") {
  const NDArray weight = Array({0});
  NewOptimizer("sgd")->SetParam("lr", 1.2345678e-9f)->Update(0, weight, Array({1}));
  CHECK(First(weight) == -1.2345678e-9f);
}

TEST_CASE("updates keep the gradient as it was, and the weight's type") {
  for (const char* name : {"sgd", "signum", "rmsprop", "adam", "adagrad", "adadelta"}) {
    CAPTURE(name);
    const NDArray weight = Full(Shape(1), 1, 1), grad = Full(Shape(1), 8, 1);
    const OptimizerPtr optimizer = NewOptimizer(name);
    optimizer->SetParam("rescale_grad", 0.5)->SetParam("clip_gradient", 2)->Update(0, weight, grad);
    CHECK(First(weight) < 1);
    CHECK(First(grad) == 8);
  }
}

TEST_CASE("momentum may be set between updates, and is kept for each index") {
  const NDArray a = Array({0}), b = Array({0}), grad = Array({1});
  const OptimizerPtr sgd = NewOptimizer("sgd");
  sgd->SetParam("lr", 1)->Update(0, a, grad);
  sgd->SetParam("momentum", 0.5)->Update(0, a, grad);
  sgd->Update(0, a, grad);
  sgd->Update(1, b, grad);
  CHECK(First(a) == -3.5);
  CHECK(First(b) == -1);
}

TEST_CASE("a schedule sees the count before the update, and overrides lr") {
  const CapturedErrors log;
  const NDArray weight = Array({0});
  const OptimizerPtr sgd = NewOptimizer("sgd");
  sgd->SetParam("lr", 8)
      ->SetLRScheduler(std::unique_ptr<LRScheduler>(new FactorScheduler(2, 0.5, 3)))
      ->SetParam("lr", 1000);
  Floats rates;
  for (int step = 0; step < 8; ++step) {
    const float before = First(weight);
    sgd->Update(0, weight, Array({1}));
    rates.push_back(before - First(weight));
  }
  CHECK(rates == Floats{8, 8, 8, 4, 4, 3, 3, 3});
  CHECK(log.Has("Update[3]: the learning rate is now 4"));
  CHECK_FAILS(FactorScheduler(0), "positive");
}

TEST_CASE("the base initializer goes by name") {
  const std::map<std::string, float> expected = {
      {"a_bias", 0},        {"a_gamma", 1},      {"a_beta", 0},           {"a_weight", 7},
      {"a_moving_mean", 0}, {"a_moving_var", 1}, {"a_moving_inv_var", 0}, {"a_moving_avg", 0},
      {"a_min", 0},         {"a_max", 1},        {"a_bias_quantize", 0},  {"w0", 7}};
  for (const auto& entry : expected) {
    NDArray array = Array({7});
    Initializer()(entry.first, &array);
    CHECK_MESSAGE(First(array) == entry.second, entry.first);
  }
  NDArray quantized(Shape(2), cpu, true, 5);
  Uniform(0.1f)("a_weight_quantize", &quantized);
  CHECK(Values(quantized)[0] == Values(quantized)[1]);
  CHECK_FAILS(Bilinear()("x", &quantized), "rank 4");
}

TEST_CASE("random initializers fill every array, at their scale") {
  struct Recurrent : Xavier {
    void operator()(const std::string& name, NDArray* array) override {
      Initializer::operator()(name + "_other", array);
    }
    void InitDefault(NDArray* array) override { InitWeight(array); }
  };
  const auto check = [](Initializer&& initializer, const Shape& shape, double mean_square) {
    NDArray array = Full(shape, 0);
    initializer("a_bias", &array);
    const double measured = First(Operator("mean")(array * array).Invoke()[0]);
    CHECK(measured / mean_square == doctest::Approx(1).epsilon(0.03));
  };
  MXRandomSeed(1);
  const Shape filters(100, 50, 2, 5);  // Fan-in 500, fan-out 1000.
  check(Uniform(3), filters, 3);
  check(Uniform(0, 6), filters, 12);
  check(Normal(1, 2), filters, 5);
  check(Xavier(), filters, 3 / 750.0);
  check(Xavier(Xavier::uniform, Xavier::in, 6), filters, 2 / 500.0);
  check(Xavier(Xavier::gaussian, Xavier::out), filters, 3 / 1000.0);
  check(Xavier(), Shape(50000), 3 / 50000.0);
  check(MSRAPrelu(Xavier::in, 1), filters, 1 / 500.0);
  check(Recurrent(), filters, 3 / 750.0);
}

TEST_CASE("metrics start as NaN, and refuse labels that do not fit") {
  std::unique_ptr<EvalMetric> metric(new Accuracy);
  const NDArray preds = Array({0, 1, 1, 0}, Shape(2, 2));
  CHECK(std::isnan(metric->Get()));
  metric->Update(Full(Shape(2), 1, 4), preds);
  CHECK(metric->GetNameValue().first == "accuracy");
  CHECK(metric->Get() == 0.5);
  metric->Reset();
  CHECK(std::isnan(metric->Get()));
  CHECK_FAILS(metric->Update(Array({1, 0, 1}), preds), "(3,)");
  CHECK_FAILS(metric->Update(preds, preds), "rank 1");
  CHECK_FAILS(LogLoss().Update(Array({0, 2}), preds), "label 2");
  CHECK_FAILS(LogLoss().Update(Array({0}), preds), "one label for each row");
  CHECK_FAILS(MSE().Update(Array({0}), preds), "do not match");

  LogLoss loss;
  loss.Update(Array({0, 1}), preds);
  CHECK(loss.Get() == doctest::Approx(-std::log(1e-15)));
  PSNR psnr;
  psnr.Update(preds, preds);
  CHECK(psnr.Get() == 99);
}

TEST_CASE("copies of an iterator share its position") {
  WriteFile("some data.csv", "1,2\n3,4\n5,6\n");
  WriteFile("some labels.csv", "7\n8\n9\n");
  MXDataIter original("CSVIter");
  CHECK_FAILS(original.Next(), "CreateDataIter");
  const CapturedErrors log;
  MXDataIter copy = original.SetParam("data_csv", "some data.csv")
                        .SetParam("label_csv", "some labels.csv")
                        .SetParam("data_shape", Shape(2))
                        .SetParam("batch_size", 2)
                        .SetParam("flat", 1)
                        .SetParam("shufle", 1)
                        .CreateDataIter();
  CHECK(log.Has("'shufle'"));
  CHECK_FALSE(log.Has("flat"));
  CHECK_FAILS(copy.GetData(), "Next()");

  REQUIRE(original.Next());
  const DataBatch batch = copy.GetDataBatch();
  CHECK(Values(batch.data) == Floats{1, 2, 3, 4});
  CHECK(Values(batch.label) == Floats{7, 8});
  CHECK(batch.index == std::vector<int>{0, 1});
  REQUIRE(copy.Next());
  CHECK(original.GetPadNum() == 1);
  CHECK_FALSE(original.Next());
  CHECK_FAILS(copy.GetLabel(), "Next()");
  copy.Reset();
  CHECK(copy.Next());
}

TEST_CASE("an unknown iterator or a missing file throws") {
  CHECK_FAILS(MXDataIter("MnistIter"), "unknown iterator 'MnistIter'");
  CHECK_FAILS(MXDataIter("MNISTIter").SetParam("image", "no such file").CreateDataIter(),
              "no such file");
}

float Pulled(const std::string& key) {
  NDArray out(Shape(1), cpu);
  KVStore::Pull(key, &out);
  return First(out);
}

TEST_CASE("the store") {
  CHECK_FAILS(KVStore::Barrier(), "SetType");
  KVStore::SetType("local");
  CHECK(KVStore::GetType() == "local");
  CHECK(KVStore::GetRole() == "worker");
  CHECK(KVStore::GetRank() == 0);
  CHECK(KVStore::GetNumWorkers() == 1);
  KVStore::Barrier();
  CHECK_FAILS(KVStore::RunServer(), "worker");

  // A push replaces the value with its sum, and an optimizer for servers has no effect here.
  const std::vector<int> keys = {3, 4};
  KVStore::SetOptimizer(NewOptimizer("sgd"));
  KVStore::Init(keys, {Array({1}), Array({2})});
  KVStore::Push(std::vector<int>{3, 3}, {Array({10}), Array({20})});
  std::vector<NDArray> outs = {Array({0}), Array({0})};
  KVStore::Pull(keys, &outs);
  CHECK(First(outs[0]) == 30);
  CHECK(First(outs[1]) == 2);
  CHECK_FAILS(KVStore::Push(keys, {Array({1})}), "2 keys, but 1 arrays");
  CHECK_FAILS(KVStore::Pull(99, &outs[0]), "99");

  KVStore::SetOptimizer(NewOptimizer("halving"), true);
  KVStore::Push(4, Array({0}));
  KVStore::Pull(4, &outs[1]);
  CHECK(First(outs[1]) == 1);

  // A local optimizer keeps separate state for string keys.
  KVStore::SetType("local");
  OptimizerPtr sgd = NewOptimizer("sgd");
  Optimizer* const settings = sgd->SetParam("lr", 1)->SetParam("momentum", 0.5);
  KVStore::SetOptimizer(std::move(sgd), true);
  KVStore::Init("a", Array({0}));
  KVStore::Init("b", Array({0}));
  for (const char* key : {"a", "a", "b"}) KVStore::Push(key, Array({1}));
  CHECK(Pulled("a") == -2.5);
  CHECK(Pulled("b") == -1);
  settings->SetParam("typo", 1);
  CHECK_FAILS(KVStore::Push("a", Array({1})), "typo");
}

ExecutorPtr Watched() {
  return ExecutorPtr(Linear().SimpleBind(
      cpu, {{"data", Full(Shape(1, 4), 1)}, {"w", Full(Shape(1, 4), 2)}, {"b", Array({1})}}));
}

TEST_CASE("a monitor collects matching arrays at its interval") {
  const ExecutorPtr executor = Watched();
  Monitor monitor(2, std::regex("fc_output|w"));
  monitor.install(executor.get());
  executor->Forward(false);  // Before the first tic.
  for (int step = 0; step < 3; ++step) {
    monitor.tic();
    executor->Forward(false);
    const std::vector<Monitor::Stat> stats = monitor.toc();
    REQUIRE(stats.size() == (step == 1 ? 0 : 2));
    if (stats.empty()) continue;
    CHECK(std::get<0>(stats[0]) == step);
    CHECK(std::get<1>(stats[0]) == "fc_output");
    CHECK(First(std::get<2>(stats[0])) == 9);
    CHECK(First(std::get<2>(stats[1])) == 2);
  }
}

TEST_CASE("a monitor and its executor may go in either order") {
  ExecutorPtr executor = Watched();
  {
    const CapturedErrors log;
    Monitor monitor(1);
    monitor.install(executor.get(), true);
    monitor.tic();
    executor->Forward(false);
    monitor.toc_print();
    CHECK(log.Has("Batch: 0 fc_output 9\n"));
    CHECK(log.Has("fc_data"));
  }
  executor->Forward(false);

  Monitor failing(1, std::regex("fc_output"), [](const NDArray& x) { return x.Slice(5, 6); });
  failing.install(executor.get());
  failing.tic();
  executor->Forward(false);
  CHECK_FAILS(failing.toc(), "Slice");
  executor.reset();
  failing.tic();
  CHECK(failing.toc().empty());
}

TEST_SUITE_END();
