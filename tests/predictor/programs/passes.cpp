// What each pass does to a graph. test_models.py shows that the results stay right.
#include "internals.h"

TEST_SUITE_BEGIN("passes");

const Symbol data("data"), w("w");

Symbol Cast(const Symbol& x, const char* dtype = "bfloat16") {
  return Apply("amp_cast", {x}, {{"dtype", dtype}});
}

NDArray InBfloat16(const Extents& shape, float value) {
  return RoundedToBfloat16(Floats(Shape(shape).Size(), value), shape, Context::cpu());
}

TEST_CASE("a graph comes back from its typed form as it was") {
  const Symbol odd("a \"name\" with \\ and\na line");
  const Symbol net = Symbol::Group({Normalise(Convolve(odd, w, {{"stride", "[2L, 3L]"}})), odd});
  CHECK(ToSymbol(ToGraph(net)).ToJSON() == Symbol::LoadJSON(net.ToJSON()).ToJSON());
  CHECK(ToGraph(net).nodes[2].stride() == Integers{2, 3});
}

TEST_CASE("MergeVariables joins variables of one name, the empty name too") {
  Graph graph = ToGraph(Symbol("x") * 2 + Symbol("x") + Symbol(""));
  MergeVariables(&graph);
  CHECK(ToSymbol(graph).ListInputs() == Names{"x", ""});
}

TEST_CASE("BypassIdentities keeps a Dropout that is always on") {
  Graph graph = ToGraph(Apply("Dropout", {Apply("_copy", {Apply("Dropout", {data})})}) +
                        Apply("Dropout", {data}, {{"mode", "always"}}));
  BypassIdentities(&graph);
  CHECK(OperatorsIn(graph) == "Dropout elemwise_add");
}

TEST_CASE("BypassIdleCasts keeps the casts that change a type") {
  const Symbol first = Apply("relu", {Cast(data)});
  const Symbol pair =
      Apply("amp_multicast", {Convolve(Cast(first), Cast(w)), first}, {{"num_outputs", "2"}});
  const Symbol wide = Cast(pair[0] + pair[1], "float32");
  Network network = NetworkOf(Cast(wide), {{"w", InBfloat16({16, 16, 1, 1}, 1)}});
  BypassIdleCasts(&network);
  CHECK(OperatorsIn(network) == "amp_cast relu Convolution elemwise_add amp_cast amp_cast");
}

TEST_CASE("FoldConstants computes what depends on weights alone, and drops those") {
  const Symbol noise = Apply("_random_uniform_like", {Symbol("v")});
  Network network = NetworkOf(data * Apply("sqrt", {w * 2}) + noise,
                              {{"w", Filled(Shape(1), 8)}, {"v", Filled(Shape(1), 0)}});
  FoldConstants(&network, Context::cpu(), BorrowLane(1).get());
  CHECK(OperatorsIn(network) == "elemwise_mul _random_uniform_like elemwise_add");
  REQUIRE(network.weights.size() == 2);
  CHECK(network.WeightOf(network.nodes[1])->At(0) == 4);
}

TEST_CASE("bfloat16 is rounded to the nearest, and a tie to the even") {
  const float step = 1.0f / 128;
  const Floats given = {1 + step * 0.75f, 1 + step / 2, 1 + step * 1.5f, -INFINITY, NAN};
  const Floats rounded = Widened(RoundedToBfloat16(given, {5}, Context::cpu()));
  CHECK(Floats(rounded.begin(), rounded.end() - 1) == Floats{1 + step, 1, 1 + 2 * step, -INFINITY});
  CHECK(std::isnan(rounded.back()));
}

TEST_CASE("FoldBatchNormsIntoBfloat16 folds unless the convolution is read elsewhere") {
  const NamedArrays weights = {{"w", InBfloat16({16, 1, 1, 1}, 3)},
                               {"gamma", Filled(Shape(16), 4)},
                               {"beta", Filled(Shape(16), 1)},
                               {"mean", Filled(Shape(16), 5)},
                               {"var", Filled(Shape(16), 3)}};
  const Symbol image = Convolve(data, w);
  for (const bool fixed : {false, true}) {
    Network network =
        NetworkOf(Normalise(image, {{"eps", "1"}, {"fix_gamma", ToText(fixed)}}), weights);
    FoldBatchNormsIntoBfloat16(&network);
    CHECK(OperatorsIn(network) == "Convolution");
    CHECK(Widened(*network.WeightOf(network.nodes[1])) == Floats(16, fixed ? 1.5f : 6));
    CHECK(Widened(*network.WeightOf(network.nodes[2])) == Floats(16, fixed ? -1.5f : -9));
  }
  Network shared = NetworkOf(Normalise(image) + image, weights);
  FoldBatchNormsIntoBfloat16(&shared);
  CHECK(OperatorsIn(shared) == "Convolution BatchNorm elemwise_add");
}

TEST_CASE("HoistStrides moves a stride to the convolution that makes the pixels") {
  const Symbol window = Convolve(data, w, {{"kernel", "(3,3)"}, {"pad", "(1,1)"}});
  const Symbol value = Apply("relu", {Convolve(window, w) + data});
  const Symbol strided = Convolve(value, w, {{"stride", "(2,2)"}});
  Graph graph = ToGraph(strided);
  HoistStrides(&graph);
  CHECK(OperatorsIn(graph) == "Convolution Convolution Pooling elemwise_add relu Convolution");
  CHECK(graph.nodes[2].stride() == Integers{2, 2});
  CHECK(graph.nodes.back().stride() == Integers{1, 1});

  Graph also_read = ToGraph(Symbol::Group({strided, value}));
  HoistStrides(&also_read);
  CHECK(also_read.nodes.back().stride() == Integers{2, 2});
}

TEST_CASE("FenceUnsafeFusions fences a value that is read twice, but not a shortcut") {
  const Symbol image = Convolve(data, w);
  const auto fenced = [](const Symbol& net) {
    Network network = NetworkOf(net);
    FenceUnsafeFusions(&network);
    return OperatorsIn(network);
  };
  CHECK(fenced(Symbol::Group({Apply("relu", {image}), image})) == "Convolution BlockGrad relu");
  CHECK(fenced(Convolve(image, w) + image) == "Convolution Convolution elemwise_add");
  CHECK(fenced(Normalise(image)) == "Convolution BatchNorm");
  CHECK(fenced(Normalise(image, {{"axis", "2"}})) == "Convolution BlockGrad BatchNorm");
}

TEST_CASE("FenceSoftmaxes leaves a classifier's softmax to oneDNN") {
  const auto temperature = [](const Symbol& input) {
    Graph graph = ToGraph(Apply("softmax", {input}));
    FenceSoftmaxes(&graph);
    return graph.nodes.back().Attribute("temperature");
  };
  CHECK(temperature(Apply("relu", {Convolve(data, w)})) == "1");
  CHECK(temperature(Apply("Flatten", {Convolve(data, w)})) == "");
}

TEST_CASE("UntieDeconvolutions copies a weight only if it is shared") {
  const Params window = {{"kernel", "(1,1)"}, {"num_filter", "16"}};
  for (const bool tied : {false, true}) {
    const Symbol net = Apply("Deconvolution", {tied ? Convolve(data, w) : data, w}, window);
    Network network = NetworkOf(net, {{"w", Filled(Shape(16, 16, 1, 1), 1)}});
    UntieDeconvolutions(&network);
    CHECK(network.weights.size() == (tied ? 2 : 1));
  }
}

TEST_CASE("WidenTargetedDeconvolutions computes in float64") {
  const Params window = {{"kernel", "(1,1)"}, {"num_filter", "1"}, {"target_shape", "(4,4)"}};
  Network network =
      NetworkOf(Apply("Deconvolution", {data, w}, window), {{"w", Filled(Shape(1, 1, 1, 1), 1)}});
  WidenTargetedDeconvolutions(&network);
  CHECK(OperatorsIn(network) == "Cast Cast Deconvolution Cast");
}

// The samples in a slice, for a batch of 16 whose other extents are 16 too, so that shapes alone
// cannot tell the axes apart.
mx_uint SamplesInASlice(const Symbol& net, Layouts inputs = {}) {
  const Network network = NetworkOf(net, {{"w", Filled(Shape(16, 16, 1, 1), 1)}});
  inputs.insert({"data", {{16, 16, 16, 16}, kFloat32}});
  Slicer slicer(network);
  return slicer.may_slice() ? slicer.Find(inputs).samples : 0;
}

TEST_CASE("a batch is sliced if its samples are independent") {
  const Symbol image = Convolve(data, w);
  for (const Symbol& net :
       {image + data, Apply("softmax", {image}, {{"axis", "1"}}),
        Apply("Reshape", {image}, {{"shape", "(0,-1)"}}),
        Apply("transpose", {image}, {{"axes", "(0,2,3,1)"}}),
        Apply("broadcast_mul", {image, Apply("mean", {image}, {{"axis", "1"}, {"keepdims", "1"}})}),
        Apply("SoftmaxOutput", {Apply("Flatten", {image}), Symbol("label")})}) {
    CAPTURE(OperatorsIn(ToGraph(net)));
    CHECK(SamplesInASlice(net) == 1024);
  }
  CHECK(SamplesInASlice(image, {{"data", {{2, 16, 512, 512}, kFloat32}}}) == 1);
}

TEST_CASE("a batch whose samples may mix stays whole") {
  const Symbol image = Convolve(data, w);
  const Symbol per_sample = Apply("sum", {image}, {{"axis", "(1,2,3)"}});
  for (const Symbol& net :
       {Apply("softmax", {image}, {{"axis", "0"}}), Apply("softmax", {image}, {{"axis", "-4"}}),
        Apply("softmax", {per_sample}), Apply("broadcast_add", {image, per_sample}),
        Apply("broadcast_sub", {image, Apply("mean", {image}, {{"axis", "0"}, {"keepdims", "1"}})}),
        Apply("sum", {image}, {{"axis", "0"}}), Apply("reverse", {image}, {{"axis", "0"}}),
        Apply("transpose", {image}, {{"axes", "(1,0,2,3)"}}),
        Apply("Reshape", {image}, {{"shape", "(16,-1)"}}),
        Apply("Concat", {image, image}, {{"dim", "0"}}), Symbol::Group({image, w})}) {
    CAPTURE(OperatorsIn(ToGraph(net)));
    CHECK(SamplesInASlice(net) == 0);
  }
  const Symbol shifted = Apply("broadcast_add", {image, Symbol("row")});
  CHECK(SamplesInASlice(shifted, {{"row", {{16}, kFloat32}}}) == 0);
}

TEST_CASE("slices get lanes that share the threads evenly, while copies of the weights are small") {
  const size_t small = 1 << 20, large = 100 << 20;
  CHECK(LanesForSlices(2, small) == 2);
  CHECK(LanesForSlices(6, small) == 3);
  CHECK(LanesForSlices(7, small) == 1);
  CHECK(LanesForSlices(32, small) == 4);
  CHECK(LanesForSlices(32, large / 2) == 2);
  CHECK(LanesForSlices(2, large) == 1);
}

TEST_SUITE_END();
