/// \file
/// Watching the arrays inside a running graph.
#ifndef MXNET_CPP_MONITOR_H_
#define MXNET_CPP_MONITOR_H_

#include <exception>
#include <functional>
#include <memory>
#include <regex>
#include <string>
#include <tuple>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/executor.h"
#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp {

/// The L2 norm over the square root of the size.
inline NDArray _default_monitor_func(const NDArray& array);

/// Collects a statistic of node outputs, arguments and auxiliary states, between tic() and toc().
class Monitor {
 public:
  /// Reduces an array to its statistic.
  typedef std::function<NDArray(const NDArray&)> StatFunc;
  /// The step, the array's name and its statistic.
  typedef std::tuple<int, std::string, NDArray> Stat;

  /// Is active on every `every`-th step, for the arrays whose whole name matches `names`.
  // A template, so that only the programs that make a Monitor pay for compiling std::regex.
  template <typename Regex = std::regex>
  Monitor(int every, typename std::common_type<Regex>::type names = Regex(".*"),
          StatFunc statistic = _default_monitor_func)
      : interval(every), pattern(names), stat_func(statistic), matches_(&Matches<Regex>) {
    if (every < 1) cpp_internal::Fail("Monitor: the interval must be positive");
  }
  /// \{
  /// Executors go on reporting to the original.
  Monitor(const Monitor&) = default;
  Monitor& operator=(const Monitor&) = default;
  /// \}
  ~Monitor();

  /// Watches `executor`, and with `monitor_all` the inputs of its nodes too. Either object may be
  /// destroyed first.
  void install(Executor* executor, bool monitor_all = false);
  /// Starts a step: call it before Forward().
  void tic();
  /// Ends the step and returns what was collected.
  std::vector<Stat> toc();
  /// Ends the step and logs what was collected.
  void toc_print();

 protected:
  /// Takes ownership of one array of a running executor, and records it.
  static void executor_callback(const char* name, NDArrayHandle handle, void* monitor);

  int interval;                 ///< The steps from one active step to the next.
  std::regex pattern;           ///< The names to record.
  StatFunc stat_func;           ///< The statistic.
  std::vector<Executor*> exes;  ///< The executors being watched.
  int step = 0;                 ///< The calls of toc() so far.
  bool activated = false;       ///< Whether this step is being recorded.
  std::vector<Stat> stats;      ///< What this step has recorded.

 private:
  template <typename Regex>
  static bool Matches(const std::string& name, const Regex& regex) {
    return std::regex_match(name, regex);
  }

  void Record(const std::string& name, const NDArray& array);
  void ForgetDeletedExecutors();

  bool (*matches_)(const std::string&, const std::regex&);
  // One for each of `exes`, which owns it. It points at this monitor, or is null afterwards.
  std::vector<std::weak_ptr<void>> links_;
  std::exception_ptr error_;
};

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/monitor.hpp"

#endif  // MXNET_CPP_MONITOR_H_
