// Every environment variable that the frontend sets is set here.
#ifndef MXNET_CPP_INTERNAL_ENVIRONMENT_H_
#define MXNET_CPP_INTERNAL_ENVIRONMENT_H_

#include <cstdlib>
#include <string>

namespace mxnet {
namespace cpp_internal {

// Empty if it is not set.
inline std::string EnvironmentVariable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

// An empty value removes the variable.
inline void SetVariable(const char* name, const std::string& value) {
#ifdef _WIN32
  _putenv_s(name, value.c_str());
#else
  if (value.empty()) {
    unsetenv(name);
  } else {
    setenv(name, value.c_str(), 1);
  }
#endif
}

// For a variable that the library reads once, and that child processes must not inherit.
class TemporaryVariable {
 public:
  TemporaryVariable(const char* name, const std::string& value)
      : name_(name), before_(EnvironmentVariable(name)), changed_(before_ != value) {
    if (changed_) SetVariable(name, value);
  }
  ~TemporaryVariable() {
    if (changed_) SetVariable(name_, before_);
  }
  TemporaryVariable(const TemporaryVariable&) = delete;
  TemporaryVariable& operator=(const TemporaryVariable&) = delete;

 private:
  const char* const name_;
  const std::string before_;
  const bool changed_;
};

// libmxnet and oneDNN keep generated code for each shape they meet, the former without a limit.
// Only these variables bound that, and only before main is it safe to set them.
inline bool BoundKernelCaches() {
  for (const char* name : {"MXNET_MKLDNN_CACHE_NUM", "DNNL_PRIMITIVE_CACHE_CAPACITY"}) {
    if (EnvironmentVariable(name).empty()) SetVariable(name, "256");
  }
  return true;
}

#ifndef MXNET_CPP_NO_SETENV
static const bool kKernelCachesAreBounded = BoundKernelCaches();
#endif

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_ENVIRONMENT_H_
