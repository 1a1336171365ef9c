#include "common.h"

TEST_SUITE_BEGIN("graphs");

TEST_CASE("symbol arithmetic") {
  const Symbol x("x"), y("y");
  const Arrays at = {{"x", Array({7})}, {"y", Array({2})}};
  const std::vector<std::pair<Symbol, float>> cases = {{x + y, 9},
                                                       {x - y, 5},
                                                       {x * y, 14},
                                                       {x / y, 3.5},
                                                       {x % y, 1},
                                                       {x + 2, 9},
                                                       {x - 2, 5},
                                                       {x * 2, 14},
                                                       {x / 2, 3.5},
                                                       {x % 2, 1},
                                                       {9 + y, 11},
                                                       {9 - y, 7},
                                                       {9 * y, 18},
                                                       {9 / y, 4.5},
                                                       {9 % x, 2},
                                                       {_Plus(x, y), 9},
                                                       {_Minus(x, y), 5},
                                                       {_Mul(x, y), 14},
                                                       {_Div(x, y), 3.5},
                                                       {_Mod(x, y), 1},
                                                       {_Power(x, y), 49},
                                                       {_Maximum(x, y), 7},
                                                       {_Minimum(x, y), 2},
                                                       {_PlusScalar(x, 2), 9},
                                                       {_MinusScalar(x, 2), 5},
                                                       {_MulScalar(x, 2), 14},
                                                       {_DivScalar(x, 2), 3.5},
                                                       {_ModScalar(x, 2), 1},
                                                       {_PowerScalar(x, 2), 49},
                                                       {_MaximumScalar(x, 8), 8},
                                                       {_MinimumScalar(x, 2), 2},
                                                       {_RMinusScalar(9, y), 7},
                                                       {_RDivScalar(9, y), 4.5},
                                                       {_RModScalar(9, x), 2},
                                                       {_RPowerScalar(3, y), 9},
                                                       {Activation("act", y - x, "relu"), 0}};
  for (const auto& entry : cases) CHECK(Evaluate(entry.first, at) == Floats{entry.second});
}

TEST_CASE("Crop takes its size from a second input or from h_w") {
  const Arrays at = {{"x", Array({1, 2, 3, 4}, Shape(1, 1, 2, 2))},
                     {"like", Full(Shape(1, 1, 1, 2), 0)}};
  CHECK(Evaluate(Crop("c", 2, Symbol("x"), Symbol("like"), Shape(1, 0)), at) == Floats{3, 4});
  CHECK(Evaluate(Crop("c", 1, Symbol("x"), Symbol(), Shape(0, 0), Shape(2, 1)), at) ==
        Floats{1, 3});
}

TEST_CASE("outputs by position and by name") {
  const Symbol net = Activation("act", Linear(), "tanh");
  CHECK(net.GetInternals()["fc_output"].GetName() == "fc");
  const Symbol group = Symbol::Group({net, Symbol("z")});
  CHECK(group.GetNumOutputs() == 2);
  CHECK(group.ListOutputs() == Names{"act_output", "z"});
  CHECK(group[1].GetName() == "z");
  CHECK_FAILS(group[2], "no output 2");
  CHECK_FAILS(group["nope"], "'nope'; it has act_output, z");
  CHECK_FAILS(Symbol::Group({Symbol()}), "null");
  CHECK_FAILS(Symbol().ListArguments(), "null");
}

TEST_CASE("attributes belong to one node, and Copy is deep") {
  Symbol node = Linear();
  node.SetAttributes({{"__note__", "two words"}});
  Symbol copy = node.Copy();
  copy.SetAttribute("__note__", "changed");
  CHECK(node.ListAttributes()["__note__"] == "two words");
  CHECK(copy.ListAttributes()["__note__"] == "changed");
  CHECK(relu(node).ListAttributes().empty());
}

TEST_CASE("the six-argument constructor uses the name") {
  const Symbol x("x");
  const Symbol node("FullyConnected", "mine", {"data"}, {x.GetHandle()}, {"num_hidden"}, {"3"});
  CHECK(node.ListArguments() == Names{"x", "mine_weight", "mine_bias"});
  CHECK_FAILS(Symbol("relu", "r", {}, {x.GetHandle()}, {"key"}, {}), "differ");
}

TEST_CASE("symbols are saved and loaded") {
  const Symbol net = Linear();
  net.Save("a model.json");
  CHECK(Symbol::Load("a model.json").ToJSON() == net.ToJSON());
  CHECK(Symbol::LoadJSON(net.ToJSON()).ListInputs() == Names{"data", "w", "b"});
  CHECK(net.GetBackendSymbol("MKLDNN").ListArguments() == net.ListArguments());
  CHECK_FAILS(net.GetBackendSymbol("nonesuch"), "nonesuch");
  CHECK_FAILS(Symbol::Load("absent.json"), "absent.json");
  for (size_t size : {0, 1, 40, 300}) {
    WriteFile("cut.json", net.ToJSON().substr(0, size));
    CHECK_FAILS(Symbol::Load("cut.json"), "cut.json");
  }
}

TEST_CASE("InferShape replaces its results, or leaves them if it cannot tell") {
  const Symbol net = Operator("BatchNorm")(Linear(4)).CreateSymbol("bn");
  std::vector<Extents> in(1), aux(1), out(3);
  net.InferShape({}, &in, &aux, &out);
  CHECK(out.size() == 3);
  net.InferShape({{"data", {2, 3}}}, &in, &aux, &out);
  CHECK(in == std::vector<Extents>{{2, 3}, {4, 3}, {4}, {4}, {4}});
  CHECK(aux == std::vector<Extents>{{4}, {4}});
  CHECK(out == std::vector<Extents>{{2, 4}});
  CHECK_FAILS(net.InferShape({{"data", {2, 3}}, {"w", {9, 9}}}, &in, &aux, &out), "[9,9]");
}

TEST_CASE("InferArgsMap fills its own input with N(0,1) of the inferred type") {
  const NDArray data = Full(Shape(2, 100), 1, 1);
  Arrays args = {{"data", data}, {"stranger", NDArray()}};
  Linear(100).InferArgsMap(cpu, &args, args);
  CHECK(args.size() == 4);
  CHECK(args["data"].GetHandle() == data.GetHandle());
  CHECK(args["w"].GetDType() == 1);
  CHECK(First(Operator("mean")(args["w"] * args["w"]).Invoke()[0]) ==
        doctest::Approx(1).epsilon(0.1));

  Arrays none;
  Linear().InferArgsMap(cpu, &none, none);
  CHECK(none.empty());
  CHECK_FAILS(Linear().SimpleBind(cpu, none), "Still unknown: data, w");
}

TEST_CASE("names with data or label get no gradient, but a zero array") {
  const Symbol net = Symbol("X") + Symbol("bn_data_gamma") + Symbol("my_label") + Symbol("kept");
  std::vector<NDArray> args, grads, aux;
  std::vector<OpReqType> requests;
  net.InferExecutorArrays(cpu, &args, &grads, &requests, &aux, {{"X", Array({1, 2})}}, {},
                          {{"kept", kAddTo}});
  CHECK(requests == std::vector<OpReqType>{kWriteTo, kNullOp, kNullOp, kAddTo});
  Executor executor(net, cpu, args, grads, requests, aux);
  for (int pass = 0; pass < 2; ++pass) {
    executor.Forward(true);
    executor.Backward({Array({3, 4})});
  }
  CHECK(Values(executor.grad_dict()["X"]) == Floats{3, 4});
  CHECK(Values(executor.grad_dict()["my_label"]) == Floats{0, 0});
  CHECK(Values(executor.grad_dict()["kept"]) == Floats{6, 8});
}

TEST_CASE("missing states start at mean 0 and variance 1, whatever their names") {
  const Symbol net =
      BatchNorm("bn", Symbol("data"), Symbol("g"), Symbol("b"), Symbol("mu"), Symbol("spread"));
  const ExecutorPtr executor(net.SimpleBind(cpu, {{"data", Full(Shape(3, 2), 1)}}));
  CHECK(Values(executor->aux_dict()["mu"]) == Floats{0, 0});
  CHECK(Values(executor->aux_dict()["spread"]) == Floats{1, 1});
}

Symbol Normalized() {
  return BatchNorm("bn", Linear(), Symbol("g"), Symbol("h"), Symbol("mean"), Symbol("var"), 0.0,
                   0.9f, false);
}

// With these, Normalized() gives (2 * 3 + 1 - 3) / sqrt(4) = 2.
Arrays SavedWeights() {
  return {{"data", Array({3}, Shape(1, 1))},
          {"arg:w", Array({2}, Shape(1, 1))},
          {"arg:b", Array({1})},
          {"arg:g", Array({1})},
          {"arg:h", Array({0})}};
}

Arrays SavedStates() { return {{"aux:mean", Array({3})}, {"aux:var", Array({4})}}; }

float Infer(Executor* executor) {
  executor->Forward(false);
  return First(executor->outputs[0]);
}

TEST_CASE("a checkpoint's names are understood wherever arrays are given by name") {
  const CapturedErrors log;
  const Arrays weights = SavedWeights(), states = SavedStates();
  Arrays all = weights;
  all.insert(states.begin(), states.end());
  const auto expected = doctest::Approx(2).epsilon(1e-4);
  CHECK(Evaluate(Normalized(), all)[0] == expected);
  CHECK(Infer(ExecutorPtr(Normalized().SimpleBind(cpu, weights, {}, {}, states)).get()) ==
        expected);
  CHECK(Infer(ExecutorPtr(Normalized().SimpleBind(cpu, all, {}, {}, all)).get()) == expected);
  Normalized().InferArgsMap(cpu, &all, all);
  CHECK(all.at("w").GetHandle() == all.at("arg:w").GetHandle());
  all["b"] = Array({3});  // The plain name wins.
  CHECK(Evaluate(Normalized(), all)[0] == doctest::Approx(3).epsilon(1e-4));
  CHECK(log.text.str() == "");

  all = SavedWeights();
  all.erase("arg:b");
  Evaluate(SoftmaxOutput("out", Linear(), Symbol()), all);
  CHECK(log.Has("not in the checkpoint, and get random values: b\n"));
}

TEST_CASE("inference on states that were made up warns, once") {
  const CapturedErrors log;
  const ExecutorPtr executor(Normalized().SimpleBind(cpu, SavedWeights()));
  const std::string warning = "states that were made up: mean, var";
  SUBCASE("forgotten") {
    Infer(executor.get());
    Infer(executor.get());
    CHECK(log.Has(warning.c_str()));
    CHECK(log.text.str().find(warning) == log.text.str().rfind(warning));
  }
  SUBCASE("bound by position") {
    std::vector<NDArray> args, grads, aux;
    std::vector<OpReqType> requests;
    Normalized().InferExecutorArrays(cpu, &args, &grads, &requests, &aux, SavedWeights());
    Executor by_position(Normalized(), cpu, args, grads, requests, aux);
    Infer(&by_position);
    CHECK(log.Has(warning.c_str()));
  }
  SUBCASE("filled after binding") {
    for (auto& state : executor->aux_dict()) {
      SavedStates().at("aux:" + state.first).CopyTo(&state.second);
    }
    Infer(executor.get());
    CHECK(log.text.str() == "");
  }
  SUBCASE("trained by another executor") {
    const ExecutorPtr other(
        Normalized().SimpleBind(cpu, SavedWeights(), {}, {}, executor->aux_dict()));
    other->Forward(true);
    Infer(executor.get());
    CHECK(log.text.str() == "");
  }
}

TEST_CASE("an executor outlives what it was made from") {
  ExecutorPtr executor(
      Linear().Bind(cpu, {Array({1, 2}, Shape(1, 2)), Array({3, 4}, Shape(1, 2)), Array({5})},
                    {NDArray(), NDArray(), NDArray()}, {kNullOp, kNullOp, kNullOp}, {}));
  const NDArray& output = executor->outputs[0];
  executor->Forward(false);
  CHECK(First(output) == 16);
  Array({0}).CopyTo(&executor->arg_dict()["b"]);
  executor->Forward(false);
  CHECK(First(output) == 11);
  CHECK(doctest::String(executor->DebugStr().c_str()) == doctest::Contains("Variable:w"));
}

TEST_CASE("a bad bind throws") {
  const NDArray one = Full(Shape(1, 1), 1);
  const std::vector<NDArray> args = {one, one, Array({1})};
  CHECK_FAILS(Linear().Bind(cpu, {one}, {}, {}, {}), "needs 3 (data, w, b)");
  CHECK_FAILS(Linear().Bind(cpu, {one, NDArray(), one}, {}, {}, {}), "'w'");
  CHECK_FAILS(Linear().Bind(cpu, args, {}, {kNullOp, kWriteTo, kNullOp}, {}), "gradient of 'w'");
  CHECK_FAILS(Linear().Bind(cpu, {one, Full(Shape(4, 4), 1), one}, {}, {}, {}), "Shape");
  CHECK_FAILS(Linear().SimpleBind(cpu, {{"data", NDArray()}}), "'data' is an empty");
  const ExecutorPtr executor(Linear().SimpleBind(cpu, {{"data", one}}));
  executor->Forward(true);
  CHECK_FAILS(executor->Backward(), "head_grad");
  CHECK_FAILS(executor->Backward({NDArray()}), "empty");
}

TEST_CASE("duplicate names throw") {
  const Symbol twice = Symbol("x") + Symbol("x");
  CHECK_FAILS(ExecutorPtr(twice.Bind(cpu, {Array({1}), Array({2})}, {}, {}, {}))->arg_dict(),
              "two inputs named 'x'");
}

TEST_CASE("executors share memory, and place groups") {
  Symbol net = Linear() + 0;
  net.SetAttribute("ctx_group", "far");
  const std::vector<NDArray> args = {Full(Shape(1, 1), 2), Full(Shape(1, 1), 3), Array({1})};
  const ExecutorPtr first(Linear().Bind(cpu, args, {}, {}, {}));
  const ExecutorPtr second(
      net.Bind(cpu, args, {}, {}, {}, {{"far", Context::cpu(1)}}, first.get()));
  second->Forward(false);
  CHECK(First(second->outputs[0]) == 7);
  CHECK(second->outputs[0].GetContext().GetDeviceId() == 1);
}

TEST_CASE("an executor made from a handle runs") {
  const Symbol net = Symbol("x") * 2;
  const NDArray x = Array({4});
  NDArrayHandle arg = x.GetHandle(), grad = nullptr;
  mx_uint request = kNullOp;
  ExecutorHandle handle = nullptr;
  REQUIRE(MXExecutorBindEX(net.GetHandle(), kCPU, 0, 0, nullptr, nullptr, nullptr, 1, &arg, &grad,
                           &request, 0, nullptr, nullptr, &handle) == 0);
  Executor executor(handle);
  executor.Forward(false);
  CHECK(First(executor.outputs.at(0)) == 8);
  CHECK(executor.arg_dict().empty());
}

TEST_CASE("TensorRT parameters move into the node that lists them") {
  Symbol net = relu(Linear());
  Arrays args = {{"w", Array({1})}, {"b", Array({2})}}, aux = {{"s", Array({3})}};
  contrib::InitTensorRTParams(net, &args, &aux);
  CHECK(args.size() == 2);

  const NDArrayHandle weight = args["w"].GetHandle();
  net.SetAttribute(contrib::TENSORRT_SUBGRAPH_PARAM_IDENTIFIER, "w;data;s");
  contrib::InitTensorRTParams(net, &args, &aux);
  CHECK(args.count("w") + aux.size() == 0);
  CHECK(net.ListAttributes()["subgraph_params_names"] == "w;s");
  CHECK(std::stoull(net.ListAttributes()["subgraph_param_w"]) ==
        reinterpret_cast<uintptr_t>(weight));
  CHECK(details::split("a::b::", "::") == Names{"a", "b", ""});
}

TEST_SUITE_END();
