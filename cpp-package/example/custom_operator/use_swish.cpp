// Loads the library of swish.cpp, and prints the operator's values and gradients.
#include <mxnet-cpp/MxNetCpp.h>

#include <cstdio>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#endif

using namespace mxnet::cpp;

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s LIBRARY\n", argv[0]);
    return 2;
  }
  if (MXLoadLib(argv[1], /*verbose=*/0) != 0) {
    std::fprintf(stderr, "%s\n", MXGetLastError());
    return 1;
  }

  const Context cpu = Context::cpu();
  const std::vector<float> values = {-1, 0, 2};
  const NDArray x(values, Shape(3), cpu), ones(std::vector<float>(3, 1), Shape(3), cpu);
  const NDArray y = Operator("swish").SetParam("beta", 1.5)(x).Invoke()[0];

  // It is also a node for graphs, and so has a gradient.
  Symbol net = Operator("swish").SetParam("beta", 1.5)(Symbol::Variable("x")).CreateSymbol();
  const NDArray gradient(Shape(3), cpu);
  Executor executor(net, cpu, {x}, {gradient}, {kWriteTo}, {});
  executor.Forward(/*is_train=*/true);
  executor.Backward({ones});

  for (size_t i = 0; i < values.size(); ++i) {
    std::printf("x %.4f  swish %.4f  gradient %.4f\n", values[i], y.At(i), gradient.At(i));
  }

#ifdef _WIN32  // MXNet 1.7.0 can abort as it unloads the library, so leave before it does.
  std::fflush(stdout);
  TerminateProcess(GetCurrentProcess(), 0);
#endif
}
