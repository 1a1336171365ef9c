// Explaining why inputs do not fit a model. The library blames the first weight that disagrees
// with them, and cannot infer an input from weights, so we search for a shape that fits.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_MISMATCH_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_MISMATCH_H_

#include <algorithm>
#include <string>

#include "mxnet-cpp/internal/predictor/arrays.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

class ShapeSearch {
 public:
  ShapeSearch(const cpp::Symbol& symbol, const NamedArrays& weights, const Inputs& inputs)
      : symbol_(symbol), arguments_(symbol.ListArguments()), weights_(weights) {
    for (const Input& input : inputs) shapes_[*input.name] = input.shape;
  }

  bool Fits() const {
    NamedExtents shapes = shapes_;
    for (const auto& weight : weights_) shapes[weight.first] = weight.second.GetShape();
    InferredShapes inferred;
    return TryInfer(shapes, &inferred);
  }

  // A shape for the input `name` with which all fit, or none.
  Extents Find(const std::string& name) {
    Extents& shape = shapes_[name];
    const Extents given = shape;
    for (const Extents& start : Readings(given)) {
      shape = start;
      for (int round = 0; round < 3 && !Fits() && Improve(&shape);) ++round;
      if (Fits()) return Exchange(&shape, given);
    }
    // Some operators, such as dot, imply nothing about their weights.
    const Extents first = FirstWeight();
    for (size_t i = 0; i < first.size() && !given.empty(); ++i) {
      (shape = given).back() = first[i];
      if (Fits()) return Exchange(&shape, given);
    }
    shape = given;
    return Extents();
  }

 private:
  // How many of the graph's arguments the inputs agree with, and in which way the next differs.
  struct Agreement {
    size_t count;
    bool too_small;
  };

  static Extents Exchange(Extents* shape, Extents other) {
    shape->swap(other);
    return other;
  }

  Extents FirstWeight() const {
    for (const std::string& name : arguments_) {
      if (weights_.count(name)) return weights_.at(name).GetShape();
    }
    return Extents();
  }

  // What the caller may have meant: the shape itself, its channels first, with a batch axis
  // added or taken away, and the shapes of the other inputs.
  std::vector<Extents> Readings(const Extents& given) const {
    std::vector<Extents> readings;
    if (given.size() == 4 && given[3] <= 4) {
      readings.push_back({given[0], given[3], given[1], given[2]});
    }
    if (given.size() > 1) readings.push_back(given);
    readings.push_back(Extents(given.size() + 1, 1));
    std::copy(given.begin(), given.end(), readings.back().begin() + 1);
    if (given.size() > 2) readings.push_back(Extents(given.begin() + 1, given.end()));
    for (const auto& other : shapes_) {
      if (other.second != given) readings.push_back(other.second);
    }
    if (given.size() < 3 && !given.empty()) readings.push_back({given[0], 1, 224, 224});
    return readings;
  }

  bool TryInfer(const NamedExtents& shapes, InferredShapes* inferred) const {
    try {
      *inferred = InferShapes(symbol_.GetHandle(), shapes, true);
      return true;
    } catch (const dmlc::Error&) {
      return false;
    }
  }

  // Compares the weights that the inputs imply with the saved ones. Inputs that imply nothing
  // are mostly smaller than a kernel.
  Agreement Measure() const {
    InferredShapes implied;
    if (!TryInfer(shapes_, &implied)) return {0, true};
    for (size_t i = 0; i < implied.arguments.size(); ++i) {
      const auto weight = weights_.find(arguments_[i]);
      const Extents& shape = implied.arguments[i];
      if (weight == weights_.end() || shape.empty() || CountOf(shape) == 0) continue;
      if (shape != weight->second.GetShape()) return {i, CountOf(shape) < weight->second.Size()};
    }
    return {arguments_.size(), false};
  }

  // Changes one axis, or both sides of an image, so that more weights agree.
  bool Improve(Extents* shape) {
    const size_t rank = shape->size(), agreed = Measure().count;
    if (rank == 4 && (Bisect(shape, 2, 4, agreed) || Bisect(shape, 1, 2, agreed))) return true;
    for (size_t axis = rank; axis > 1; --axis) {
      if (Bisect(shape, axis - 1, axis, agreed)) return true;
    }
    return false;
  }

  // Gives one extent to the axes [begin, end). Implied weights grow with it, if they change.
  bool Bisect(Extents* shape, size_t begin, size_t end, size_t agreed) {
    const Extents before = *shape;
    for (mx_uint low = 1, high = end - begin > 1 ? 1 << 12 : 1 << 20; low <= high;) {
      const mx_uint middle = low + (high - low) / 2;
      for (size_t axis = begin; axis < end; ++axis) (*shape)[axis] = middle;
      const Agreement agreement = Measure();
      if (agreement.count > agreed) return true;
      agreement.too_small ? low = middle + 1 : high = middle - 1;
    }
    *shape = before;
    return false;
  }

  cpp::Symbol symbol_;
  Names arguments_;
  const NamedArrays& weights_;
  NamedExtents shapes_;
};

// The type that the weights imply for an input, or -1.
inline int ExpectedDType(const cpp::Symbol& symbol, const NamedArrays& weights,
                         const std::string& input) {
  std::vector<const char*> names;
  std::vector<int> dtypes;
  for (const auto& weight : weights) {
    names.push_back(weight.first.c_str());
    dtypes.push_back(weight.second.GetDType());
  }
  const size_t index = IndexOf(symbol.ListArguments(), input);
  mx_uint count = 0, unused_count = 0;
  const int *arguments = nullptr, *unused = nullptr;
  int complete = 0;
  const PlainNumbers plain_numbers;
  const int status = MXSymbolInferTypePartial(
      symbol.GetHandle(), static_cast<mx_uint>(names.size()), names.data(), dtypes.data(), &count,
      &arguments, &unused_count, &unused, &unused_count, &unused, &complete);
  return status == 0 && index < count ? arguments[index] : -1;
}

// The message for a call that failed with the library's `error`.
inline std::string Explain(const std::string& error, const cpp::Symbol& symbol,
                           const NamedArrays& weights, const Inputs& inputs) {
  ShapeSearch search(symbol, weights, inputs);
  const bool fits = search.Fits();
  Names given;
  for (const Input& input : inputs) {
    const std::string subject = "the input '" + *input.name + "' ";
    const Extents shape = fits ? Extents() : search.Find(*input.name);
    if (!shape.empty()) {
      return "Shape mismatch: " + subject + "has shape " + ShapeText(input.shape) +
             ", but the model expects a shape such as " + ShapeText(shape);
    }
    const int dtype = fits ? ExpectedDType(symbol, weights, *input.name) : -1;
    if (dtype != -1 && dtype != input.dtype) {
      return "Type mismatch: " + subject + "holds " + DTypeName(input.dtype) +
             ", but the model expects " + DTypeName(dtype);
    }
    given.push_back("'" + *input.name + "' is " + Described(input.shape, input.dtype));
  }
  return "cannot run the model on these inputs (" + Join(given) + "): " + error;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_MISMATCH_H_
