// The inputs that a program has declared: checking them, and what they imply for the outputs.
#ifndef MXNET_CPP_PREDICTOR_DECLARATIONS_H_
#define MXNET_CPP_PREDICTOR_DECLARATIONS_H_

#include <algorithm>
#include <string>
#include <vector>

#include "arrays.h"
#include "mxnet-cpp/predictor.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

typedef std::vector<cpp::inference::ArrayInfo> ArrayInfos;
using cpp::inference::kAnyExtent;

inline std::string DeclaredShapeText(const std::vector<int>& shape) {
  std::string text;
  for (int extent : shape) {
    if (!text.empty()) text += ',';
    text += extent == kAnyExtent ? "any" : ToText(extent);
  }
  return '(' + text + ')';
}

inline void RequireValid(const cpp::inference::ArrayInfo& declared) {
  const std::string subject = "PredictorOptions::inputs gives '" + declared.name + "' the ";
  const int dtype = declared.dtype;
  if ((dtype < kFloat32 || dtype > kBool) && dtype != kBfloat16) {
    Fail(subject + "dtype " + ToText(dtype) + "; it must be from 0 to 7, or 12 for bfloat16");
  }
  for (int extent : declared.shape) {
    if (extent > 0 || extent == kAnyExtent) continue;
    Fail(subject + "extent " + ToText(extent) + "; it must be positive, or kAnyExtent");
  }
}

inline void RequireAsDeclared(const Input& input, const cpp::inference::ArrayInfo& declared) {
  RequireType(declared.name, input.layout.dtype, declared.dtype);
  if (!declared.has_shape) return;
  const Extents& shape = input.layout.shape;
  const auto allows = [](int wanted, mx_uint given) {
    return wanted == kAnyExtent || static_cast<mx_uint>(wanted) == given;
  };
  if (shape.size() == declared.shape.size() &&
      std::equal(declared.shape.begin(), declared.shape.end(), shape.begin(), allows)) {
    return;
  }
  Fail("Shape mismatch: the input '" + declared.name + "' has shape " + ShapeText(shape) +
       ", but the model expects " + DeclaredShapeText(declared.shape));
}

// Inputs as declared, in which each open extent is `batch` on the first axis and `other` elsewhere.
inline Layouts Example(const ArrayInfos& declared, mx_uint batch, mx_uint other) {
  Layouts layouts;
  for (const cpp::inference::ArrayInfo& input : declared) {
    Layout& layout = layouts[input.name];
    layout.dtype = input.dtype;
    for (int extent : input.shape) {
      const mx_uint open = layout.shape.empty() ? batch : other;
      layout.shape.push_back(extent == kAnyExtent ? open : static_cast<mx_uint>(extent));
    }
  }
  return layouts;
}

// Throws if the declared inputs cannot fit the weights. Where more than the batch is open, an
// example that fails proves nothing, so only the types are checked.
inline void RequireDeclarationsFit(const cpp::Symbol& symbol, const NamedArrays& weights,
                                   const ArrayInfos& declared) {
  const Layouts example = Example(declared, 1, 1);
  bool fixed = example == Example(declared, 1, 2);
  for (const cpp::inference::ArrayInfo& input : declared) fixed = fixed && input.has_shape;
  if (fixed) RequireFittingShapes(symbol, weights, example);
  RequireFittingTypes(symbol, weights, example);
}

// The shape of each output, in which an extent is open if it differs between two examples. None if
// the shapes do not follow from the declarations.
inline std::vector<std::vector<int>> OutputShapes(const cpp::Symbol& symbol,
                                                  const NamedArrays& weights,
                                                  const ArrayInfos& inputs) {
  for (const cpp::inference::ArrayInfo& input : inputs) {
    if (!input.has_shape) return {};
  }
  std::vector<Layout> first, second;
  try {
    first = OutputLayouts(symbol, Together(Example(inputs, 1, 96), weights));
    second = OutputLayouts(symbol, Together(Example(inputs, 3, 512), weights));
  } catch (const dmlc::Error&) {
    return {};
  }
  std::vector<std::vector<int>> shapes;
  for (size_t i = 0; i < first.size() && i < second.size(); ++i) {
    const Extents &one = first[i].shape, &other = second[i].shape;
    if (one.size() != other.size()) return {};
    shapes.emplace_back();
    for (size_t axis = 0; axis < one.size(); ++axis) {
      shapes.back().push_back(one[axis] == other[axis] ? static_cast<int>(one[axis]) : kAnyExtent);
    }
  }
  return shapes;
}

inline ArrayInfos DescribeOutputs(const cpp::Symbol& symbol, const NamedArrays& weights,
                                  const ArrayInfos& inputs, const Names& names) {
  const std::vector<std::vector<int>> shapes = OutputShapes(symbol, weights, inputs);
  const InferredTypes types = TypesFrom(symbol, Together(Example(inputs, 1, 1), weights));
  ArrayInfos outputs;
  for (size_t i = 0; i < names.size(); ++i) {
    const int dtype = i < types.outputs.size() ? types.outputs[i] : -1;
    outputs.emplace_back(names[i], dtype);
    if (!shapes.empty()) outputs.back() = {names[i], shapes[i], dtype};
  }
  return outputs;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_DECLARATIONS_H_
