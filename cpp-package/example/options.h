// The command line that the examples share.
#ifndef MXNET_EXAMPLE_OPTIONS_H_
#define MXNET_EXAMPLE_OPTIONS_H_

#include <mxnet-cpp/ndarray.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace example {

namespace mx = mxnet::cpp;

// Options of the form "--name value" or "--name=value". Each writes to a variable, whose first
// value is its default.
class Program {
 public:
  explicit Program(std::string summary) : summary_(std::move(summary)) {}

  void Option(const std::string& name, std::string* value, const std::string& help);
  void Option(const std::string& name, int* value, const std::string& help, double least = 1);
  void Option(const std::string& name, float* value, const std::string& help, double least = 1);

  // Reads the options and calls `body`. Returns the exit status: 2 for misuse, 1 for a failure.
  int Run(int argc, char** argv, const std::function<void()>& body) const;

 private:
  struct Entry {
    std::string name, help, default_value;
    std::function<void(const std::string&)> set;
  };

  template <typename Number>
  void NumberOption(const std::string& name, Number* value, const std::string& help, double least);
  bool Parse(const std::vector<std::string>& words) const;
  void PrintHelp(const char* command) const;

  std::string summary_;
  std::vector<Entry> options_;
};

// Turns "cpu", "gpu" or "gpu:N" into a device that exists.
mx::Context FindDevice(const std::string& name);

}  // namespace example

#ifndef MXNET_EXAMPLE_LINKS_SHARED  // See shared/all.cpp.
#include "shared/options.hpp"
#endif

#endif  // MXNET_EXAMPLE_OPTIONS_H_
