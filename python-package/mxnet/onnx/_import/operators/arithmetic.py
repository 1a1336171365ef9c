"""Operators that work on each element alone."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, require, stored_as
from .common import alike, require_broadcast

_IN_FLOAT64 = "Integers are exact up to 2^53."

_UNARY: dict[str, Callable[[Symbol], Symbol]] = {
    "Abs": sym.abs,
    "Acos": sym.arccos,
    "Acosh": sym.arccosh,
    "Asin": sym.arcsin,
    "Asinh": sym.arcsinh,
    "Atan": sym.arctan,
    "Atanh": sym.arctanh,
    "Ceil": sym.ceil,
    "Cos": sym.cos,
    "Cosh": sym.cosh,
    "Erf": sym.erf,
    "Exp": sym.exp,
    "Floor": sym.floor,
    "IsNaN": lambda x: sym.broadcast_not_equal(x, x),
    "Log": sym.log,
    "Neg": sym.negative,
    "Not": sym.logical_not,
    "Reciprocal": sym.reciprocal,
    "Relu": sym.relu,
    "Sigmoid": sym.sigmoid,
    "Sign": sym.sign,
    "Sin": sym.sin,
    "Sinh": sym.sinh,
    "Softplus": lambda x: sym.relu(x) + sym.log1p(sym.exp(-sym.abs(x))),
    "Softsign": sym.softsign,
    "Sqrt": sym.sqrt,
    "Tan": sym.tan,
    "Tanh": sym.tanh,
}
_BINARY = {
    "Add": sym.broadcast_add,
    "And": sym.broadcast_logical_and,
    "Equal": sym.broadcast_equal,
    "Greater": sym.broadcast_greater,
    "GreaterOrEqual": sym.broadcast_greater_equal,
    "Less": sym.broadcast_lesser,
    "LessOrEqual": sym.broadcast_lesser_equal,
    "Mul": sym.broadcast_mul,
    "Or": sym.broadcast_logical_or,
    "Sub": sym.broadcast_sub,
    "Xor": sym.broadcast_logical_xor,
}
_VARIADIC = {"Max": sym.broadcast_maximum, "Min": sym.broadcast_minimum, "Sum": sym.broadcast_add}


def _unary(function: Callable[[Symbol], Symbol], node: Node, x: Tensor) -> Symbol:
    return function(x.symbol)


def _binary(
    function: Callable[[Symbol, Symbol], Symbol],
    node: Node,
    a: Tensor,
    b: Tensor,
    *,
    broadcast: int = 0,
    axis: int | None = None,
) -> Symbol:
    second = b.symbol
    if broadcast and axis is not None:
        # Before operator set 7, `axis` says where the second input's axes lie among the first's.
        for _ in range(a.rank - a.axis(axis) - max(b.rank, 1)):
            second = sym.expand_dims(second, -1)
    require_broadcast(a, b)
    if a.dtype != b.dtype:
        second = sym.cast(second, stored_as(a.dtype))  # An exponent may have a type of its own.
    return function(a.symbol, second)


def _variadic(function: Callable[[Symbol, Symbol], Symbol], node: Node, *xs: Tensor) -> Symbol:
    require_broadcast(*xs)
    return functools.reduce(function, [x.symbol for x in xs])


for _name, _function in _UNARY.items():
    converts(_name)(functools.partial(_unary, _function))
for _name, _function in _BINARY.items():
    converts(_name, any_type=True)(functools.partial(_binary, _function))
for _name, _function in _VARIADIC.items():
    converts(_name, any_type=True)(functools.partial(_variadic, _function))
# In integers, MXNet's division by zero would end the process.
converts("Div", limits=_IN_FLOAT64)(functools.partial(_binary, sym.broadcast_div))
converts("Pow", limits=_IN_FLOAT64)(functools.partial(_binary, sym.broadcast_power))


@converts("Mean")
def mean(node: Node, *xs: Tensor) -> Symbol:
    return _variadic(sym.broadcast_add, node, *xs) / len(xs)


@converts("Mod", limits=f"Floating-point numbers need `fmod=1`. {_IN_FLOAT64}")
def modulo(node: Node, a: Tensor, b: Tensor, *, fmod: int) -> Symbol:
    require_broadcast(a, b)
    if fmod:
        remainder = sym.broadcast_mod(sym.abs(a.symbol), sym.abs(b.symbol))
        return sym.broadcast_mul(remainder, sym.sign(a.symbol))
    require(node.outputs[0].dtype.kind != "f", "fmod=0 for floating-point numbers")
    quotient = sym.floor(sym.broadcast_div(a.symbol, b.symbol))
    return sym.broadcast_sub(a.symbol, sym.broadcast_mul(quotient, b.symbol))


@converts("Round")
def round_to_even(node: Node, x: Tensor) -> Symbol:
    is_tie = sym.abs(x.symbol - sym.trunc(x.symbol)) == 0.5
    return sym.where(is_tie, 2 * sym.round(x.symbol / 2), sym.round(x.symbol))


@converts("IsInf")
def is_infinite(node: Node, x: Tensor, *, detect_negative: int, detect_positive: int) -> Symbol:
    infinity = node.constant(np.inf, x.dtype)
    positive = sym.broadcast_equal(x.symbol, infinity) * detect_positive
    return positive + sym.broadcast_equal(-x.symbol, infinity) * detect_negative


@converts("Where", any_type=True)
def where(node: Node, condition: Tensor, x: Tensor, y: Tensor) -> Symbol:
    require_broadcast(condition, x, y)
    tensors = (condition, x, y)
    symbols = [tensor.symbol for tensor in tensors]
    if condition.known_shape is None or len({tensor.known_shape for tensor in tensors}) > 1:
        symbols = alike(symbols, [stored_as(tensor.dtype) for tensor in tensors])
    return sym.where(*symbols)


@converts("Clip", any_type=True)
def clip(node: Node, x: Tensor, min: Any = None, max: Any = None) -> Symbol:
    low, high = (bound.value if isinstance(bound, Tensor) else bound for bound in (min, max))
    if x.dtype == np.float32 and low is not None and high is not None and -1e38 < low < high < 1e38:
        return sym.clip(x.symbol, np.asarray(low).item(), np.asarray(high).item())

    result = x.symbol
    for bound, limit in (min, sym.broadcast_maximum), (max, sym.broadcast_minimum):
        if isinstance(bound, Tensor):
            result = limit(result, bound.symbol)
        elif bound is not None:
            with np.errstate(over="ignore"):  # The default is float32's largest, even in float16.
                result = limit(result, node.constant(bound, x.dtype))
    return result


@converts("Cast", any_type=True, ignores=["saturate", "round_mode"])
def cast(node: Node, x: Tensor, *, to: int | str) -> Symbol:
    """The result is given the output's type by the caller, as every converter's is."""
    require(isinstance(to, int), "the Cast of operator set 1")
    return cast_like(node, x)


@converts("CastLike", any_type=True, ignores=["saturate", "round_mode"])
def cast_like(node: Node, x: Tensor, _example: Tensor | None = None) -> Symbol:
    if node.outputs[0].dtype == np.bool_:
        return sym.broadcast_not_equal(x.symbol, sym.zeros_like(x.symbol))
    return x.symbol


@converts("LeakyRelu")
def leaky_relu(node: Node, x: Tensor, *, alpha: float) -> Symbol:
    return sym.LeakyReLU(x.symbol, act_type="leaky", slope=alpha)


@converts("Elu")
def elu(node: Node, x: Tensor, *, alpha: float) -> Symbol:
    return sym.LeakyReLU(x.symbol, act_type="elu", slope=alpha)


@converts("Selu")
def selu(node: Node, x: Tensor, *, alpha: float, gamma: float) -> Symbol:
    return gamma * elu(node, x, alpha=alpha)


@converts("PRelu")
def prelu(node: Node, x: Tensor, slope: Tensor) -> Symbol:
    slopes = slope.symbol
    if node.opset < 7 and slope.rank == 1:  # It then had one slope for each channel.
        slopes = sym.reshape(slopes, (-1,) + (1,) * (x.rank - 2))
    require_broadcast(x, slope)
    return sym.where(x.symbol < 0, sym.broadcast_mul(x.symbol, slopes), x.symbol)


@converts("HardSigmoid")
def hard_sigmoid(node: Node, x: Tensor, *, alpha: float, beta: float) -> Symbol:
    return sym.clip(x.symbol * alpha + beta, 0, 1)


@converts("Gelu")
def gelu(node: Node, x: Tensor, *, approximate: str) -> Symbol:
    value = x.symbol
    if approximate == "tanh":
        curve = sym.tanh(math.sqrt(2 / math.pi) * (value + 0.044715 * value * sym.square(value)))
    else:
        require(approximate == "none", f"approximate='{approximate}'")
        curve = sym.erf(value / math.sqrt(2))
    return 0.5 * value * (1 + curve)
