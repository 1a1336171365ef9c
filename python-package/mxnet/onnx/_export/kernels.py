"""The types in which ONNX Runtime computes each operator. MXNet computes most in any type."""

from typing import Any

import numpy as np

_NO_DOUBLES = """
    Acos Acosh Asin Asinh Atan Atanh AveragePool Conv ConvTranspose Cos Cosh Elu Erf
    GlobalAveragePool GlobalMaxPool GRU HardSigmoid InstanceNormalization LeakyRelu LRN LSTM
    MaxRoiPool Multinomial PRelu Resize RNN Selu Sinh Softplus Softsign Tan
"""
_NO_INTEGERS = """
    ArgMax ArgMin BatchNormalization Ceil DepthToSpace Exp Floor Gemm IsNaN Log LogSoftmax MaxPool
    Reciprocal ReduceMean Relu RoiAlign Round Sigmoid Sin Softmax SpaceToDepth Sqrt Tanh
"""
_NO_BYTES = """
    Abs Add Clip Div Equal Greater GreaterOrEqual Less LessOrEqual MatMul Max Min Mod Mul Neg Pad
    Pow ReduceMax ReduceMin ReduceSum Sign Sub TopK Where
"""
_BYTES_AS_INT32 = dict.fromkeys(["bool", "int8", "uint8", "int16"], "int32")
_INTEGERS = ["bool", "int8", "uint8", "int32", "int64"]

# For each operator, the type that stands in for one that it lacks.
_SUBSTITUTES = {
    **dict.fromkeys(_NO_DOUBLES.split(), dict.fromkeys([*_INTEGERS, "float64"], "float32")),
    **dict.fromkeys(_NO_INTEGERS.split(), dict.fromkeys(_INTEGERS, "float64")),
    **dict.fromkeys(_NO_BYTES.split(), _BYTES_AS_INT32),
    "CumSum": {**_BYTES_AS_INT32, "float16": "float32"},
    "Einsum": {**_BYTES_AS_INT32, "float16": "float32"},
    "ReduceProd": {**_BYTES_AS_INT32, "float64": "float32"},
}


def computing_type(op: str, dtype: "np.dtype[Any]") -> "np.dtype[Any]":
    return np.dtype(_SUBSTITUTES.get(op, {}).get(dtype.name, dtype.name))
