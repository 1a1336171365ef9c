// Looks for the optimizers that plugin.cpp registers.
#include <mxnet-cpp/optimizer.h>

using namespace mxnet::cpp;

bool LibraryFinds(const char* name);

int main() {
  for (const char* name : {"from_object", "from_library", "from_nowhere"}) {
    if (std::unique_ptr<Optimizer>(OptimizerRegistry::Find(name))) std::cout << name << ' ';
  }
  std::cout << LibraryFinds("from_object") << '\n';
}
