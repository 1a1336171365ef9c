"""Operators that sum, search or sort along axes."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, ints_of
from .common import along, require_few_axes

Reduction = Callable[..., Symbol]


def _log_sum_exp(x: Symbol, axis: Any, keepdims: bool) -> Symbol:
    def shift(keep: bool) -> Symbol:
        """The largest value, which keeps `exp` in range. It must itself be finite."""
        return sym.clip(sym.max(x, axis=axis, keepdims=keep), -3e38, 3e38)

    total = sym.sum(sym.exp(sym.broadcast_sub(x, shift(True))), axis=axis, keepdims=keepdims)
    return sym.log(total) + shift(keepdims)


_REDUCTIONS: dict[str, Reduction] = {
    "ReduceL1": lambda x, **axes: sym.sum(sym.abs(x), **axes),
    "ReduceL2": lambda x, **axes: sym.sqrt(sym.sum(sym.square(x), **axes)),
    "ReduceLogSum": lambda x, **axes: sym.log(sym.sum(x, **axes)),
    "ReduceLogSumExp": _log_sum_exp,
    "ReduceMax": sym.max,
    "ReduceMean": sym.mean,
    "ReduceMin": sym.min,
    "ReduceProd": sym.prod,
    "ReduceSum": sym.sum,
    "ReduceSumSquare": lambda x, **axes: sym.sum(sym.square(x), **axes),
}


def _reduce(
    function: Reduction,
    node: Node,
    x: Tensor,
    axes: Any = None,
    *,
    keepdims: int,
    noop_with_empty_axes: int = 0,
) -> Symbol:
    chosen = ints_of(axes)
    if not chosen and noop_with_empty_axes:
        # Each element is reduced alone, so that ReduceL1, for one, still drops the sign.
        return function(sym.expand_dims(x.symbol, 0), axis=0, keepdims=False)
    if chosen and x.known_shape is not None:
        chosen = tuple(sorted({x.axis(axis) for axis in chosen}))
        long_axes = [axis for axis, size in enumerate(x.shape) if size != 1]
        require_few_axes((axis in chosen for axis in long_axes), "reducing")
    return function(x.symbol, axis=chosen or None, keepdims=bool(keepdims))


for _name, _function in _REDUCTIONS.items():
    converts(_name)(functools.partial(_reduce, _function))


def _position_of(
    function: Reduction,
    node: Node,
    x: Tensor,
    *,
    axis: int,
    keepdims: int,
    select_last_index: int = 0,
) -> Symbol:
    # MXNet returns the position in the input's type, and float32 counts only to 2^24.
    values = sym.cast(x.symbol, "float64")
    if not select_last_index:
        return function(values, axis, bool(keepdims))
    axis = x.axis(axis)
    from_the_back = function(sym.flip(values, axis), axis, bool(keepdims))
    return sym.broadcast_sub(node.number(x.shape[axis], "float64") - 1, from_the_back)


converts("ArgMax")(functools.partial(_position_of, sym.argmax))
converts("ArgMin")(functools.partial(_position_of, sym.argmin))


@converts(
    "TopK",
    ignores=["sorted"],
    limits="`k` must be a constant. Equal values of float64 may come in any order.",
)
def top_k(node: Node, x: Tensor, k: Any, *, axis: int, largest: int = 1) -> list[Symbol]:
    axis = x.axis(axis)
    options = {"axis": axis, "k": ints_of(k)[0], "is_ascend": not largest}
    keys = x.symbol
    if node.outputs[0].dtype != np.float64:
        # ONNX puts the earlier of equal values first. Float64 has spare bits for the position.
        keys = sym.minimum(sym.maximum(sym.cast(keys, "float64"), -1e39), 1e39)
        positions = along(node.positions(x.shape[axis], "float64"), axis, x.rank)
        nudges = sym.broadcast_mul(sym.abs(keys) * 2**-52 + 1e-100, positions)
        keys = keys - nudges if largest else keys + nudges
    indices = sym.topk(keys, ret_typ="indices", dtype="int32", **options)
    return [sym.topk(x.symbol, ret_typ="value", **options), indices]


@converts("CumSum", limits="The axis must be a constant.")
def running_sum(node: Node, x: Tensor, axis: Tensor, *, exclusive: int, reverse: int) -> Symbol:
    place = x.axis(ints_of(axis)[0])
    values = sym.flip(x.symbol, place) if reverse else x.symbol
    if exclusive:
        zeros = sym.zeros_like(sym.slice_axis(values, place, 0, 1))
        values = sym.slice_axis(sym.concat(zeros, values, dim=place), place, 0, -1)
    sums = sym.cumsum(values, axis=place)
    return sym.flip(sums, place) if reverse else sums
