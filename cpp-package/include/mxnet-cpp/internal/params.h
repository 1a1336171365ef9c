// Parameters travel to libmxnet as text.
#ifndef MXNET_CPP_INTERNAL_PARAMS_H_
#define MXNET_CPP_INTERNAL_PARAMS_H_

#include <initializer_list>
#include <limits>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/library.h"
#include "mxnet-cpp/internal/numbers.h"
#include "mxnet-cpp/shape.h"

namespace mxnet {
namespace cpp_internal {

typedef std::map<std::string, std::string> Params;

// The common types skip the stream, which is slow to construct.
inline std::string ToText(const std::string& value) { return value; }
inline std::string ToText(const char* value) {
  if (value == nullptr) Fail("SetParam: the value is a null pointer");
  return value;
}
inline std::string ToText(bool value) { return value ? "1" : "0"; }
inline std::string ToText(int value) { return std::to_string(value); }
inline std::string ToText(unsigned value) { return std::to_string(value); }
inline std::string ToText(long value) { return std::to_string(value); }
inline std::string ToText(unsigned long value) { return std::to_string(value); }
inline std::string ToText(long long value) { return std::to_string(value); }
inline std::string ToText(unsigned long long value) { return std::to_string(value); }
inline std::string ToText(float value) { return RealText(value, Reader::kDmlc); }
inline std::string ToText(double value) { return RealText(value, Reader::kDmlc); }
inline std::string ToText(const cpp::Shape& value) { return ShapeText(value.data(), value.ndim()); }

template <typename T>
std::string ToText(const T& value) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(std::numeric_limits<double>::max_digits10);
  stream << value;
  return stream.str();
}

inline std::string ElementText(float value) { return RealText(value, Reader::kStream); }
inline std::string ElementText(double value) { return RealText(value, Reader::kStream); }
template <typename T>
std::string ElementText(const T& value) {
  return cpp_internal::ToText(value);
}

template <typename T>
std::string ToText(const nnvm::Tuple<T>& values) {
  std::string text = "[";
  for (const T& value : values) text += (text.size() > 1 ? "," : "") + ElementText(value);
  return text + ']';
}

template <typename T>
std::string ToText(const dmlc::optional<T>& value) {
  return value ? cpp_internal::ElementText(*value) : "None";
}

template <typename T>
std::string ToText(const dmlc::optional<nnvm::Tuple<T>>& values) {
  return values ? cpp_internal::ToText(*values) : "None";
}

// Parameters in braces, which are far cheaper than a Params to compile and to make.
struct Setting {
  const char* key;
  std::string value;
};
typedef std::initializer_list<Setting> Settings;

// The two parallel arrays that the C API takes. They point into strings that others own.
struct ParamArrays {
  ParamArrays() {}
  explicit ParamArrays(const Params& params) {
    keys.reserve(params.size() + 1);
    values.reserve(params.size() + 1);
    for (const auto& param : params) Add(param.first.c_str(), param.second.c_str());
  }

  ParamArrays& Add(const char* key, const char* value) {
    keys.push_back(key);
    values.push_back(value);
    return *this;
  }

  mx_uint size() const { return static_cast<mx_uint>(keys.size()); }

  std::vector<const char*> keys;
  std::vector<const char*> values;
};

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PARAMS_H_
