#include "common.h"

using inference::Predictor;

TEST_SUITE_BEGIN("predictor");

Symbol SmallClassifier() {
  Symbol x = Convolution("conv", Symbol("data"), Symbol(), Symbol(), Shape(3, 3), 8);
  x = relu(Operator("BatchNorm")(x).CreateSymbol("bn"));
  return SoftmaxOutput("softmax", FullyConnected("fc", x, Symbol(), Symbol(), 5), Symbol());
}

Arrays RandomParams(const Symbol& net) {
  const ExecutorPtr executor(net.SimpleBind(cpu, {{"data", Full(Shape(1, 3, 6, 6), 0)}}));
  Arrays params = executor->aux_dict();
  for (auto& arg : executor->arg_dict()) params["arg:" + arg.first] = arg.second * 0.1f;
  params.erase("arg:data");
  params.erase("arg:softmax_label");
  return params;
}

TEST_CASE("eight threads get the serial results, at changing batch sizes") {
  const Predictor predictor(SmallClassifier(), RandomParams(SmallClassifier()));
  CHECK(predictor.InputNames() == Names{"data"});
  CHECK(predictor.OutputNames() == Names{"softmax_output"});
  std::vector<NDArray> inputs;
  std::vector<Floats> serial;
  for (index_t i = 0; i < 12; ++i) {
    inputs.push_back(NDArray(Shape(1 + i % 3, 3, 6, 6), cpu));
    NDArray::SampleGaussian(0, 1, &inputs.back());
    serial.push_back(Values(predictor.Predict(inputs.back())));
  }
  REQUIRE(serial[0] != serial[3]);

  std::vector<std::future<int>> threads;
  for (size_t thread = 0; thread < 8; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      int differences = 0;
      for (size_t call = 0; call < 50; ++call) {
        const size_t i = (thread + call) % inputs.size();
        Floats scores;
        predictor.Predict(inputs[i]).SyncCopyToCPU(&scores);
        differences += scores != serial[i];
      }
      return differences;
    }));
  }
  for (std::future<int>& thread : threads) CHECK(thread.get() == 0);
}

TEST_CASE("several inputs and outputs go by name") {
  const Symbol a("a"), b("b");
  const Predictor predictor(Symbol::Group({a - b, a * Symbol("k")}), {{"k", Array({10})}});
  const std::vector<NDArray> outputs =
      predictor.PredictAll({{"b", Array({1})}, {"a", Array({3}).Copy(Context::cpu(1))}});
  CHECK(First(outputs.at(0)) == 2);
  CHECK(First(outputs.at(1)) == 30);
  CHECK_FAILS(predictor.Predict(Array({1})), "a, b");
  CHECK_FAILS(predictor.PredictAll({{"a", Array({1})}}), "'b'");
  CHECK_FAILS(predictor.PredictAll({{"k", Array({1})}}), "no input 'k'");
}

TEST_CASE("a bad model or input throws, and the predictor goes on working") {
  const Symbol net = SmallClassifier();
  Arrays params = RandomParams(net);
  CHECK_FAILS(Predictor("no model"), "no model-symbol.json");
  net.Save("my model-symbol.json");
  CHECK_FAILS(Predictor("my model", 12), "my model-0012.params");
  NDArray::Save("my model-0012.params", params);
  WriteFile("my model-0000.params", ReadFile("my model-0012.params").substr(0, 500));
  CHECK_FAILS(Predictor("my model"), "my model-0000.params");

  const Predictor predictor("my model", 12);
  CHECK_FAILS(predictor.Predict(Full(Shape(1, 4, 6, 6), 0)), "Shape");
  CHECK_FAILS(predictor.Predict(NDArray()), "empty");
  CHECK(predictor.Predict(Full(Shape(2, 3, 6, 6), 0)).GetShape() == Extents{2, 5});

  const Predictor unlabelled(Linear(), {{"w", Full(Shape(1, 2), 1)}, {"b", Array({1})}});
  CHECK_FAILS(unlabelled.Predict(Full(Shape(1, 3), 1)), "Shape");
  CHECK(First(unlabelled.Predict(Full(Shape(1, 2), 1))) == 3);

  params.erase("bn_moving_var");
  CHECK_FAILS(Predictor(net, params), "bn_moving_var");
}

TEST_SUITE_END();
