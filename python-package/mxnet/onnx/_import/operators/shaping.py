"""Operators that read shapes, make tensors of a shape, or rearrange values."""

import itertools
from typing import Any

import numpy as np
from mxnet import symbol as sym

from ..converters import Node, Output, converts
from ..sizes import Open, Shape, Size, divide, product
from ..tensors import (
    FIX_SIZES,
    Symbol,
    Tensor,
    constant_of,
    fixed,
    ints_of,
    require,
    sizes_of,
    stored_as,
)
from .common import MOST_AXES, replaced, require_few_axes, transposed, with_rank, without_axes

_FROM_SHAPES = "The shape must be a constant, or be made of the sizes of other tensors."


@converts("Shape", any_type=True)
def shape_of(node: Node, x: Tensor, *, start: int = 0, end: int | None = None) -> Symbol:
    sizes = sym.shape_array(x.symbol)
    if start == 0 and end is None:
        return sizes
    first, last, _ = slice(start, end).indices(x.rank)
    return sym.slice_axis(sizes, 0, first, last)


@converts("Size", any_type=True)
def size_of(node: Node, x: Tensor) -> Symbol:
    return sym.size_array(x.symbol)


@converts("ConstantOfShape", any_type=True, limits=_FROM_SHAPES)
def constant_of_shape(node: Node, shape: Tensor, *, value: Any = 0) -> Tensor:
    sizes, dtype = sizes_of(shape), node.outputs[0].dtype
    filled = sym.broadcast_add(node.zeros(sizes, dtype), node.constant(value, dtype))
    return node.result(filled, sizes)


@converts("Range", any_type=True, limits="It must be constant, or count from 0 to a size by 1.")
def range_of(node: Node, start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    (size,) = sizes_of(limit)
    if ints_of(start) != (0,) or ints_of(delta) != (1,):
        fixed([size], "a range that does not count from 0 by 1")
    return node.result(sym.cast(node.positions(size, "float64"), limit.dtype), [size])


@converts("Reshape", any_type=True, limits=_FROM_SHAPES)
def reshape(node: Node, x: Tensor, shape: Any, *, allowzero: int = 0) -> Tensor:
    target = sizes_of(shape)
    require(not (allowzero and 0 in target), "an empty result")
    if x.known_shape is None:
        numbers = fixed(target, "reshaping a tensor of unknown rank")
        unknown = [size if size > 0 else None for size in numbers]
        return node.result(sym.reshape(x.symbol, numbers or (1,)), unknown)

    sizes = [x.shape[x.axis(axis)] if size == 0 else size for axis, size in enumerate(target)]
    rest = divide(product(x.shape), product(size for size in sizes if size != -1))
    result = [rest if size == -1 else size for size in sizes]
    if not any(isinstance(size, Open) for size in target):
        return node.result(sym.reshape(x.symbol, target or (1,)), result)
    return node.result(_reshaped(node, x, result), result)


def _reshaped(node: Node, x: Tensor, shape: list[Size | None]) -> Symbol:
    """Reshape to sizes of which some are open, and one may be None."""

    def code(axis: int, size: Size | None) -> int:
        """MXNet copies the input's size for a 0, and works out one -1."""
        if isinstance(size, int):
            return size
        return 0 if x.shape[axis : axis + 1] == (size,) else -1

    codes = [code(axis, size) for axis, size in enumerate(shape)]
    if codes.count(-1) <= 1:
        return sym.reshape(x.symbol, codes)
    sizes = tuple(size for size in shape if size is not None)
    if len(sizes) < len(shape):
        raise NotImplementedError(f"the size -1 cannot be worked out. {FIX_SIZES}.")
    return sym.reshape_like(x.symbol, node.zeros(sizes, x.dtype))


@converts("Flatten", any_type=True)
def flatten(node: Node, x: Tensor, *, axis: int) -> Any:
    if axis == 1 and x.known_shape is None:
        return node.result(sym.flatten(x.symbol), [None, None])
    kept = axis + x.rank if axis < 0 else axis
    rows = sym.expand_dims(x.symbol, 0) if kept == 0 else x.symbol
    for _ in range(kept - 1):
        rows = sym.reshape(rows, (-3, -2))  # This merges the first two axes.
    return node.result(sym.flatten(rows), [product(x.shape[:kept]), product(x.shape[kept:])])


@converts("Squeeze", any_type=True)
def squeeze(node: Node, x: Tensor, axes: Any = None) -> Any:
    if x.known_shape is None:
        return sym.squeeze(x.symbol, axis=ints_of(axes) or None)
    dropped = {x.axis(axis) for axis in ints_of(axes)}
    if not dropped:
        sizes = fixed(x.shape, "squeezing without axes")
        dropped = {axis for axis, size in enumerate(sizes) if size == 1}
    shape = [size for axis, size in enumerate(x.shape) if axis not in dropped]
    return node.result(without_axes(x.symbol, sorted(dropped), x.rank), shape)


@converts("Unsqueeze", any_type=True)
def unsqueeze(node: Node, x: Tensor, axes: Any) -> Symbol:
    added = ints_of(axes)
    if x.known_shape == ():
        return sym.reshape(x.symbol, (1,) * max(len(added), 1))
    result = x.symbol
    for axis in sorted(axis if axis >= 0 else axis + x.rank + len(added) for axis in added):
        result = sym.expand_dims(result, axis)
    return result


@converts("Transpose", any_type=True, limits=f"It takes at most {MOST_AXES + 1} axes.")
def transpose(node: Node, x: Tensor, *, perm: tuple[int, ...] = ()) -> Symbol:
    if not perm and x.known_shape is None:
        return sym.transpose(x.symbol)
    return transposed(x.symbol, perm or range(x.rank)[::-1])


@converts("Concat", any_type=True)
def concat(node: Node, *xs: Tensor, axis: int = 1) -> Symbol:
    parts = [x.symbol for x in xs if 0 not in (x.known_shape or ())]
    return sym.concat(*parts, dim=axis if xs[0].known_shape is None else xs[0].axis(axis))


@converts("Split", any_type=True, limits="`num_outputs` needs an axis of fixed size.")
def split_up(
    node: Node, x: Tensor, split: Any = None, *, axis: int = 0, num_outputs: int | None = None
) -> list[Symbol]:
    count, sizes, axis = len(node.outputs), ints_of(split), x.axis(axis)
    if not sizes and num_outputs:
        (length,) = fixed([x.shape[axis]], "num_outputs")
        most = -(-length // count)
        sizes = (most,) * (count - 1) + (length - most * (count - 1),)
    if not sizes:
        return list(sym.split(x.symbol, num_outputs=count, axis=axis))

    def part(output: Output, size: int, end: int) -> Any:
        if size > 0:
            return sym.slice_axis(x.symbol, axis, end - size, end)
        # MXNet cannot compute an empty tensor, but a Concat that reads this one leaves it out.
        shape = fixed(replaced(x.shape, axis, 0), "an empty part")
        return node.store.constant(output.name, np.zeros(shape, x.dtype))

    return list(map(part, node.outputs, sizes, itertools.accumulate(sizes)))


@converts("Expand", any_type=True, limits=_FROM_SHAPES)
def expand(node: Node, x: Tensor, shape: Tensor) -> Tensor:
    sizes = sizes_of(shape)
    rank = max(len(sizes), x.rank)
    own: Shape = (1,) * (rank - x.rank) + x.shape
    wanted: Shape = (1,) * (rank - len(sizes)) + sizes
    pairs = list(zip(own, wanted, strict=True))
    require_few_axes(((a == 1, b == 1) for a, b in pairs if (a, b) != (1, 1)), "expanding")

    # Where two sizes differ and one is open, either may turn out to be the 1.
    if any(1 not in (a, b) and a != b for a, b in pairs):
        blank = node.zeros(tuple(1 if a == b else b for a, b in pairs), x.dtype)
        expanded = sym.broadcast_add(x.symbol, blank)
    else:
        expanded = node.stretched(with_rank(x, rank), tuple(b if a == 1 else 1 for a, b in pairs))
    return node.result(expanded, [_broadcast(a, b) for a, b in pairs])


def _broadcast(first: Size, second: Size) -> Size | None:
    sizes = {first, second} - {1}
    if len(sizes) <= 1:
        return next(iter(sizes), 1)
    return next((size for size in sizes if isinstance(size, int)), None)


@converts("Tile", any_type=True, limits="The repeats must be constants, or sizes of tensors.")
def tile(node: Node, x: Tensor, repeats: Tensor) -> Tensor:
    counts = sizes_of(repeats)
    require(len(counts) == x.rank and 0 not in counts, f"repeating {x.rank} axes by {counts}")
    result = x.symbol
    for axis, count in enumerate(counts):
        if count != 1:
            copies = (1,) * axis + (count,) + (1,) * (x.rank - axis)
            stacked = node.stretched(sym.expand_dims(result, axis), copies)
            result = sym.reshape(stacked, (0,) * axis + (-3, -2))
    return node.result(result, [product(pair) for pair in zip(x.shape, counts, strict=True)])


@converts("DepthToSpace", any_type=True)
def depth_to_space(node: Node, x: Tensor, *, blocksize: int, mode: str = "DCR") -> Symbol:
    channels = x.symbol
    if mode == "CRD":
        # MXNet has the order DCR. The code -4 splits the channels' axis, and -3 merges it again.
        groups = sym.reshape(channels, (0, -4, -1, blocksize**2, 0, 0))
        channels = sym.reshape(sym.swapaxes(groups, 1, 2), (0, -3, 0, 0))
    return sym.depth_to_space(channels, blocksize)


@converts("SpaceToDepth", any_type=True, limits="The mode must be DCR.")
def space_to_depth(node: Node, x: Tensor, *, blocksize: int) -> Symbol:
    return sym.space_to_depth(x.symbol, blocksize)


@converts("Pad", any_type=True, limits="The widths must be constants.")
def pad(
    node: Node,
    x: Tensor,
    pads: Any = None,
    value: Any = None,
    axes: Tensor | None = None,
    *,
    mode: str,
    paddings: Any = None,
) -> Symbol:
    widths = ints_of(paddings or pads)
    padded_axes = [x.axis(axis) for axis in ints_of(axes)] or range(x.rank)
    require(len(widths) == 2 * len(padded_axes), f"padding {len(padded_axes)} axes by {widths}")
    if not isinstance(value, Tensor) or value.value is not None:
        value = constant_of(value).sum()
    result = x.symbol
    for axis, before, after in zip(padded_axes, widths, widths[len(padded_axes) :], strict=False):
        size = x.shape[axis]
        if min(before, after) < 0:
            result = sym.slice_axis(result, axis, max(-before, 0), min(after, 0) or None)
        if mode in ("reflect", "wrap") and isinstance(size, int):
            room = size + min(before, 0) + min(after, 0) - (mode == "reflect")
            require(max(before, after) <= room, f"{mode} padding that is wider than the tensor")
        if mode == "constant":
            filler = value.symbol if isinstance(value, Tensor) else node.constant(value, x.dtype)
            result = pad_axis(result, axis, before, after, filler)
        else:
            result = _pad_with_own_values(result, axis, before, after, mode)
    return result


def pad_axis(x: Symbol, axis: int, before: int, after: int, filler: Symbol) -> Symbol:
    """Put copies of the scalar `filler` at both ends of an axis."""
    if max(before, after) <= 0:
        return x
    layer = sym.broadcast_add(sym.zeros_like(sym.slice_axis(x, axis, 0, 1)), filler)
    return sym.concat(*_copies(layer, axis, before), x, *_copies(layer, axis, after), dim=axis)


def _copies(layer: Symbol, axis: int, count: int) -> list[Symbol]:
    return [sym.broadcast_axis(layer, axis=axis, size=count)] if count > 0 else []


def _pad_with_own_values(x: Symbol, axis: int, before: int, after: int, mode: str) -> Symbol:
    def part(begin: int, end: int | None) -> Symbol:
        return sym.slice_axis(x, axis, begin, end)

    if mode == "edge":
        head, tail = _copies(part(0, 1), axis, before), _copies(part(-1, None), axis, after)
    elif mode == "reflect":
        head = [sym.flip(part(1, before + 1), axis)] if before > 0 else []
        tail = [sym.flip(part(-after - 1, -1), axis)] if after > 0 else []
    else:
        require(mode == "wrap", f"mode='{mode}'")
        head = [part(-before, None)] if before > 0 else []
        tail = [part(0, after)] if after > 0 else []
    return sym.concat(*head, x, *tail, dim=axis) if head or tail else x


@converts("Trilu", any_type=True)
def triangle(node: Node, x: Tensor, k: Tensor | None = None, *, upper: int) -> Symbol:
    rows = sym.expand_dims(node.positions(x.shape[-2], "float64"), 1)
    diagonals = sym.broadcast_sub(node.positions(x.shape[-1], "float64"), rows)
    first = sym.cast(k.symbol, "float64") if k else node.constant(0, np.float64)
    compare = sym.broadcast_greater_equal if upper else sym.broadcast_lesser_equal
    zeros = sym.zeros_like(x.symbol)
    is_kept = sym.broadcast_add(sym.cast(compare(diagonals, first), stored_as(x.dtype)), zeros)
    return sym.where(is_kept, x.symbol, zeros)
