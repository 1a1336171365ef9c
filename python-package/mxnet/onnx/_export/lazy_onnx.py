# mypy: ignore-errors
"""The onnx package, imported on first use, with the tables that it once had as `onnx.mapping`."""

import importlib
from types import SimpleNamespace

import numpy as np

_DTYPES = (
    "float16",
    "float32",
    "float64",
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
)


def __getattr__(name):
    if name.startswith("_"):
        raise AttributeError(name)
    onnx = importlib.import_module("onnx")
    if name != "mapping":
        return getattr(onnx, name)
    codes = {dtype: onnx.helper.np_dtype_to_tensor_dtype(dtype) for dtype in map(np.dtype, _DTYPES)}
    return SimpleNamespace(
        NP_TYPE_TO_TENSOR_TYPE=codes,
        TENSOR_TYPE_TO_NP_TYPE={code: dtype for dtype, code in codes.items()},
    )
