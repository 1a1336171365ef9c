// A program that handles the frontend through templates, member pointers and subclasses.
#include <mxnet-cpp/MxNetCpp.h>

// Forward declarations, as in a program's own headers.
namespace mxnet {
namespace cpp {
class Executor;
class Monitor;
class NDArray;
class Optimizer;
class Symbol;
}  // namespace cpp
}  // namespace mxnet

namespace mx = mxnet::cpp;

template <typename Class, typename Result, typename... Arguments>
void Bind(Class*, Result (Class::*)(Arguments...)) {}

template <typename Class, typename Result, typename... Arguments>
void Bind(Class*, Result (Class::*)(Arguments...) const) {}

void BindMembers(mx::Monitor* monitor, mx::Executor* executor, mx::NDArray* array,
                 mx::Symbol* symbol, mx::MXDataIter* batches) {
  Bind(monitor, &mx::Monitor::install);
  Bind(monitor, &mx::Monitor::tic);
  Bind(monitor, &mx::Monitor::toc);
  Bind(monitor, &mx::Monitor::toc_print);
  Bind(executor, &mx::Executor::Forward);
  Bind(executor, &mx::Executor::Backward);
  Bind(executor, &mx::Executor::arg_dict);
  Bind(array, &mx::NDArray::Copy);
  Bind(array, &mx::NDArray::GetShape);
  Bind(symbol, &mx::Symbol::Save);
  Bind(symbol, &mx::Symbol::SimpleBind);
  Bind(batches, &mx::MXDataIter::Next);
}

mx::Symbol (*const kActivations[])(mx::Symbol) = {mx::relu, mx::sigmoid, &mx::tanh};
const auto kLoad = &mx::NDArray::LoadToMap;
const std::function<mx::Symbol(const std::string&)> kRead = mx::Symbol::Load;

class QuietMonitor : public mx::Monitor {
 public:
  using Monitor::Monitor;
  bool Watches(const std::string& name) const { return activated && regex_match(name, pattern); }
};

const QuietMonitor kMonitors[] = {{1}, {2, std::regex(".*weight")}};
