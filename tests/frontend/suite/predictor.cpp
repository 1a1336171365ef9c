#include "common.h"

using inference::Predictor;
using inference::PredictorOptions;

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
  PredictorOptions options;
  options.concurrency = 3;
  options.max_plans = 2;
  const Predictor predictor(SmallClassifier(), RandomParams(SmallClassifier()), cpu, options);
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

TEST_CASE("a wrong input is named, with what was expected") {
  const Predictor images(SmallClassifier(), RandomParams(SmallClassifier()));
  for (const Shape& shape :
       {Shape(1, 4, 6, 6), Shape(1, 3, 9, 7), Shape(1, 1, 2, 2), Shape(1, 6, 6, 3), Shape(3, 6, 6),
        Shape(1, 1, 3, 6, 6), Shape(1, 108)}) {
    std::ostringstream message;
    message << "Shape mismatch: the input 'data' has shape " << shape
            << ", but the model expects a shape such as (1,3,6,6)";
    CHECK_THROWS_WITH(images.Predict(Full(shape, 0)), message.str().c_str());
  }
  CHECK_FAILS(images.Predict(Full(Shape(1, 3, 6, 6), 0, 1)),
              "'data' holds float64, but the model expects float32");

  const Arrays weights = {{"w", Full(Shape(1, 784), 1)}, {"b", Array({1})}};
  const Predictor rows(Linear(), weights);
  CHECK_FAILS(rows.Predict(Full(Shape(5, 100), 1)), "such as (5,784)");
  CHECK_FAILS(rows.Predict(Full(Shape(784), 1)), "such as (1,784)");

  const Predictor product(dot(Symbol("data"), Symbol("w")), {{"w", Full(Shape(7, 2), 1)}});
  CHECK_FAILS(product.Predict(Full(Shape(5, 3), 1)), "such as (5,7)");

  const Predictor pair(Symbol::Group({Symbol("a") * 2, Linear()}), weights);
  CHECK_FAILS(pair.PredictAll({{"a", Array({1})}, {"data", Full(Shape(2, 9), 1)}}),
              "'data' has shape (2,9), but the model expects a shape such as (2,784)");
}

TEST_CASE("an error in computing is thrown once, and spoils no later call") {
  const Symbol picked =
      Operator("take").SetParam("mode", "raise")(Symbol("w"), Symbol("data")).CreateSymbol("take");
  const Predictor predictor(picked, {{"w", Array({5, 6})}});
  CHECK(First(predictor.Predict(Array({1}))) == 6);
  CHECK_FAILS(predictor.Predict(Array({2})), "'data' is float32 of shape (1,)");
  CHECK(First(predictor.Predict(Array({0}))) == 5);
  NDArray::WaitAll();
}

TEST_CASE("outputs are the caller's, and the weights are the predictor's") {
  Arrays params = {{"w", Full(Shape(1, 2), 1)}, {"b", Array({1})}};
  const Predictor predictor(Linear(), params);
  params["w"] = 100;
  const NDArray first = predictor.Predict(Full(Shape(1, 2), 1));
  const NDArray second = predictor.Predict(Full(Shape(1, 2), 2));
  CHECK(First(first) == 3);
  CHECK(First(second) == 5);
  CHECK(First(first + Full(Shape(1, 1), 1)) == 4);
  CHECK(first.GetContext().GetDeviceId() == 0);
}

TEST_CASE("outputs go into the caller's arrays and buffers") {
  const Predictor predictor(Linear(), {{"w", Full(Shape(1, 2), 1)}, {"b", Array({1})}});
  const NDArray whole = Full(Shape(3, 1), 0);
  NDArray rows = whole.Slice(1, 3);
  predictor.PredictInto(Array({1, 2, 3, 4}, Shape(2, 2)), &rows);
  CHECK(Values(whole) == Floats{0, 4, 8});
  CHECK_FAILS(predictor.PredictInto(Full(Shape(1, 2), 1), &rows),
              "'fc_output' is float32 of shape");

  std::vector<NDArray> outputs;
  predictor.PredictAllInto({{"data", Full(Shape(1, 2), 1)}}, &outputs);
  const NDArray alias = outputs.at(0);
  predictor.PredictAllInto({{"data", Full(Shape(1, 2), 2)}}, &outputs);
  CHECK(First(alias) == 5);
  outputs.push_back(alias);
  CHECK_FAILS(predictor.PredictAllInto({{"data", Full(Shape(1, 2), 2)}}, &outputs), "got 2 arrays");

  const float input[] = {1, 2, 3, 4};
  Floats buffer = {-1, -1, -1};
  CHECK_FAILS(predictor.PredictInto(input, Shape(2, 2), buffer.data(), 1), "holds 1 elements");
  CHECK_FAILS(predictor.PredictInto(nullptr, Shape(2, 2), buffer.data(), 3), "null pointer");
  CHECK(buffer == Floats{-1, -1, -1});
  CHECK(predictor.PredictInto(input, Shape(2, 2), buffer.data(), 3) == 2);
  CHECK(buffer == Floats{4, 8, -1});
}

TEST_CASE("operators without a gradient run on either route") {
  const Symbol data("data");
  const NDArray scores = Array({0.1f, 0.9f, 0.8f, 0.2f}, Shape(2, 2));
  const Symbol noise = Operator("Dropout").SetParam("mode", "always")(data).CreateSymbol("noise");
  const Symbol counts =
      Operator("_histogram").SetParam("bin_cnt", 2).SetParam("range", "(0,1)")(data).CreateSymbol();
  for (const bool general : {false, true}) {
    const Predictor predictor(Symbol::Group({argmax_channel(data), counts, general ? noise : data}),
                              {});
    CHECK(predictor.Route() ==
          (general ? "general, because 'noise' draws random numbers" : "planned"));
    const std::vector<NDArray> outputs = predictor.PredictAll({{"data", scores}});
    CHECK(Values(outputs[0]) == Floats{1, 0});
    CHECK(Values(outputs[1]) == Floats{2, 2});
  }
}

TEST_CASE("a model that draws random numbers follows the seed") {
  const Predictor predictor(Operator("_random_uniform_like")(Symbol("data")).CreateSymbol(), {});
  const auto draw = [&](int seed) {
    MXRandomSeed(seed);
    return Values(predictor.Predict(Full(Shape(8), 0)));
  };
  CHECK(draw(1) == draw(1));
  CHECK(draw(1) != draw(2));
}

TEST_CASE("two variables of one name are one input") {
  const Predictor predictor(Symbol("data") * Symbol("data"), {});
  CHECK(First(predictor.Predict(Array({3}))) == 9);
}

TEST_CASE("options choose the route, and bad ones are named") {
  const Symbol net = SmallClassifier();
  const Arrays params = RandomParams(net);
  PredictorOptions options;
  CHECK(Predictor(net, params, cpu, options).Route() == "planned and fused");
  options.fuse = false;
  CHECK(Predictor(net, params, cpu, options).Route() == "planned");
  options.threads = -2;
  CHECK_FAILS(Predictor(net, params, cpu, options), "threads is -2; it must be from 0");
  options.threads = options.max_plans = 0;
  CHECK_FAILS(Predictor(net, params, cpu, options), "max_plans is 0");
}

TEST_SUITE_END();
