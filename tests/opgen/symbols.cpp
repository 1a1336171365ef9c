// Prints the graph that each wrapper of op.h makes, then binds and runs a few.
#include <iostream>
#include <memory>

#include "expect.h"

using namespace mxnet::cpp;
using namespace std;  // As most programs do: sqrt, max and sort must still resolve.

namespace {

// A custom operator with one input and one output, which is all that composing it asks about.
int ListInput(char*** names, void*) {
  static const char* list[] = {"data", nullptr};
  *names = const_cast<char**>(list);
  return 1;
}

int ListNothing(char*** names, void*) {
  static char* list[] = {nullptr};
  *names = list;
  return 1;
}

int Forget(void*) { return 1; }

int NeedNothing(const int*, const int*, const int*, int* count, int**, void*) {
  *count = 0;
  return 1;
}

template <typename Function>
auto Callback(Function* function) -> int (*)() {
  return reinterpret_cast<int (*)()>(reinterpret_cast<void (*)()>(function));
}

int Describe(const char*, int, const char**, const char**, MXCallbackList* result) {
  static int (*callbacks[])() = {
      Callback(Forget), Callback(ListInput),  Callback(ListInput), Callback(ListNothing),
      nullptr,          Callback(NeedNothing)};
  static void* contexts[6];
  *result = {6, callbacks, contexts};
  return 1;
}

vector<Symbol> Variables(int count) {
  vector<Symbol> variables;
  for (int i = 0; i < count; ++i) variables.emplace_back("input" + to_string(i));
  return variables;
}

#define PRINT(...)                          \
  try {                                     \
    cout << (__VA_ARGS__).ToJSON() << '\f'; \
  } catch (const dmlc::Error& error) {      \
    cout << error.what() << '\f';           \
  }

NDArray Run(Symbol symbol, const map<string, NDArray>& arguments) {
  const map<string, OpReqType> no_gradients = {{"a", kNullOp}, {"b", kNullOp}};
  unique_ptr<Executor> executor(symbol.SimpleBind(Context::cpu(), arguments, {}, no_gradients));
  executor->Forward(false);
  return executor->outputs[0];
}

}  // namespace

int main() {
  EXPECT(MXCustomOpRegister("my operator", Describe) == 0);
#include "every_wrapper.inc"

  const Symbol a("a"), b("b");
  const NDArray square = Array({1, 2, 3, 4}, Shape(2, 2));
  const map<string, NDArray> both = {{"a", square}, {"b", Array({1, 0, 1, 1}, Shape(2, 2))}};
  EXPECT_VALUES(Run(add_n({a, b, a}), both), {3, 4, 7, 9});
  EXPECT_VALUES(Run(khatri_rao({a, b}), both), {1, 0, 1, 2, 3, 0, 3, 4});
  EXPECT_VALUES(Run(Concat({a, b}, 2), both), {1, 2, 1, 0, 3, 4, 1, 1});
  EXPECT_VALUES(Run(FullyConnected(a, b, Symbol(), 2, true), both), {1, 3, 3, 7});
  EXPECT_VALUES(Run(max(a, dmlc::optional<Shape>(Shape(1))), both), {2, 4});
  EXPECT_VALUES(Run(slice_axis(a, 0, 1, dmlc::optional<int>()), both), {3, 4});
  const Symbol image = Reshape(a, Shape(1, 1, 2, -1));
  EXPECT_VALUES(Run(Pooling(image, Shape(2, 2)), both), {4});
  EXPECT_VALUES(Run(Pooling(image, Shape(2, 2), PoolingPoolType::kAvg), both), {2.5});

  // The forms from before an operator gained an input make the same graph as the full ones.
  const Symbol none;
  const auto same = [](Symbol earlier, Symbol full) { return earlier.ToJSON() == full.ToJSON(); };
  const dmlc::optional<double> warm(2);
  EXPECT(same(softmax(a), softmax(a, none)));
  EXPECT(same(softmax("p", a), softmax("p", a, none)));
  EXPECT(same(softmax(a, 0), softmax(a, none, 0)));
  EXPECT(same(softmax("p", a, size_t(1), warm), softmax("p", a, none, 1, warm)));
  EXPECT(same(softmax(a, {}), softmax(a, none)));
  EXPECT(same(softmax(a, {}, 0), softmax(a, none, 0)));
  EXPECT(same(LeakyReLU(a), LeakyReLU(a, none)));
  EXPECT(same(LeakyReLU("l", a, LeakyReLUActType::kElu, 0.5f),
              LeakyReLU("l", a, none, LeakyReLUActType::kElu, 0.5f)));
  EXPECT(LeakyReLU("l", a, LeakyReLUActType::kPrelu).ListArguments().back() == "l_gamma");
  EXPECT(same(RNN("r", a, b, none, none, 4, 2, RNNMode::kLstm, true),
              RNN("r", a, b, none, none, none, 4, 2, RNNMode::kLstm, true)));
  EXPECT_VALUES(Run(softmax(b * 0, 0), both), {0.5, 0.5, 0.5, 0.5});

  // The wrappers are templates, which must not show.
  Symbol (*const pointer)(Symbol) = relu;
  EXPECT(same(pointer(a), relu(a)));
  EXPECT(max<size_t>(1, 2) == 2);
}
