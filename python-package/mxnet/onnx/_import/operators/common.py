"""Steps that several converters share."""

import functools
import itertools
from collections.abc import Iterable, Sequence

from mxnet import symbol as sym

from ..sizes import Size
from ..tensors import Symbol, Tensor, require

# MXNet's kernels are compiled for this many axes, after merging neighbours that they treat alike.
MOST_AXES = 5


def require_few_axes(treatments: Iterable[object], what: str) -> None:
    """`treatments` says for each axis what is done to it."""
    runs = sum(1 for _ in itertools.groupby(treatments))
    require(runs <= MOST_AXES, f"{what} in more than {MOST_AXES} groups of axes")


def require_broadcast(*tensors: Tensor) -> None:
    shapes = [reversed(tensor.known_shape or ()) for tensor in tensors]
    axes = itertools.zip_longest(*shapes, fillvalue=1)
    patterns = [[size == 1 for size in sizes] for sizes in axes]
    require_few_axes((pattern for pattern in patterns if not all(pattern)), "broadcasting")


def with_rank(tensor: Tensor, rank: int) -> Symbol:
    """Put axes of size 1 in front."""
    symbol = tensor.symbol
    for _ in range(rank - max(tensor.rank, 1)):
        symbol = sym.expand_dims(symbol, 0)
    return symbol


def along(vector: Symbol, axis: int, rank: int) -> Symbol:
    """Lay a vector along one axis of `rank`, ready to broadcast."""
    return sym.reshape(vector, [-1 if place == axis else 1 for place in range(rank)])


def without_axes(symbol: Symbol, axes: Sequence[int], rank: int) -> Symbol:
    """Drop axes of size 1. If that leaves none, one stays, as for any scalar."""
    if len(axes) == rank:
        return sym.reshape(symbol, (1,))
    return sym.squeeze(symbol, axis=tuple(axes)) if axes else symbol


def transposed(symbol: Symbol, order: Sequence[int]) -> Symbol:
    if list(order) == sorted(order):
        return symbol
    require(len(order) <= MOST_AXES + 1, f"transposing more than {MOST_AXES + 1} axes")
    return sym.transpose(symbol, tuple(order))


def alike(symbols: Sequence[Symbol], dtypes: Sequence[object]) -> list[Symbol]:
    """Broadcast symbols, which have these types, to their common shape."""
    blanks = [sym.cast(sym.zeros_like(symbol), "float32") for symbol in symbols]
    blank = functools.reduce(sym.broadcast_add, blanks)
    return [
        sym.broadcast_add(symbol, sym.cast(blank, dtype))
        for symbol, dtype in zip(symbols, dtypes, strict=True)
    ]


def replaced(shape: Sequence[Size | None], axis: int, size: Size | None) -> list[Size | None]:
    return [*shape[:axis], size, *shape[axis + 1 :]]
