"""Softmax and the normalisation layers."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, constant_of, fixed, require
from .common import along


def _hardmax(x: Symbol, axis: int) -> Symbol:
    require(axis >= 0, "a negative axis of a tensor of unknown rank")
    is_largest = sym.broadcast_equal(x, sym.max(x, axis=axis, keepdims=True))
    return is_largest * (sym.cumsum(is_largest, axis=axis) == 1)


def _along_axis(function: Callable[..., Symbol], node: Node, x: Tensor, *, axis: int) -> Symbol:
    if node.opset >= 13 or axis == -1 or (x.known_shape and x.axis(axis) == x.rank - 1):
        return function(x.symbol, axis=axis if x.known_shape is None else x.axis(axis))
    # Before operator set 13, all axes from `axis` on count as one.
    kept = axis if axis >= 0 else x.axis(axis)
    rows = sym.reshape(x.symbol, (0,) * kept + (-1,))
    return sym.reshape_like(function(rows, axis=kept), x.symbol)


converts("Softmax")(functools.partial(_along_axis, sym.softmax))
converts("LogSoftmax")(functools.partial(_along_axis, sym.log_softmax))
converts("Hardmax")(functools.partial(_along_axis, _hardmax))


def _like(x: Tensor, parameter: Tensor) -> Symbol:
    """A layer's parameters may have another type than its input."""
    return parameter.symbol if parameter.dtype == x.dtype else sym.cast(parameter.symbol, x.dtype)


def _per_channel(x: Tensor, parameter: Tensor) -> Symbol:
    return along(_like(x, parameter), min(1, x.rank - 1), x.rank)


@converts(
    "BatchNormalization",
    "SpatialBN",
    ignores=["is_test"],
    limits="`training_mode` must be 0, and `spatial` 1.",
)
def batch_norm(
    node: Node,
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
) -> Any:
    is_float32 = all(t.dtype == np.float32 for t in (node.outputs[0], scale, mean))
    if not is_float32 or mean.value is None or variance.value is None:
        centred = sym.broadcast_sub(x.symbol, _per_channel(x, mean))
        factor = _per_channel(x, scale) * sym.rsqrt(_per_channel(x, variance) + epsilon)
        result = sym.broadcast_add(sym.broadcast_mul(centred, factor), _per_channel(x, bias))
    else:
        # MXNet updates the statistics in training, so they get variables that nothing else reads.
        states = [node.store.constant(t.name, constant_of(t)).symbol for t in (mean, variance)]
        result = sym.BatchNorm(
            x.symbol,
            scale.symbol,
            bias.symbol,
            *states,
            eps=epsilon,
            momentum=momentum,
            fix_gamma=False,
            cudnn_off=epsilon < 0.99e-5,  # cuDNN takes no smaller epsilon than 1e-5.
        )
    return result if x.known_shape is None else node.result(result, x.shape)


def _standardized(x: Symbol, axes: Sequence[int], epsilon: float) -> list[Symbol]:
    """Return the values with mean 0 and variance 1 over `axes`, the mean, and the scale."""
    mean = sym.mean(x, axis=tuple(axes), keepdims=True)
    centred = sym.broadcast_sub(x, mean)
    scale = sym.rsqrt(sym.mean(sym.square(centred), axis=tuple(axes), keepdims=True) + epsilon)
    return [sym.broadcast_mul(centred, scale), mean, scale]


@converts("InstanceNormalization")
def instance_norm(node: Node, x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float) -> Symbol:
    standard = _standardized(x.symbol, range(2, x.rank), epsilon)[0]
    scaled = sym.broadcast_mul(standard, _per_channel(x, scale))
    return sym.broadcast_add(scaled, _per_channel(x, bias))


@converts("GroupNormalization", ignores=["stash_type"])
def group_norm(
    node: Node, x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float, num_groups: int
) -> Tensor:
    standard = _standardized(sym.reshape(x.symbol, (0, num_groups, -1)), [2], epsilon)[0]
    # There is one scale for each group until operator set 21, and then one for each channel.
    scaled = sym.reshape(standard, (0, *fixed(scale.shape, "the scale"), -1))
    scaled = sym.broadcast_mul(scaled, along(scale.symbol, 1, 3))
    result = sym.broadcast_add(scaled, along(bias.symbol, 1, 3))
    return node.result(sym.reshape_like(result, x.symbol), x.shape)


@converts("LayerNormalization", ignores=["stash_type"])
def layer_norm(
    node: Node, x: Tensor, scale: Tensor, bias: Tensor | None = None, *, axis: int, epsilon: float
) -> list[Symbol]:
    axes = range(x.axis(axis), x.rank)
    is_plain = len(axes) == 1 and bias and scale.shape == bias.shape == x.shape[-1:]
    if bias and is_plain and not any(output.is_used for output in node.outputs[1:]):
        return [sym.LayerNorm(x.symbol, scale.symbol, bias.symbol, eps=epsilon)]
    standard, *statistics = _standardized(x.symbol, axes, epsilon)
    scaled = sym.broadcast_mul(standard, scale.symbol)
    return [sym.broadcast_add(scaled, bias.symbol) if bias else scaled, *statistics]


@converts("LpNormalization")
def lp_norm(node: Node, x: Tensor, *, axis: int, p: int) -> Symbol:
    require(p in (1, 2), f"p={p}")
    norm = sym.norm(x.symbol, ord=p, axis=axis, keepdims=True)
    return sym.broadcast_div(x.symbol, norm + (norm == 0))


@converts(
    "LRN", limits="The input must have four axes, `size` must be odd, and float64 is refused."
)
def local_response_norm(
    node: Node, x: Tensor, *, size: int, alpha: float, beta: float, bias: float
) -> Symbol:
    require(size % 2 and x.rank == 4, f"size={size} on a tensor of rank {x.rank}")
    require(x.dtype == np.float32, "float64")
    return sym.LRN(x.symbol, nsize=size, alpha=alpha, beta=beta, knorm=bias)
