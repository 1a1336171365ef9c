#include "common.h"

TEST_SUITE_BEGIN("operators");

TEST_CASE("unknown operators and parameters throw") {
  const Symbol x("x");
  CHECK_FAILS(Operator("Convolutoin"), "unknown operator 'Convolutoin'");
  CHECK_FAILS(OpMap().GetOpHandle("nope"), "'nope'");
  CHECK_FAILS(Operator("Dropout").SetParam("rate", 1)(x).CreateSymbol(), "rate");
  CHECK_FAILS(Operator("relu").SetParam("slope", 1)(x).CreateSymbol(), "no parameter 'slope'");
  CHECK_FAILS(Operator("relu").SetParam("slope", 1)(Array({1})).Invoke(), "no parameter 'slope'");
  CHECK_FAILS(Operator("FullyConnected")(x).CreateSymbol(), "num_hidden");
  CHECK_FAILS(Operator("relu").SetInput("dtaa", x).CreateSymbol(), "dtaa");
  CHECK_FAILS(Operator("relu")(Array({1}), 2), "no argument 1");
  CHECK_FAILS(Activation("a", x, "gelu"), "gelu");
  CHECK(Operator("relu").SetParam("ctx_group", "a")(x).CreateSymbol("r").GetName() == "r");
}

TEST_CASE("kinds of input cannot be mixed") {
  const Symbol x("x");
  CHECK_FAILS(Operator("_plus").SetInput("lhs", x)(x).CreateSymbol(), "mixed");
  CHECK_FAILS(Operator("relu")(x).Invoke(), "CreateSymbol");
  CHECK_FAILS(Operator("relu")(Array({1})).CreateSymbol(), "Invoke");
}

TEST_CASE("aliases name the same operator") {
  CHECK(OpMap().GetOpHandle("_plus") == OpMap().GetSymbolCreator("elemwise_add"));
}

TEST_CASE("values in a list set the argument at their position") {
  CHECK(First(Operator("_plus_scalar")(Array({1}), 2.0).Invoke()[0]) == 3);
  CHECK(First(Operator("clip").PushInput(Array({9}), 0, 6).Invoke()[0]) == 6);
  CHECK(First(Operator("clip")(Array({9}), 0, 6).SetParam(2, 7)().Invoke()[0]) == 7);
  NDArray drawn(Shape(1), cpu);
  Operator("_random_uniform")(5, 6).Invoke(drawn);
  CHECK(std::floor(First(drawn)) == 5);
}

TEST_CASE("an operator keeps its inputs alive, and can be assigned") {
  Operator op("relu");
  op = Operator("_minus");
  op.SetInput("rhs", Array({5}));  // For arrays the order decides, and not the name.
  op.SetInput("lhs", Array({3}));
  CHECK(First(op.Invoke()[0]) == 2);

  Operator node("relu");
  node.PushInput(Symbol("gone"));
  CHECK(node.CreateSymbol().ListArguments() == Names{"gone"});
}

TEST_CASE("several outputs fill a vector or are written into one") {
  Operator split("split");
  split.SetParam("num_outputs", 2).SetParam("axis", 0)(Array({1, 2}));
  std::vector<NDArray> outputs;
  split.Invoke(outputs);
  const NDArray second = outputs.at(1);
  outputs[1] = 0;
  split.Invoke(outputs);
  CHECK(First(second) == 2);
  CHECK_FAILS(split.Invoke(outputs[0]), "outputs");
}

TEST_CASE("a list of inputs is counted") {
  const std::vector<Symbol> terms = {Symbol("a"), Symbol("b")};
  CHECK(Evaluate(add_n(terms), {{"a", Array({1})}, {"b", Array({2})}}) == Floats{3});
  const std::vector<NDArray> parts = {Array({1}), Array({2})};
  CHECK(Values(Operator("concat").SetParam("dim", 0)(parts).Invoke()[0]) == Floats{1, 2});
}

TEST_CASE("null inputs become variables") {
  const Symbol x("x"), b("b");
  CHECK(FullyConnected("fc", x, Symbol(), b, 1).ListArguments() == Names{"x", "fc_weight", "b"});
  CHECK(Operator("FullyConnected")(x, Symbol(), b, 1).CreateSymbol("fc").ListArguments() ==
        Names{"x", "fc_weight", "b"});
}

TEST_CASE("inputs that the parameters switch off are dropped") {
  const Symbol x("x"), w("w"), off("off");
  CHECK(FullyConnected(x, w, off, 1, true).ListArguments() == Names{"x", "w"});
  CHECK(Operator("FullyConnected")(x, w, off, 1, true).CreateSymbol().ListArguments() ==
        Names{"x", "w"});
  CHECK(LeakyReLU(x, off).ListArguments() == Names{"x"});
  CHECK(LeakyReLU(x, w, LeakyReLUActType::kPrelu).ListArguments() == Names{"x", "w"});
  CHECK(softmax(x, off).ListArguments() == Names{"x"});
  CHECK(RNN(x, w, Symbol("h"), off, off, 2, 1, RNNMode::kGru).ListArguments() ==
        Names{"x", "w", "h"});

  const NDArray two = Full(Shape(1, 1), 2);
  for (const NDArray& bias : {Array({100}), NDArray(), Array({100})}) {
    CHECK(First(Operator("FullyConnected")(two, two, bias, 1, true).Invoke()[0]) == 4);
  }
  CHECK(First(Operator("FullyConnected")(two, two, Array({100}), 1).Invoke()[0]) == 104);
}

TEST_CASE("named inputs work where the library takes only positions") {
  const Symbol node = Operator("sgd_update")
                          .SetParam("lr", 1)
                          .SetInput("grad", Symbol("g"))
                          .SetInput("weight", Symbol("w"))
                          .CreateSymbol();
  CHECK(node.ListInputs() == Names{"w", "g"});
}

template <typename T>
std::string Sent(const T& value) {
  return Operator("relu")
      .SetParam("__x__", value)(Symbol("x"))
      .CreateSymbol()
      .ListAttributes()["__x__"];
}

TEST_CASE("parameters are sent whole") {
  CHECK(Sent("two words") == "two words");
  CHECK(Sent(std::string("(1, 2)")) == "(1, 2)");
  CHECK(Sent(true) == "1");
  CHECK(Sent(0.1f) == "0.1");
  CHECK(Sent(10.0) == "10");
  CHECK(Sent(-2.5e-7) == "-0.00000025");
  CHECK(Sent(16777217) == "16777217");
  CHECK(Sent(uint64_t(1) << 63) == "9223372036854775808");
  CHECK(Sent(-std::numeric_limits<float>::infinity()) == "-inf");
  CHECK(Sent(dmlc::optional<int>()) == "None");
  CHECK(Sent(dmlc::optional<Shape>(Shape(-1))) == "(-1,)");
  CHECK(Sent(dmlc::optional<double>(1 / 3.0)) == "0.3333333333333333");
  CHECK(Sent(nnvm::Tuple<float>{0.1f, 16777216}) == "[0.1,16777216]");
}

template <typename Real, typename Bits>
std::vector<Real> AwkwardNumbers(int count) {
  typedef std::numeric_limits<Real> Limits;
  std::vector<Real> numbers = {0,
                               (Limits::max)(),
                               Limits::lowest(),
                               (Limits::min)(),
                               Limits::denorm_min(),
                               Limits::epsilon()};
  std::mt19937_64 random(1);
  while (numbers.size() < static_cast<size_t>(count)) {
    const Bits bits = static_cast<Bits>(random());
    Real any;
    std::memcpy(&any, &bits, sizeof any);
    if (std::isfinite(any)) numbers.push_back(any);
    numbers.push_back(std::pow(Real(10), std::uniform_real_distribution<Real>(-9, 4)(random)));
  }
  return numbers;
}

TEST_CASE("every float arrives exactly") {
  NDArray array(Shape(1), cpu);
  const NDArray one = Array({1});
  for (float value : AwkwardNumbers<float, uint32_t>(2000)) {
    CAPTURE(Sent(value));
    CHECK((array = value).At(0) == value);
    CHECK((one * value).At(0) == value);
  }
}

TEST_CASE("every double arrives exactly") {
  const NDArray one = Full(Shape(1), 1, 1);
  for (double value : AwkwardNumbers<double, uint64_t>(1000)) {
    CAPTURE(Sent(value));
    double received = 0;
    Operator("_mul_scalar")(one, value)
        .Invoke()[0]
        .SyncCopyToCPU(reinterpret_cast<float*>(&received));
    CHECK(received == value);
  }
}

struct Punctuation : std::numpunct<char> {
  Punctuation(char point, char separator) : point_(point), separator_(separator) {}
  char do_decimal_point() const override { return point_; }
  char do_thousands_sep() const override { return separator_; }
  std::string do_grouping() const override { return "\3"; }
  char point_, separator_;
};

void CheckNumbersArrive() {
  CHECK(First(Array({2}) * 1234.5f) == 2469);
  CHECK(Operator("_zeros").SetParam("shape", Shape(2, 1000)).Invoke()[0].Size() == 2000);
  const NDArray boxes =
      Operator("_contrib_MultiBoxPrior")
          .SetParam("sizes", nnvm::Tuple<float>{0.5f, 0.25f})(Full(Shape(1, 1, 1, 1), 0))
          .Invoke()[0];
  CHECK(Values(boxes) == Floats{0.25, 0.25, 0.75, 0.75, 0.375, 0.375, 0.625, 0.625});

  const Symbol net = Symbol::LoadJSON((Reshape(Symbol("x"), Shape(1, 1)) * 0.5f).ToJSON());
  CHECK(Evaluate(net, {{"x", Array({3})}}) == Floats{1.5});

  for (const char* name : {"sgd", "adagrad"}) {
    const NDArray weight = Array({1});
    NewOptimizer(name)->SetParam("lr", 0.25)->Update(0, weight, Array({1}));
    CHECK(First(weight) == doctest::Approx(0.75));
  }
}

TEST_CASE("numbers arrive in any C++ locale, which stays in force") {
  for (const char* marks : {",.", ".,"}) {
    const std::locale local(std::locale::classic(), new Punctuation(marks[0], marks[1]));
    std::locale::global(local);
    CHECK_NOTHROW(CheckNumbersArrive());
    CHECK(std::locale::global(std::locale::classic()) == local);
  }
}

TEST_CASE("numbers arrive in a C locale with a decimal comma") {
  REQUIRE((std::setlocale(LC_NUMERIC, "comma") || std::setlocale(LC_NUMERIC, "German")));
  REQUIRE(std::to_string(0.5) == "0,500000");
  CHECK_NOTHROW(CheckNumbersArrive());
  std::setlocale(LC_NUMERIC, "C");
}

TEST_SUITE_END();
