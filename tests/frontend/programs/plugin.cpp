// Registers an optimizer. It is built twice: as an object of host.cpp, and as a shared library.
#include <mxnet-cpp/optimizer.h>

using namespace mxnet::cpp;

#ifdef LINKED_IN
static const int registered = MXNETCPP_REGISTER_OPTIMIZER(from_object, SGDOptimizer);
#else
static const int registered = MXNETCPP_REGISTER_OPTIMIZER(from_library, SGDOptimizer);

__attribute__((visibility("default"))) bool LibraryFinds(const char* name) {
  return std::unique_ptr<Optimizer>(OptimizerRegistry::Find(name)) != nullptr;
}
#endif
