// The shapes and types of arrays: inferring them, and saying why some do not fit a model.
#ifndef MXNET_CPP_PREDICTOR_LAYOUTS_H_
#define MXNET_CPP_PREDICTOR_LAYOUTS_H_

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "mxnet-cpp/internal/shape_rules.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

struct Layout {
  size_t Count() const {
    size_t count = 1;
    for (mx_uint extent : shape) count *= extent;
    return count;
  }

  size_t Bytes() const {
    static const size_t widths[] = {4, 8, 2, 1, 4, 1, 8, 1};
    return Count() * (dtype == kBfloat16 ? 2 : widths[dtype]);
  }

  size_t SampleBytes() const { return Bytes() / shape[0]; }
  std::string Text() const { return DTypeName(dtype) + (" of shape " + ShapeText(shape)); }

  bool operator==(const Layout& other) const {
    return dtype == other.dtype && shape == other.shape;
  }
  bool operator<(const Layout& other) const {
    return std::tie(dtype, shape) < std::tie(other.dtype, other.shape);
  }

  Extents shape;
  int dtype;  // -1 if it is unknown.
};

typedef std::map<std::string, Layout> Layouts;

inline Layout LayoutOf(const cpp::NDArray& array) { return {array.GetShape(), array.GetDType()}; }

// The layouts of `inputs` and of `weights`.
inline Layouts Together(Layouts inputs, const NamedArrays& weights) {
  for (const auto& weight : weights) inputs[weight.first] = LayoutOf(weight.second);
  return inputs;
}

inline InferredShapes ShapesFrom(const cpp::Symbol& symbol, const Layouts& known, bool partial) {
  NamedExtents shapes;
  for (const auto& entry : known) shapes[entry.first] = entry.second.shape;
  return InferShapes(symbol.GetHandle(), shapes, partial);
}

struct InferredTypes {
  std::vector<int> arguments, outputs;  // -1 where nothing decides.
};

inline InferredTypes TypesFrom(const cpp::Symbol& symbol, const Layouts& known) {
  std::vector<const char*> names;
  std::vector<int> dtypes;
  for (const auto& entry : known) {
    names.push_back(entry.first.c_str());
    dtypes.push_back(entry.second.dtype);
  }
  mx_uint argument_count = 0, output_count = 0, state_count = 0;
  const int *arguments = nullptr, *outputs = nullptr, *states = nullptr;
  int complete = 0;
  const PlainNumbers plain_numbers;
  Check(MXSymbolInferTypePartial(symbol.GetHandle(), static_cast<mx_uint>(names.size()),
                                 names.data(), dtypes.data(), &argument_count, &arguments,
                                 &output_count, &outputs, &state_count, &states, &complete),
        "cannot infer the types");
  return {std::vector<int>(arguments, arguments + argument_count),
          std::vector<int>(outputs, outputs + output_count)};
}

// The layout of each output, or none if a shape stays unknown. Throws if `known` does not fit.
inline std::vector<Layout> OutputLayouts(const cpp::Symbol& symbol, const Layouts& known) {
  const InferredShapes shapes = ShapesFrom(symbol, known, false);
  const InferredTypes types = TypesFrom(symbol, known);
  std::vector<Layout> layouts;
  for (size_t i = 0; shapes.complete && i < types.outputs.size(); ++i) {
    layouts.push_back({shapes.outputs[i], types.outputs[i]});
  }
  return layouts;
}

// The type that the weights imply for an input, or -1. The library cannot infer it backwards
// through every layer, so failing that we look for the only type of float that fits.
inline int ImpliedType(const cpp::Symbol& symbol, const NamedArrays& weights,
                       const std::string& input) {
  const size_t index = IndexOf(symbol.ListArguments(), input);
  const std::vector<int> inferred = TypesFrom(symbol, Together(Layouts(), weights)).arguments;
  if (index < inferred.size() && inferred[index] != -1) return inferred[index];
  std::vector<int> fitting;
  for (int dtype : {kFloat32, kFloat64, kFloat16, kBfloat16}) {
    try {
      TypesFrom(symbol, Together({{input, Layout{Extents(), dtype}}}, weights));
      fitting.push_back(dtype);
    } catch (const dmlc::Error&) {
      continue;
    }
  }
  return fitting.size() == 1 ? fitting[0] : -1;
}

// Names the first weight whose shape is not the one that `inputs` imply. Empty if there is none.
inline std::string FirstConflict(const cpp::Symbol& symbol, const NamedArrays& weights,
                                 const Layouts& inputs) {
  std::vector<Extents> implied;
  try {
    implied = ShapesFrom(symbol, inputs, true).arguments;
  } catch (const dmlc::Error&) {
    return "";
  }
  const Names names = symbol.ListArguments();
  for (size_t i = 0; i < implied.size(); ++i) {
    const auto weight = weights.find(names[i]);
    const bool known = !implied[i].empty() && Layout{implied[i], kFloat32}.Count() > 0;
    if (weight == weights.end() || !known || weight->second.GetShape() == implied[i]) continue;
    return "For that, '" + names[i] + "' would need shape " + ShapeText(implied[i]) +
           ", but it has " + ShapeText(weight->second.GetShape());
  }
  return "";
}

inline void RequireFittingShapes(const cpp::Symbol& symbol, const NamedArrays& weights,
                                 const Layouts& inputs) {
  try {
    ShapesFrom(symbol, Together(inputs, weights), true);
  } catch (const dmlc::Error& error) {
    Names given;
    for (const auto& input : inputs) {
      given.push_back("the input '" + input.first + "' has shape " + ShapeText(input.second.shape));
    }
    const std::string conflict = FirstConflict(symbol, weights, inputs);
    Fail("Shape mismatch: " + Join(given) + ". " + (conflict.empty() ? error.what() : conflict));
  }
}

inline void RequireType(const std::string& input, int given, int expected) {
  if (expected == -1 || given == expected) return;
  Fail("Type mismatch: the input '" + input + "' holds " + DTypeName(given) +
       ", but the model expects " + DTypeName(expected));
}

inline void RequireFittingTypes(const cpp::Symbol& symbol, const NamedArrays& weights,
                                const Layouts& inputs) {
  try {
    TypesFrom(symbol, Together(inputs, weights));
  } catch (const dmlc::Error&) {
    for (const auto& input : inputs) {
      RequireType(input.first, input.second.dtype, ImpliedType(symbol, weights, input.first));
    }
    throw;
  }
}

// The library blames the first weight that disagrees with the inputs. This names the inputs.
inline void RequireFit(const cpp::Symbol& symbol, const NamedArrays& weights,
                       const Layouts& inputs) {
  RequireFittingShapes(symbol, weights, inputs);
  RequireFittingTypes(symbol, weights, inputs);
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_LAYOUTS_H_
