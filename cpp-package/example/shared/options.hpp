// Definitions for options.h.
#include <cstdio>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "../options.h"

namespace example {

template <typename Number>
void Program::NumberOption(const std::string& name, Number* value, const std::string& help,
                           double least) {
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

void Program::Option(const std::string& name, std::string* value, const std::string& help) {
  options_.push_back({name, help, *value, [=](const std::string& text) { *value = text; }});
}

void Program::Option(const std::string& name, int* value, const std::string& help, double least) {
  NumberOption(name, value, help, least);
}

void Program::Option(const std::string& name, float* value, const std::string& help, double least) {
  NumberOption(name, value, help, least);
}

int Program::Run(int argc, char** argv, const std::function<void()>& body) const {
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

// Returns false if help was asked for.
bool Program::Parse(const std::vector<std::string>& words) const {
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

void Program::PrintHelp(const char* command) const {
  std::cout << "usage: " << command << " [--OPTION VALUE]...\n\n" << summary_ << "\n\n";
  for (const Entry& option : options_) {
    std::cout << "  " << std::left << std::setw(16) << option.name << option.help;
    if (!option.default_value.empty()) std::cout << " (default: " << option.default_value << ')';
    std::cout << '\n';
  }
}

mx::Context FindDevice(const std::string& name) {
  if (name == "cpu") return mx::Context::cpu();
  int id = 0;
  char extra = 0;
  if (name != "gpu" && (std::sscanf(name.c_str(), "gpu:%4d%c", &id, &extra) != 1 || id < 0)) {
    throw std::runtime_error("--device must be cpu, gpu or gpu:N, not '" + name + "'");
  }
  try {
    const mx::NDArray trial(mx::Shape(1), mx::Context::gpu(id));
  } catch (const dmlc::Error& error) {
    throw std::runtime_error(std::string(error.what()) + ". --device cpu runs without a GPU.");
  }
  return mx::Context::gpu(id);
}

}  // namespace example
