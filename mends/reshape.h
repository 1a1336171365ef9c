// Reshape puts the size that -1 stands for on the right axis. After the codes -2 and -4, which
// give more or fewer axes than they take entries, the library picks another or writes past the end.
#ifndef MXFORGE_MENDS_RESHAPE_H_
#define MXFORGE_MENDS_RESHAPE_H_

#include <algorithm>
#include <vector>

#include "registry.h"

namespace mxforge {

using Dimensions = std::vector<nnvm::dim_t>;

enum ReshapeCode { kKeep = 0, kInfer = -1, kKeepRest = -2, kMerge = -3, kSplit = -4 };

inline bool InfersAfterShift(const Dimensions& codes) {
  bool is_shifted = false;
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == kInfer && is_shifted) return true;
    is_shifted |= codes[i] == kKeepRest || codes[i] == kSplit;
    if (codes[i] == kSplit) i += 2;
  }
  return false;
}

// The output's sizes, with kInfer left in its place.
inline Dimensions Decode(const Dimensions& codes, const Dimensions& input) {
  Dimensions output;
  size_t axis = 0;
  const auto next_size = [&]() {
    CHECK(axis < input.size()) << "Reshape: the shape's codes need more axes than the input has";
    return input[axis++];
  };
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == kKeep) {
      output.push_back(next_size());
    } else if (codes[i] == kKeepRest) {
      while (axis < input.size()) output.push_back(next_size());
    } else if (codes[i] == kMerge) {
      output.push_back(next_size());
      output.back() *= next_size();
    } else if (codes[i] == kSplit) {
      CHECK(i + 2 < codes.size()) << "Reshape: -4 needs two sizes after it";
      const nnvm::dim_t whole = next_size(), first = codes[i + 1], second = codes[i + 2];
      const nnvm::dim_t outer = first == kInfer && second > 0 ? whole / second : first;
      const nnvm::dim_t inner = second == kInfer && first > 0 ? whole / first : second;
      CHECK(outer > 0 && outer * inner == whole)
          << "Reshape: cannot split " << whole << " into " << first << " and " << second;
      output.insert(output.end(), {outer, inner});
      i += 2;
    } else {
      output.push_back(codes[i]);
      ++axis;
    }
  }
  return output;
}

inline bool InferReshaped(const Original<mxnet::FInferShape>& infer, const NodeAttrs& attrs,
                          mxnet::ShapeVector* inputs, mxnet::ShapeVector* outputs) {
  const std::string written = Text(attrs, "shape");
  // Parsing takes time, and the fault needs two negative codes.
  if (written.find('-') == written.rfind('-')) return infer(attrs, inputs, outputs);
  const auto parameter = Parameter<mxnet::Tuple<nnvm::dim_t>>(attrs, "shape");
  Dimensions codes(parameter.begin(), parameter.end());
  const bool from_the_right = Flag(attrs, "reverse");
  if (from_the_right) std::reverse(codes.begin(), codes.end());
  if (!InfersAfterShift(codes)) return infer(attrs, inputs, outputs);

  const mxnet::TShape& shape = inputs->front();
  if (!mxnet::shape_is_known(shape)) return false;
  Dimensions input(shape.begin(), shape.end());
  if (from_the_right) std::reverse(input.begin(), input.end());
  Dimensions output = Decode(codes, input);
  if (from_the_right) std::reverse(output.begin(), output.end());

  const nnvm::dim_t count = shape.Size();
  nnvm::dim_t others = 1;
  for (nnvm::dim_t size : output) others *= size == kInfer ? 1 : size;
  CHECK(std::count(output.begin(), output.end(), kInfer) == 1 && others > 0 && count % others == 0)
      << "Reshape: an array of shape " << shape << " cannot take the shape " << written;
  *std::find(output.begin(), output.end(), kInfer) = count / others;
  const mxnet::TShape result(output.begin(), output.end());
  CHECK(!mxnet::shape_is_known(outputs->front()) || outputs->front() == result)
      << "Reshape: " << written << " gives " << result << ", but " << outputs->front()
      << " is expected";
  outputs->front() = result;
  return true;
}

inline void MendReshape() {
  WrapAttribute<mxnet::FInferShape>("Reshape", "FInferShape", InferReshaped);
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_RESHAPE_H_
