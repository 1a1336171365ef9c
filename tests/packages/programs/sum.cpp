// Prints 5, from an operator that op.h wraps.
#include "mxnet-cpp/MxNetCpp.h"

using namespace mxnet::cpp;

int main() {
  const Context cpu = Context::cpu();
  NDArray values({2.0f, 3.0f}, Shape(2), cpu);
  std::unique_ptr<Executor> executor(sum(Symbol("data")).SimpleBind(cpu, {{"data", values}}));
  executor->Forward(false);
  std::cout << executor->outputs[0].At(0) << "\n";
}
