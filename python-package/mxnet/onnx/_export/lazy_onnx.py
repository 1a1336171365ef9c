"""The onnx package for Apache's helper functions, which users' own converters call.

It is imported on first use, and has the tables that onnx once had as `onnx.mapping`.
"""

import importlib
from types import SimpleNamespace
from typing import Any

import numpy as np

_DTYPES = "bool float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    onnx = importlib.import_module("onnx")
    if name != "mapping":
        return getattr(onnx, name)
    dtypes = map(np.dtype, _DTYPES.split())
    codes = {dtype: onnx.helper.np_dtype_to_tensor_dtype(dtype) for dtype in dtypes}
    return SimpleNamespace(
        NP_TYPE_TO_TENSOR_TYPE=codes,
        TENSOR_TYPE_TO_NP_TYPE={code: dtype for dtype, code in codes.items()},
    )
