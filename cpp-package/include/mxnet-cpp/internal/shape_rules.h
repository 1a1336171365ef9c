// Switching between the classic shapes and NumPy's, in which a rank or an extent may be 0.
#ifndef MXNET_CPP_INTERNAL_SHAPE_RULES_H_
#define MXNET_CPP_INTERNAL_SHAPE_RULES_H_

#include <cstring>
#include <vector>

#include "mxnet-cpp/base.h"

namespace mxnet {
namespace cpp_internal {

// While one lives, this thread has NumPy's shapes or the classic ones. A program that has chosen
// NumPy's for all of its threads keeps them.
class ShapeRules {
 public:
  explicit ShapeRules(bool numpy) : before_(Current()) {
    changed_ = before_ != kEverywhere && numpy != (before_ != 0);
    if (changed_) MXSetIsNumpyShape(numpy, &before_);
  }
  ~ShapeRules() {
    if (changed_) MXSetIsNumpyShape(before_, &before_);
  }
  ShapeRules(const ShapeRules&) = delete;
  ShapeRules& operator=(const ShapeRules&) = delete;

  static int Current() {
    int rules = 0;
    MXIsNumpyShape(&rules);
    return rules;
  }

 private:
  enum { kEverywhere = 2 };
  int before_;
  bool changed_;
};

// The same, but it leaves the program's choice alone unless NumPy's shapes are needed.
class NumpyShapesIf : ShapeRules {
 public:
  explicit NumpyShapesIf(bool needed) : ShapeRules(needed || Current() != 0) {}
};

inline bool HasRankZero(NDArrayHandle array) {
  int rank = -1;
  const int* extents = nullptr;
  return array != nullptr && MXNDArrayGetShapeEx(array, &rank, &extents) == 0 && rank == 0;
}

// The classic rules take a scalar for an array of unknown shape. An operator may then read beyond
// its one element, and a file cannot be read past it.
inline bool HasScalar(const std::vector<NDArrayHandle>& arrays) {
  for (NDArrayHandle array : arrays) {
    if (!HasRankZero(array)) continue;
    const ShapeRules numpy(true);  // Now an unknown shape has rank -1.
    if (HasRankZero(array)) return true;
  }
  return false;
}

// Whether the network was written with Python's mx.np, and so needs NumPy's shapes.
inline bool UsesNumpyOperators(SymbolHandle symbol) {
  const char* json = nullptr;
  if (symbol == nullptr || MXSymbolSaveToJSON(symbol, &json) != 0) return false;
  return std::strstr(json, R"("op": "_np)") != nullptr;
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_SHAPE_RULES_H_
