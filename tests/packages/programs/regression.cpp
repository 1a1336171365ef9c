// Fits y = 2a - 3b + 1 and checks the coefficients.
#include <cmath>
#include <cstdio>

#include "mxnet-cpp/MxNetCpp.h"

int main() {
  using namespace mxnet::cpp;
  const Context cpu = Context::cpu();
  Symbol line = FullyConnected(Symbol("data"), Symbol("weight"), Symbol("bias"), 1);
  Symbol loss = LinearRegressionOutput(line, Symbol("label"));

  std::map<std::string, NDArray> arguments = {
      {"data", NDArray({0, 0, 1, 0, 0, 1, 1, 1}, Shape(4, 2), cpu)},
      {"label", NDArray({1, 3, -2, 0}, Shape(4, 1), cpu)}};
  loss.InferArgsMap(cpu, &arguments, arguments);
  std::unique_ptr<Executor> executor(loss.SimpleBind(cpu, arguments));
  std::unique_ptr<Optimizer> sgd(OptimizerRegistry::Find("sgd"));
  sgd->SetParam("lr", 0.2);

  for (int step = 0; step < 200; ++step) {
    executor->Forward(true);
    executor->Backward();
    sgd->Update(0, arguments["weight"], executor->grad_dict()["weight"]);
    sgd->Update(1, arguments["bias"], executor->grad_dict()["bias"]);
  }
  NDArray::WaitAll();

  const float a = arguments["weight"].At(0, 0), b = arguments["weight"].At(0, 1);
  const float c = arguments["bias"].At(0);
  std::printf("y = %g a + %g b + %g\n", a, b, c);
  return std::fabs(a - 2) + std::fabs(b + 3) + std::fabs(c - 1) < 1e-3 ? 0 : 1;
}
