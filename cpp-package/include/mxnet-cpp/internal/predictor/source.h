// A model as it was given, and whether it was made in NumPy mode.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_SOURCE_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_SOURCE_H_

#include <string>

#include "mxnet-cpp/internal/predictor/passes.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

struct Source {
  cpp::Symbol symbol;
  NamedArrays params;
  bool numpy;
};

inline Source GivenModel(const cpp::Symbol& symbol, const NamedArrays& params) {
  return {symbol, params, ShapeRules::Current() != 0 || HasNumpyOperators(Graph(symbol))};
}

// The parameter file records its mode, but the library tells it only by refusing the other.
inline Source ReadModel(const std::string& prefix, unsigned epoch) {
  std::string number = ToText(epoch);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  const std::string graph_file = prefix + "-symbol.json";
  const std::string params_file = prefix + '-' + number + ".params";
  const ShapeRules classic(false);
  Source source = GivenModel(cpp::Symbol::Load(graph_file), NamedArrays());
  try {
    source.params = cpp::NDArray::LoadToMap(params_file);
  } catch (const dmlc::Error& error) {
    if (!Has(error.what(), "np shape semantics")) throw;
    const ShapeRules numpy(source.numpy = true);
    source.params = cpp::NDArray::LoadToMap(params_file);
  }
  return source;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_SOURCE_H_
