"""Operators that make constant or random tensors."""

import math

import numpy as np

from ..node import Node, converts, require
from ..tensor import Size, Tensor, product

_INFERRED = (
    "A size that is left to be inferred must be fixed, or a multiple of open sizes of the inputs."
)
_WHOLE_STEPS = "In float16, `start` and `step` must be whole numbers."
_RANDOM = "The numbers are not MXNet's, but have the same distribution."


def _declared_sizes(node: Node) -> list[Size]:
    """Gluon leaves the batch size of initial states unknown, for MXNet to infer."""
    declared = node.integers("shape") or [0] * len(node.shape)
    if declared == list(node.shape):
        return [*declared]
    if set(node.readers) == {"RNN"}:
        return [node.shape[0], 1, node.shape[2]]  # Its converter expands them to the batch.
    return [size if size > 0 else node.inferred_size(axis) for axis, size in enumerate(declared)]


def _filled(node: Node, value: float) -> Tensor:
    sizes = node.data.apply("Shape") if node.inputs else _declared_sizes(node)
    return node.graph.constant(value, node.dtype).expand(sizes)


@converts("_zeros _npi_zeros", ignores="dtype", limits=_INFERRED)
@converts("zeros_like")
def zeros(node: Node) -> Tensor:
    return _filled(node, 0)


@converts("_ones _npi_ones", ignores="dtype", limits=_INFERRED)
@converts("ones_like")
def ones(node: Node) -> Tensor:
    return _filled(node, 1)


@converts("_full", ignores="dtype", limits=_INFERRED)
@converts("_npi_full_like", ignores="dtype")
def full(node: Node) -> Tensor:
    return _filled(node, node.number("fill_value" if node.inputs else "value"))


def _steps(node: Node, count: Size, start: float) -> Tensor:
    """MXNet casts the start and the step to the result's type before it counts."""
    step = node.number("step")
    whole = start % 1 == step % 1 == 0
    require(whole or node.dtype != "float16", "in float16 MXNet drops fractions of start and step.")
    places = node.graph.range(count) // node.integer("repeat")
    return places.cast(node.dtype) * step + start


@converts(
    "_arange _npi_arange", ignores="dtype", limits=f"{_WHOLE_STEPS} `infer_range` is not supported."
)
def arange(node: Node) -> Tensor:
    start = node.number("start")
    # A single bound is the stop.
    return _steps(node, node.shape[0], start if node.has("stop") else 0)


@converts("_contrib_arange_like", limits=_WHOLE_STEPS)
def arange_like(node: Node) -> Tensor:
    if node.has("axis"):
        return _steps(node, node.data.size(node.axis()), node.number("start"))
    return _steps(node, product(node.data.sizes()), node.number("start")).reshape_like(node.data)


@converts("_eye _npi_eye", ignores="N M dtype")
def eye(node: Node) -> Tensor:
    rows, columns = node.shape
    return node.graph.constant(np.eye(rows, columns, node.integer("k")), node.dtype)


def _draw(op: str, like: Tensor) -> Tensor:
    """Numbers that are uniform between 0 and 1, or standard normal."""
    return like.cast("float32").apply(op).cast(like.dtype)


@converts("_random_uniform _random_uniform_like", ignores="dtype", limits=_RANDOM)
def uniform(node: Node) -> Tensor:
    low, high = node.number("low"), node.number("high")
    return _draw("RandomUniformLike", _filled(node, 0)) * (high - low) + low


@converts("_random_normal _random_normal_like", ignores="dtype", limits=_RANDOM)
def normal(node: Node) -> Tensor:
    return _draw("RandomNormalLike", _filled(node, 0)) * node.number("scale") + node.number("loc")


@converts("_sample_uniform _sample_normal", ignores="dtype", limits=_RANDOM)
def sample_for_each_element(node: Node) -> Tensor:
    shape, rank = node.integers("shape"), node.data.rank
    new_axes = range(rank, rank + len(shape))
    first, second = (tensor.cast(node.dtype).unsqueeze(new_axes) for tensor in node.inputs)
    like = first.expand([*node.data.sizes(), *shape])
    if node.op == "_sample_uniform":
        return _draw("RandomUniformLike", like) * (second - first) + first
    return _draw("RandomNormalLike", like) * second + first


@converts("_sample_multinomial", ignores="dtype", limits=f"{_RANDOM} `get_prob` is not supported.")
def multinomial(node: Node) -> Tensor:
    data, shape = node.data, node.integers("shape")
    require(not node.flag("get_prob"), "get_prob is not supported.")
    logits = data.cast("float32").reshape([-1, data.size(-1)]).apply("Log")
    draws = logits.apply("Multinomial", sample_size=math.prod(shape))
    return draws.reshape([*data.sizes()[:-1], *shape] or node.shape)
