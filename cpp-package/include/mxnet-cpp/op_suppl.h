/// \file
/// Operator wrappers that op.h does not generate.
#ifndef MXNET_CPP_OP_SUPPL_H_
#define MXNET_CPP_OP_SUPPL_H_

#include <string>

#include "mxnet-cpp/operator.h"
#include "mxnet-cpp/shape.h"

namespace mxnet {
namespace cpp {

/// \{
/// Element-wise, on two symbols.
inline Symbol _Plus(Symbol lhs, Symbol rhs) { return cpp_internal::Combine("_Plus", lhs, rhs); }
inline Symbol _Minus(Symbol lhs, Symbol rhs) { return cpp_internal::Combine("_Minus", lhs, rhs); }
inline Symbol _Mul(Symbol lhs, Symbol rhs) { return cpp_internal::Combine("_Mul", lhs, rhs); }
inline Symbol _Div(Symbol lhs, Symbol rhs) { return cpp_internal::Combine("_Div", lhs, rhs); }
inline Symbol _Mod(Symbol lhs, Symbol rhs) { return cpp_internal::Combine("_Mod", lhs, rhs); }
inline Symbol _Power(Symbol lhs, Symbol rhs) { return cpp_internal::Combine("_Power", lhs, rhs); }
inline Symbol _Maximum(Symbol lhs, Symbol rhs) {
  return cpp_internal::Combine("_Maximum", lhs, rhs);
}
inline Symbol _Minimum(Symbol lhs, Symbol rhs) {
  return cpp_internal::Combine("_Minimum", lhs, rhs);
}
/// \}

/// \{
/// Element-wise, with a scalar on the right.
inline Symbol _PlusScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_PlusScalar", lhs, scalar);
}
inline Symbol _MinusScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_MinusScalar", lhs, scalar);
}
inline Symbol _MulScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_MulScalar", lhs, scalar);
}
inline Symbol _DivScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_DivScalar", lhs, scalar);
}
inline Symbol _ModScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_ModScalar", lhs, scalar);
}
inline Symbol _PowerScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_PowerScalar", lhs, scalar);
}
inline Symbol _MaximumScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_MaximumScalar", lhs, scalar);
}
inline Symbol _MinimumScalar(Symbol lhs, mx_float scalar) {
  return cpp_internal::Combine("_MinimumScalar", lhs, scalar);
}
/// \}

/// \{
/// Element-wise, with a scalar on the left.
inline Symbol _RMinusScalar(mx_float scalar, Symbol rhs) {
  return cpp_internal::Combine("_RMinusScalar", rhs, scalar);
}
inline Symbol _RDivScalar(mx_float scalar, Symbol rhs) {
  return cpp_internal::Combine("_RDivScalar", rhs, scalar);
}
inline Symbol _RModScalar(mx_float scalar, Symbol rhs) {
  return cpp_internal::Combine("_RModScalar", rhs, scalar);
}
inline Symbol _RPowerScalar(mx_float scalar, Symbol rhs) {
  return cpp_internal::Combine("_RPowerScalar", rhs, scalar);
}
/// \}

/// Crops the last two axes of `data` to those of `crop_like`, or to `h_w` if `num_args` is 1.
inline Symbol Crop(const std::string& symbol_name, int num_args, Symbol data, Symbol crop_like,
                   Shape offset = Shape(0, 0), Shape h_w = Shape(0, 0), bool center_crop = false) {
  return Operator("Crop")
      .SetParam("num_args", num_args)
      .SetParam("offset", offset)
      .SetParam("h_w", h_w)
      .SetParam("center_crop", center_crop)(data, num_args == 1 ? Symbol() : crop_like)
      .CreateSymbol(symbol_name);
}

/// An activation chosen by name: "relu", "sigmoid", "softrelu", "softsign" or "tanh".
inline Symbol Activation(const std::string& symbol_name, Symbol data, const std::string& act_type) {
  return Operator("Activation")
      .SetParam("act_type", act_type)
      .SetInput("data", data)
      .CreateSymbol(symbol_name);
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_OP_SUPPL_H_
