# mypy: ignore-errors
"""Arithmetic with a number, and sampling."""

import numpy as np

from . import lazy_onnx as onnx
from .builder import converts

_ARITHMETIC = {
    "_plus_scalar": "Add",
    "_minus_scalar": "Sub",
    "_mul_scalar": "Mul",
    "_div_scalar": "Div",
    "_power_scalar": "Pow",
    "_maximum_scalar": "Max",
    "_minimum_scalar": "Min",
}
_REVERSED = {"_rminus_scalar": "Sub", "_rdiv_scalar": "Div", "_rpower_scalar": "Pow"}


@converts(*_ARITHMETIC, *_REVERSED)
def convert_arithmetic(b):
    number = b.constant(float(b.attrs.get("scalar", 1)), b.dtype)
    if b.op in _REVERSED:
        return b.add(_REVERSED[b.op], number, b.inputs[0])
    return b.add(_ARITHMETIC[b.op], b.inputs[0], number)


@converts("_sample_multinomial")
def convert_multinomial(b):
    shape = b.ints("shape")
    if b.rank != 2 or len(shape) > 1 or b.flag("get_prob"):
        raise NotImplementedError(
            "only a matrix of probabilities and one sample size are supported."
        )
    draws = b.add("Multinomial", b.add("Log", b.inputs[0]), sample_size=shape[0] if shape else 1)
    draws = b.add(
        "Cast",
        draws,
        to=onnx.mapping.NP_TYPE_TO_TENSOR_TYPE[np.dtype(b.attrs.get("dtype", "int32"))],
    )
    return draws if shape else b.add("Reshape", draws, [-1])
