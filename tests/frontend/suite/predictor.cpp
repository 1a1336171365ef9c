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

TEST_CASE("a wrong input is named, with the weight that it does not fit") {
  const Predictor images(SmallClassifier(), RandomParams(SmallClassifier()));
  CHECK_THROWS_WITH(images.Predict(Full(Shape(1, 4, 6, 6), 0)),
                    "Shape mismatch: the input 'data' has shape (1,4,6,6). For that, 'conv_weight' "
                    "would need shape (8,4,3,3), but it has (8,3,3,3)");
  CHECK_FAILS(images.Predict(Full(Shape(1, 3, 9, 7), 0)), "'fc_weight' would need shape (5,280)");
  for (const Shape& shape : {Shape(1, 1, 2, 2), Shape(3, 6, 6), Shape(1, 108)}) {
    CHECK_FAILS(images.Predict(Full(shape, 0)), "Shape mismatch: the input 'data' has shape (");
  }
  CHECK_FAILS(images.Predict(Full(Shape(1, 3, 6, 6), 0, 1)),
              "'data' holds float64, but the model expects float32");

  const Predictor pair(Symbol::Group({Symbol("a") * 2, Linear()}),
                       {{"w", Full(Shape(1, 784), 1)}, {"b", Array({1})}});
  CHECK_FAILS(pair.PredictAll({{"a", Array({1})}, {"data", Full(Shape(2, 9), 1)}}),
              "'data' has shape (2,9). For that, 'w' would need shape (1,9)");
}

TEST_CASE("declared inputs make a model fail as it loads") {
  using inference::kAnyExtent;
  const Symbol net = SmallClassifier();
  Arrays params = RandomParams(net);
  const auto load = [&](const std::vector<inference::ArrayInfo>& inputs) {
    PredictorOptions options;
    options.inputs = inputs;
    return Predictor(net, params, cpu, options);
  };
  const inference::ArrayInfo images("data", {kAnyExtent, 3, 6, 6});
  const Predictor predictor = load({images});
  CHECK(predictor.Predict(Full(Shape(2, 3, 6, 6), 0)).GetShape() == Extents{2, 5});
  CHECK_FAILS(predictor.Predict(Full(Shape(1, 6, 6, 3), 0)),
              "'data' has shape (1,6,6,3), but the model expects (any,3,6,6)");
  CHECK_FAILS(predictor.Predict(Full(Shape(1, 3, 6), 0)), "expects (any,3,6,6)");
  CHECK_FAILS(predictor.Predict(Full(Shape(1, 3, 6, 6), 0, 1)), "holds float64");

  CHECK_FAILS(load({{"data", {kAnyExtent, 4, 6, 6}}}), "'conv_weight' would need");
  CHECK_FAILS(load({{"data", {1, 3, 6, 6}, 1}}), "holds float64");
  CHECK_FAILS(load({{"data", {1, 0}}}), "the extent 0");
  CHECK_FAILS(load({{"data", {1}, 99}}), "the dtype 99");
  CHECK_FAILS(load({{"image", {1}}}), "names 'image', but the model's variables are data,");
  CHECK_FAILS(load({images, images}), "twice");
  params.erase("arg:fc_bias");
  CHECK_FAILS(load({images}), "the model's parameters lack 'fc_bias'");
  CHECK_FAILS(load({inference::ArrayInfo("data")}), "lack 'fc_bias'");
}

TEST_CASE("inputs and outputs tell their shapes and types") {
  using inference::kAnyExtent;
  typedef std::vector<int> Open;
  const Symbol image =
      Convolution("conv", Symbol("data"), Symbol("w"), Symbol("b"), Shape(3, 3), 8);
  const Symbol counts =
      Operator("Cast").SetParam("dtype", "int32")(Symbol("n")).CreateSymbol("int");
  const Arrays params = {{"w", Full(Shape(8, 3, 3, 3), 1, 1)}, {"b", Full(Shape(8), 1, 1)}};
  const Predictor undeclared(Symbol::Group({image, counts}), params);
  CHECK(undeclared.Inputs().at(0).name == "data");
  CHECK(undeclared.Inputs().at(0).dtype == 1);
  CHECK(undeclared.Inputs().at(1).dtype == -1);
  CHECK(undeclared.Outputs().at(1).dtype == 4);
  CHECK_FALSE(undeclared.Inputs().at(0).has_shape);
  CHECK_FALSE(undeclared.Outputs().at(0).has_shape);

  PredictorOptions options;
  options.inputs = {{"n", {7}}, {"data", {kAnyExtent, 3, 10, kAnyExtent}, 1}};
  const Predictor declared(Symbol::Group({image, counts}), params, cpu, options);
  CHECK(declared.InputNames() == Names{"n", "data"});
  CHECK(declared.Inputs().at(0).shape == Open{7});
  CHECK(declared.Outputs().at(0).name == "conv_output");
  CHECK(declared.Outputs().at(0).shape == Open{kAnyExtent, 8, 8, kAnyExtent});
  CHECK(declared.Outputs().at(0).dtype == 1);
  CHECK(declared.Outputs().at(1).shape == Open{7});
}

TEST_CASE("a predictor loads from memory, and can be moved") {
  NDArray::Save("linear.params", Arrays{{"arg:w", Full(Shape(1, 2), 1)}, {"arg:b", Array({1})}});
  const std::string json = Linear().ToJSON(), bytes = ReadFile("linear.params");
  std::vector<Predictor> predictors;
  for (int i = 0; i < 3; ++i) {
    predictors.push_back(Predictor::FromMemory(json, bytes.data(), bytes.size()));
  }
  Predictor other(Symbol("data") + 1, {});
  other = std::move(predictors[0]);
  CHECK(First(other.Predict(Full(Shape(1, 2), 2))) == 5);
  CHECK_FAILS(predictors[0].Predict(Array({1})), "moved from");
  CHECK_FAILS(predictors[0].Route(), "moved from");
  CHECK_FAILS(Predictor::FromMemory(json, bytes.data(), bytes.size() / 2), "buffer");
  CHECK_FAILS(Predictor::FromMemory(json, nullptr, 0), "null pointer");
  CHECK_THROWS_AS(Predictor::FromMemory("{", bytes.data(), bytes.size()), dmlc::Error);
}

TEST_CASE("a batch in slices gives the results of the whole batch") {
  const Symbol image =
      Convolution("conv", Symbol("data"), Symbol("w"), Symbol("b"), Shape(5, 5), 32);
  const Symbol net = Symbol::Group({image, Flatten(Symbol("other")) * 2});
  Arrays params = {{"w", Full(Shape(32, 16, 5, 5), 0)}, {"b", Full(Shape(32), 1)}};
  NDArray::SampleUniform(0, 1, &params.at("w"));
  PredictorOptions options;
  options.threads = 1;
  options.slice_batches = false;
  const Predictor whole(net, params, cpu, options);
  options.slice_batches = true;
  for (const int threads : {1, 2}) {
    options.threads = threads;
    const Predictor sliced(net, params, cpu, options);
    // Two samples make a slice, so these leave nothing over, or a part of a slice, or more.
    for (const index_t batch : {4, 5, 7}) {
      Arrays inputs = {{"data", Full(Shape(batch, 16, 52, 52), 0)},
                       {"other", Full(Shape(batch, 3), 0)}};
      for (auto& input : inputs) NDArray::SampleUniform(0, 1, &input.second);
      const std::vector<NDArray> ours = sliced.PredictAll(inputs),
                                 theirs = whole.PredictAll(inputs);
      const NDArray difference = ours[0] - theirs[0];
      CHECK(First(Operator("norm")(difference).Invoke()[0]) < 0.1);
      CHECK(Values(ours[1]) == Values(theirs[1]));
    }
  }
}

TEST_CASE("an infinite input that is squashed later gives a finite result") {
  const auto layer = [](const Symbol& x, const char* weight, int filters) {
    return Operator("Convolution")
        .SetParam("kernel", Shape(1, 1))
        .SetParam("num_filter", filters)
        .SetParam("no_bias", true)(x, Symbol(weight))
        .CreateSymbol();
  };
  const Symbol net = layer(Activation("tanh", layer(Symbol("data"), "a", 20), "tanh"), "b", 1);
  const Predictor predictor(
      net, {{"a", Full(Shape(20, 1, 1, 1), 1)}, {"b", Full(Shape(1, 20, 1, 1), 1)}});
  CHECK(First(predictor.Predict(Array({-INFINITY}, Shape(1, 1, 1, 1)))) == doctest::Approx(-20));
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
  const Predictor unnamed(Symbol("data") * 2 + Symbol::Variable(), {{"", Array({10})}});
  CHECK(First(unnamed.Predict(Array({1}))) == 12);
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
