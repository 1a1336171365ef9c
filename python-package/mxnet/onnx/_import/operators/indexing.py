"""Operators that pick or place values by their positions."""

from typing import Any

from mxnet import symbol as sym

from ..converters import Node, converts
from ..sizes import Open, Size, divide
from ..tensors import Symbol, Tensor, fixed, ints_of, require, sizes_of, stored_as
from .common import MOST_AXES, alike, along, replaced, transposed, without_axes

_WRAPS = "An index that is out of range, which is an error in ONNX, wraps around."
# Exporters write "to the end" as a number at least this large.
_FAR = 2**31 - 1


@converts(
    "Slice",
    any_type=True,
    limits="The bounds must be constants. An end may also be the size of a tensor, "
    "which must then not lie beyond the axis.",
)
def slice_up(
    node: Node, x: Tensor, starts: Any, ends: Any, axes: Any = None, steps: Any = None
) -> Tensor:
    firsts = fixed(sizes_of(starts), "the start of a slice")
    bounds = zip(
        [x.axis(axis) for axis in ints_of(axes)] or range(len(firsts)),
        firsts,
        sizes_of(ends),
        ints_of(steps) or [1] * len(firsts),
        strict=True,
    )
    result = x.symbol
    shape: list[Size | None] = list(x.shape)
    for axis, start, end, step in bounds:
        size = x.shape[axis]
        if isinstance(end, Open):
            if start < 0 or step < 0:
                fixed([end], "a slice that counts from the back")
            if not _reaches(end, size):
                ruler = along(node.store.ruler(end), axis, x.rank)
                result = sym.slice_like(result, sym.cast(ruler, stored_as(x.dtype)), axes=(axis,))
                size = end
            end = _FAR
        result, length = _slice_axis(result, x.rank, axis, size, slice(start, end, step))
        shape = replaced(shape, axis, length)
    return node.result(result, shape)


def _reaches(end: Open, size: Size) -> bool:
    """Whether `end` is at least `size`, whatever the open sizes turn out to be."""
    return end.factor >= size if isinstance(size, int) else divide(end, size) is not None


def _slice_axis(
    x: Symbol, rank: int, axis: int, size: Size, part: slice
) -> tuple[Symbol, Size | None]:
    """Return a part of one axis, and its length."""
    start, end, step = part.start, part.stop, part.step
    if (start, step) == (0, 1) and end >= _FAR:
        return x, size
    length = None
    if isinstance(size, int):
        # Unlike Python, ONNX takes a start before the axis as its first element in any direction.
        start, end, step = slice(max(start, -size), end, step).indices(size)
        length = len(range(start, end, step))
        require(length, "an empty result")
        end = None if end < 0 else end
        if step == 1:
            return sym.slice_axis(x, axis, start, end), length
    require(rank <= MOST_AXES, f"such a slice of more than {MOST_AXES} axes")
    whole = (None,) * axis
    start, end = (bound if bound is None or abs(bound) < _FAR else None for bound in (start, end))
    return sym.slice(x, (*whole, start), (*whole, end), (*whole, step)), length


@converts("Gather", any_type=True, limits=_WRAPS)
def gather(node: Node, x: Tensor, indices: Tensor, *, axis: int) -> Symbol:
    taken = sym.take(x.symbol, indices.symbol, axis=axis, mode="wrap")
    return without_axes(taken, [x.axis(axis)], x.rank) if indices.known_shape == () else taken


def _from_the_front(node: Node, indices: Symbol, size: Size) -> Symbol:
    """Return indices as float64, each within the axis."""
    indices, length = sym.cast(indices, "float64"), node.number(size, "float64")
    laps = sym.floor(sym.broadcast_div(indices, length))
    return indices - sym.broadcast_mul(laps, length)


@converts("GatherElements", any_type=True, limits=_WRAPS)
def gather_elements(node: Node, x: Tensor, indices: Tensor, *, axis: int) -> Symbol:
    coordinates = [
        _from_the_front(node, indices.symbol, x.shape[place])
        if place == x.axis(axis)
        else along(node.positions(size, "float64"), place, x.rank)
        for place, size in enumerate(indices.shape)
    ]
    return sym.gather_nd(x.symbol, sym.stack(*alike(coordinates, ["float64"] * x.rank)))


def _coordinates(node: Node, x: Tensor, indices: Tensor) -> Symbol:
    """ONNX has the coordinates of one element along the last axis, and MXNet along the first."""
    (count,) = fixed(indices.shape[-1:], "the last axis of the indices")
    rows = sym.expand_dims(indices.symbol, 0) if indices.rank == 1 else indices.symbol
    columns = sym.split(rows, num_outputs=count, axis=-1, squeeze_axis=True)
    return sym.stack(*(_from_the_front(node, columns[i], x.shape[i]) for i in range(count)))


@converts("GatherND", any_type=True, limits=f"`batch_dims` must be 0. {_WRAPS}")
def gather_nd(node: Node, x: Tensor, indices: Tensor) -> Symbol:
    taken = sym.gather_nd(x.symbol, _coordinates(node, x, indices))
    if indices.rank > 1:
        return taken
    return without_axes(taken, [0], 1 + x.rank - fixed(indices.shape, "the indices")[0])


@converts(
    "ScatterND", any_type=True, limits=f"The sizes must be fixed, and `reduction` none. {_WRAPS}"
)
def scatter_nd(node: Node, x: Tensor, indices: Tensor, updates: Tensor) -> Symbol:
    shape, places = fixed(x.shape, "scattering"), _coordinates(node, x, indices)
    values = updates.symbol
    if indices.rank == 1 and updates.rank:
        values = sym.expand_dims(values, 0)
    is_new = sym.scatter_nd(sym.ones_like(values), places, shape)
    return sym.where(is_new, sym.scatter_nd(values, places, shape), x.symbol)


@converts("OneHot", limits="The depth must be a constant.")
def one_hot(node: Node, indices: Tensor, depth: Tensor, values: Tensor, *, axis: int) -> Symbol:
    (classes,) = ints_of(depth)
    whole = sym.trunc(indices.symbol)
    rank = indices.rank + 1
    is_on = sym.one_hot(whole + (whole < 0) * classes, classes, dtype="int32")
    rows = sym.take(values.symbol, is_on if indices.rank else sym.reshape(is_on, (-1,)))
    order = list(range(rank - 1))
    order.insert(axis % rank, rank - 1)
    return sym.cast(transposed(rows, order), stored_as(node.outputs[0].dtype))
