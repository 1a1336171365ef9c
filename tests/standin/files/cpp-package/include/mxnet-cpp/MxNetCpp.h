// The stand-in's own frontend, for cpp_package=upstream.
#include <mxnet/c_api.h>

namespace mxnet {
namespace cpp {

inline int StandinVersion() {
  int version = 0;
  MXGetVersion(&version);
  return version;
}

}  // namespace cpp
}  // namespace mxnet
