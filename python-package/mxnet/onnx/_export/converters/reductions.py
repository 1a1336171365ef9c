"""Sums, extremes and norms along axes, and sorting."""

import numpy as np

from ..node import Node, converts, require
from ..tensor import Size, Tensor, product
from .functions import FLOATS_ONLY, require_floats

_NO_BYTES = "The result must have more than 8 bits."
_NO_INITIAL = "`initial` is not supported."


def _axes(node: Node, key: str = "axis") -> list[int]:
    """An empty tuple names all axes in classic MXNet, and none in `mx.np`."""
    everything = list(range(node.data.rank))
    if node.op.startswith("_np"):
        return everything if node.text(key) == "None" else node.axes(key)
    named = node.axes(key)
    if node.flag("exclude") and named:
        return [axis for axis in everything if axis not in named]
    return named or everything


def _reduce(node: Node, op: str, data: Tensor) -> Tensor:
    return data.reduce(op, _axes(node), node.flag("keepdims"))


def _at_mxnet_rank(node: Node, result: Tensor, reduced: list[int]) -> Tensor:
    """Classic MXNet gives a single number the shape (1,)."""
    return result.reshape(node.shape) if len(reduced) == node.data.rank else result


def _reduction(node: Node, op: str) -> Tensor:
    data = node.data.cast(np.promote_types(node.data.dtype, node.dtype))
    return _at_mxnet_rank(node, _reduce(node, op, data), _axes(node))


def _register(operators: str, op: str, limits: str = "") -> None:
    converts(operators, ignores="dtype", limits=limits)(lambda node: _reduction(node, op))


for _classic, _numpy, _op in [
    ("sum sum_axis", "_np_sum", "ReduceSum"),
    ("prod", "_np_prod", "ReduceProd"),
    ("max", "_np_max", "ReduceMax"),
    ("min", "_np_min", "ReduceMin"),
]:
    _register(_classic, _op)
    _register(_numpy, _op, _NO_INITIAL)


@converts("mean", limits=_NO_BYTES)
@converts("_npi_mean", ignores="dtype", limits=f"{_NO_BYTES} {_NO_INITIAL}")
def mean(node: Node) -> Tensor:
    require(node.dtype.itemsize > 1, f"MXNet's sum and count overflow in {node.dtype}.")
    return _reduction(node, "ReduceMean")


@converts("_np_any _np_all")
def any_or_all(node: Node) -> Tensor:
    return _reduce(node, "ReduceMax" if node.op == "_np_any" else "ReduceMin", node.data.cast(bool))


@converts("norm", ignores="out_dtype", limits=FLOATS_ONLY)
def norm(node: Node) -> Tensor:
    require_floats(node)
    data = node.data.cast(np.result_type(node.data.dtype, node.dtype, "float32"))
    if node.integer("ord") == 1:
        result = _reduce(node, "ReduceSum", abs(data))
    else:
        result = _reduce(node, "ReduceSum", data * data).apply("Sqrt")
    return _at_mxnet_rank(node, result, _axes(node))


@converts("_npi_norm", limits="Only the Euclidean and the Frobenius norm convert.")
def numpy_norm(node: Node) -> Tensor:
    # With flag 0, the order 2 of a matrix is its largest singular value.
    of_elements = node.integer("flag") in (1, -2) or len(_axes(node)) == 1
    require(node.number("ord") == 2 and of_elements, "only the Euclidean norm is supported.")
    result = _reduce(node, "ReduceSum", node.data * node.data).apply("Sqrt")
    return _at_mxnet_rank(node, result, _axes(node))


def _variance(node: Node, axes: list[int], lost_degrees: int) -> Tensor:
    require_floats(node)
    data = node.data.cast(node.dtype)
    deviations = data - data.reduce("ReduceMean", axes, keepdims=True)
    squares = (deviations * deviations).reduce("ReduceSum", axes, node.flag("keepdims"))
    count = product([node.data.size(axis) for axis in axes]) - lost_degrees
    return _at_mxnet_rank(node, squares / node.graph.scalar(count).cast(node.dtype), axes)


@converts("_npi_var _npi_std", ignores="dtype", limits=FLOATS_ONLY)
def variance(node: Node) -> Tensor:
    result = _variance(node, _axes(node), node.integer("ddof"))
    return result.apply("Sqrt") if node.op == "_npi_std" else result


@converts("moments", limits=FLOATS_ONLY)
def moments(node: Node) -> list[Tensor]:
    axes = _axes(node, "axes")
    mean = node.data.reduce("ReduceMean", axes, node.flag("keepdims"))
    return [_at_mxnet_rank(node, mean, axes), _variance(node, axes, 0)]


def _data_and_axis(node: Node) -> tuple[Tensor, int]:
    """Without an axis, an operator works on all elements in a row."""
    if node.has("axis") and node.data.rank:
        return node.data, node.axis()
    return node.data.reshape([-1]), 0


@converts("argmax argmin _npi_argmax _npi_argmin")
def position_of_extreme(node: Node) -> Tensor:
    data, axis = _data_and_axis(node)
    op = "ArgMax" if node.op.endswith("max") else "ArgMin"
    result = data.apply(op, axis=axis, keepdims=int(node.flag("keepdims")))
    return result.reshape(node.shape) if data is not node.data or data.rank == 1 else result


@converts("argmax_channel", limits="The input must be a matrix.")
def position_of_largest_in_row(node: Node) -> Tensor:
    require(node.data.rank == 2, "the input must be a matrix.")
    return node.data.apply("ArgMax", axis=1, keepdims=0)


@converts("_np_cumsum", ignores="dtype")
def cumulative_sum(node: Node) -> Tensor:
    data, axis = _data_and_axis(node)
    return data.cast(node.dtype).apply("CumSum", node.graph.constant(axis, "int32"))


def _sorted(node: Node, count: int) -> list[Tensor]:
    """The first `count` values and their positions, or all of them if it is not positive."""
    data, axis = _data_and_axis(node)
    size: Size = count if count > 0 else data.size(axis)
    return data.apply_for(2, "TopK", [size], axis=axis, largest=int(not node.flag("is_ascend")))


_TIES = "Equal values may come in another order."


@converts("sort")
def sort(node: Node) -> Tensor:
    return _sorted(node, 0)[0]


@converts("argsort", ignores="dtype", limits=_TIES)
def sorting_order(node: Node) -> Tensor:
    return _sorted(node, 0)[1]


@converts("topk", ignores="dtype", limits=_TIES)
def top(node: Node) -> list[Tensor]:
    values, positions = _sorted(node, node.integer("k"))
    if node.text("ret_typ") != "mask":
        choices = {"value": [values], "indices": [positions], "both": [values, positions]}
        return choices[node.text("ret_typ")]
    data, axis = _data_and_axis(node)
    zeros = node.graph.constant(0, data.dtype).expand(data.apply("Shape"))
    ones = node.graph.constant(1, data.dtype).expand(positions.apply("Shape"))
    return [zeros.apply("ScatterElements", positions, ones, axis=axis).reshape_like(node.data)]
