// A program that opens both namespaces, and passes braces where it can.
#include <mxnet-cpp/MxNetCpp.h>

using namespace std;
using namespace mxnet::cpp;

// Its own template must not make the frontend's function ambiguous.
template <typename T>
T square(T value) {
  return value * value;
}

vector<Symbol> Reductions(Symbol data) {
  vector<int> numbers = {2, square(3)};
  sort(numbers.begin(), numbers.end());
  reverse(numbers.begin(), numbers.end());
  const int larger = max(numbers[0], min(1, 2));
  return {max(data, {}),  min(data, {}),     max(data, {}, true), min(data, {}, true),
          sort(data, {}), reverse(data, {}), sum(data, {}),       max("top", data, {}),
          square(data),   abs(data),         norm(data),          round(data) * larger};
}
