// The command line that the examples share.
#ifndef MXNET_EXAMPLE_OPTIONS_H_
#define MXNET_EXAMPLE_OPTIONS_H_

#include <mxnet-cpp/MxNetCpp.h>

#include <iomanip>

namespace example {

namespace mx = mxnet::cpp;

// Options of the form "--name value" or "--name=value". Each writes to a variable, whose first
// value is its default.
class Program {
 public:
  explicit Program(std::string summary) : summary_(std::move(summary)) {}

  void Option(const std::string& name, std::string* value, const std::string& help) {
    options_.push_back({name, help, *value, [=](const std::string& text) { *value = text; }});
  }

  template <typename Number>
  void Option(const std::string& name, Number* value, const std::string& help, double least = 1) {
    std::ostringstream shown;
    shown << *value;
    options_.push_back({name, help, shown.str(), [=](const std::string& text) {
                          std::istringstream in(text);
                          if (in >> *value && in.eof() && *value >= least) return;
                          std::ostringstream message;
                          message << name << " needs a"
                                  << (std::is_integral<Number>::value ? " whole" : "")
                                  << " number of at least " << least << ", not '" << text << "'";
                          throw std::invalid_argument(message.str());
                        }});
  }

  // Reads the options and calls `body`. Returns the exit status: 2 for misuse, 1 for a failure.
  int Run(int argc, char** argv, const std::function<void()>& body) const {
    try {
      if (!Parse(std::vector<std::string>(argv + 1, argv + argc))) {
        PrintHelp(argv[0]);
        return 0;
      }
    } catch (const std::invalid_argument& error) {
      std::cerr << "error: " << error.what() << ". See --help.\n";
      return 2;
    }
    int status = 0;
    try {
      body();
    } catch (const std::exception& error) {
      const std::string text = error.what();
      std::cerr << "error: " << text.substr(0, text.find("\nStack trace")) << '\n';
      status = 1;
    }
    MXNotifyShutdown();
    return status;
  }

 private:
  struct Entry {
    std::string name, help, default_value;
    std::function<void(const std::string&)> set;
  };

  // Returns false if help was asked for.
  bool Parse(const std::vector<std::string>& words) const {
    for (size_t i = 0; i < words.size(); ++i) {
      if (words[i] == "--help" || words[i] == "-h") return false;
      const size_t equals = words[i].find('=');
      const std::string name = words[i].substr(0, equals);
      size_t found = 0;
      while (found < options_.size() && options_[found].name != name) ++found;
      if (found == options_.size()) throw std::invalid_argument("unknown option '" + name + "'");
      if (equals == std::string::npos && ++i == words.size()) {
        throw std::invalid_argument(name + " needs a value");
      }
      options_[found].set(equals == std::string::npos ? words[i] : words[i].substr(equals + 1));
    }
    return true;
  }

  void PrintHelp(const char* command) const {
    std::cout << "usage: " << command << " [--OPTION VALUE]...\n\n" << summary_ << "\n\n";
    for (const Entry& option : options_) {
      std::cout << "  " << std::left << std::setw(16) << option.name << option.help;
      if (!option.default_value.empty()) std::cout << " (default: " << option.default_value << ')';
      std::cout << '\n';
    }
  }

  std::string summary_;
  std::vector<Entry> options_;
};

// Turns "cpu", "gpu" or "gpu:N" into a device that exists.
inline mx::Context FindDevice(const std::string& name) {
  if (name == "cpu") return mx::Context::cpu();
  int id = 0;
  char extra = 0;
  if (name != "gpu" && (std::sscanf(name.c_str(), "gpu:%4d%c", &id, &extra) != 1 || id < 0)) {
    throw std::runtime_error("--device must be cpu, gpu or gpu:N, not '" + name + "'");
  }
  int count = 0;
  if (MXGetGPUCount(&count) != 0) count = 0;  // A CUDA build without a driver.
  if (id >= count) {
    throw std::runtime_error("found no GPU number " + std::to_string(id) +
                             ". It takes a CUDA build of libmxnet and an NVIDIA driver; "
                             "--device cpu runs without them.");
  }
  return mx::Context::gpu(id);
}

}  // namespace example

#endif  // MXNET_EXAMPLE_OPTIONS_H_
