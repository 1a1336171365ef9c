// Inferring the shapes and types of a graph's inputs from some of them.
#ifndef MXNET_CPP_INTERNAL_INFERENCE_H_
#define MXNET_CPP_INTERNAL_INFERENCE_H_

#include <map>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/library.h"
#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp_internal {

typedef std::vector<mx_uint> Extents;
typedef std::map<std::string, Extents> NamedExtents;

struct InferredShapes {
  bool complete;
  std::vector<Extents> arguments, states, outputs;  // An unknown extent is 0, and a rank too.
};

inline InferredShapes InferShapes(SymbolHandle symbol, const NamedExtents& known,
                                  bool partial = false) {
  std::vector<const char*> names;
  std::vector<mx_uint> starts(1, 0);
  std::vector<int> extents;
  for (const auto& entry : known) {
    names.push_back(entry.first.c_str());
    for (mx_uint extent : entry.second) extents.push_back(static_cast<int>(extent));
    starts.push_back(static_cast<mx_uint>(extents.size()));
  }
  struct List {
    mx_uint count;
    const int* ranks;
    const int** extents;

    std::vector<Extents> Copy() const {
      std::vector<Extents> shapes(count);
      for (mx_uint i = 0; i < count; ++i) {
        if (ranks[i] > 0) shapes[i] = Extents(extents[i], extents[i] + ranks[i]);
      }
      return shapes;
    }
  } in = {}, out = {}, aux = {};
  int complete = 0;
  const PlainNumbers plain_numbers;
  Check((partial ? MXSymbolInferShapePartialEx : MXSymbolInferShapeEx)(
            symbol, static_cast<mx_uint>(names.size()), names.data(), starts.data(), extents.data(),
            &in.count, &in.ranks, &in.extents, &out.count, &out.ranks, &out.extents, &aux.count,
            &aux.ranks, &aux.extents, &complete),
        "cannot infer the shapes");
  return {complete != 0, in.Copy(), aux.Copy(), out.Copy()};
}

// The shape and type of each argument and auxiliary state, given arrays for some arguments.
class InputLayout {
 public:
  InputLayout(SymbolHandle symbol, const Names& arguments, const NamedArrays& given)
      : arguments_(arguments) {
    NamedExtents shapes;
    std::vector<const char*> names;
    std::vector<int> types;
    for (const std::string& name : arguments) {
      const auto found = given.find(name);
      if (found == given.end()) continue;
      if (found->second.GetDType() == -1) Fail("the argument '" + name + "' is an empty NDArray");
      shapes[name] = found->second.GetShape();
      names.push_back(name.c_str());
      types.push_back(found->second.GetDType());
    }
    shapes_ = InferShapes(symbol, shapes);
    if (shapes_.complete) InferTypes(symbol, names, types);
  }

  bool complete() const { return shapes_.complete; }

  void RequireComplete() const {
    if (complete()) return;
    Names unknown;
    for (size_t i = 0; i < shapes_.arguments.size(); ++i) {
      const cpp::Shape shape(shapes_.arguments[i]);
      if (shape.ndim() == 0 || shape.Size() == 0) unknown.push_back(arguments_[i]);
    }
    Fail("cannot infer every shape; give an array for each input. Still unknown: " + Join(unknown));
  }

  cpp::NDArray RandomArgument(size_t index, const cpp::Context& context) const {
    const int dtype = argument_types_[index];
    if (dtype > kFloat16) return ZeroArgument(index, context);  // Only floats can be sampled.
    cpp::NDArray array(shapes_.arguments[index], context, true, dtype);
    cpp::NDArray::SampleGaussian(0, 1, &array);
    return array;
  }

  cpp::NDArray ZeroArgument(size_t index, const cpp::Context& context) const {
    return NewArray(shapes_.arguments[index], context, argument_types_[index], 0);
  }

  cpp::NDArray State(size_t index, const cpp::Context& context, mx_float value) const {
    return NewArray(shapes_.states[index], context, state_types_[index], value);
  }

 private:
  void InferTypes(SymbolHandle symbol, std::vector<const char*> names,
                  const std::vector<int>& types) {
    mx_uint in_count = 0, out_count = 0, aux_count = 0;
    const int *in = nullptr, *out = nullptr, *aux = nullptr;
    int complete = 0;
    const PlainNumbers plain_numbers;
    Check(MXSymbolInferTypePartial(symbol, static_cast<mx_uint>(names.size()), names.data(),
                                   types.data(), &in_count, &in, &out_count, &out, &aux_count, &aux,
                                   &complete),
          "cannot infer the types");
    for (mx_uint i = 0; i < in_count; ++i) argument_types_.push_back(in[i] < 0 ? 0 : in[i]);
    for (mx_uint i = 0; i < aux_count; ++i) state_types_.push_back(aux[i] < 0 ? 0 : aux[i]);
  }

  Names arguments_;
  InferredShapes shapes_;
  std::vector<int> argument_types_, state_types_;  // float32 where nothing decides.
};

// The auxiliary states that start at 1. BatchNorm marks its variance so, whatever its name.
inline Names StatesStartingAtOne(SymbolHandle symbol, const Names& states) {
  mx_uint count = 0;
  const char** pairs = nullptr;
  Check(MXSymbolListAttr(symbol, &count, &pairs), "cannot list the attributes");
  Params initializers;
  for (mx_uint i = 0; i < count; ++i) {
    if (EndsWith(pairs[2 * i], "$__init__")) initializers[pairs[2 * i]] = pairs[2 * i + 1];
  }
  Names ones;
  for (const std::string& name : states) {
    const std::string& init = initializers[name + "$__init__"];
    if (StartsWith(init, "[\"one") || StartsWith(init, "one") || EndsWith(name, "var")) {
      ones.push_back(name);
    }
  }
  return ones;
}

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_INFERENCE_H_
