#include <mxnet-cpp/predictor.h>
using namespace mxnet::cpp;
int main() {
  const NDArray image(std::vector<float>(784, 0.5f), Shape(1, 784), Context::cpu());
  std::cout << inference::Predictor("model").Predict(image).At(0, 0) << '\n';
}
