// A model as it was given: in files, in memory, or as a symbol and arrays.
#ifndef MXNET_CPP_PREDICTOR_SOURCE_H_
#define MXNET_CPP_PREDICTOR_SOURCE_H_

#include <string>

#include "mxnet-cpp/internal/array_file.h"
#include "mxnet-cpp/internal/shape_rules.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

struct Source {
  cpp::Symbol symbol;
  NamedArrays params;
  bool numpy;  // Whether it is known to be in NumPy mode. Its operators may tell so too.
};

inline Source GivenModel(const cpp::Symbol& symbol, const NamedArrays& params) {
  return {symbol, params, ShapeRules::Current() != 0};
}

inline Source ModelInFiles(const std::string& prefix, unsigned epoch) {
  std::string number = ToText(epoch);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  const std::string params_file = prefix + '-' + number + ".params";
  const ShapeRules classic(false);
  Source source = GivenModel(cpp::Symbol::Load(prefix + "-symbol.json"), NamedArrays());
  source.params = cpp::NDArray::LoadToMap(params_file);
  if (IsNumpyModeFile(params_file)) source.numpy = true;
  return source;
}

inline Source ModelInMemory(const std::string& json, const void* params, size_t size) {
  if (params == nullptr) Fail("Predictor::FromMemory: the parameters are a null pointer");
  const ShapeRules classic(false);
  Source source = GivenModel(cpp::Symbol::LoadJSON(json), NamedArrays());
  source.params = cpp::NDArray::LoadFromBufferToMap(params, size);
  if (IsNumpyModeBuffer(params, size)) source.numpy = true;
  return source;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_SOURCE_H_
