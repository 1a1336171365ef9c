"""The arrays and the open sizes of the model that is being imported."""

import itertools
from collections.abc import Iterable, Sequence

import mxnet as mx
import numpy as np

from .sizes import Open, Shape, Size
from .tensors import Array, DType, Symbol, Tensor, stored_as

LARGEST_ARRAY = 2**31 - 1


class Store:
    def __init__(self, reserved_names: Iterable[str]) -> None:
        self.arrays: dict[str, Array] = {}
        """The value of each variable that is not an input."""
        self.trainable: set[str] = set()
        self._taken = set(reserved_names)
        self._numbers = itertools.count(1)
        self._sizes: dict[str, Open] = {}
        self._origins: dict[str, tuple[Tensor, int]] = {}

    def constant(self, name: str, value: Array, is_trainable: bool = False) -> Tensor:
        """Return a tensor that becomes a variable of the model if an operator reads it."""

        def make_variable() -> Symbol:
            require_array(name, value.shape)
            array = np.atleast_1d(value).astype(stored_as(value.dtype), copy=False)
            unique = name
            while unique in self._taken:
                unique = f"{name}_{next(self._numbers)}"
            self._taken.add(unique)
            self.arrays[unique] = array
            if is_trainable:
                self.trainable.add(unique)
            return mx.sym.var(unique, shape=array.shape, dtype=array.dtype.name)

        return Tensor(name, value.dtype, value.shape, make_variable, value, None, is_trainable)

    def tensor(
        self, name: str, dtype: DType, shape: Sequence[Size | None] | None, symbol: Symbol
    ) -> Tensor:
        """Return a tensor that MXNet computes. Each None in `shape` becomes a new open size."""
        tensor = Tensor(name, dtype, None, lambda: symbol)
        if shape is None:
            return tensor
        tensor.known_shape = tuple(
            Open((f"#{next(self._numbers)}",)) if size is None else size for size in shape
        )
        require_array(name, tensor.known_shape)
        for axis, size in enumerate(tensor.known_shape):
            if isinstance(size, Open):
                self._sizes[str(size)] = size
                if len(size.names) == size.factor == 1:
                    self._origins.setdefault(size.names[0], (tensor, axis))
        return tensor

    def size_named(self, text: str) -> Open | None:
        """Undo `str` for an open size of any tensor so far."""
        return self._sizes.get(text)

    def ruler(self, size: Size) -> Symbol:
        """Return a vector of `size` zeros, from which other operators can copy an open size."""
        if isinstance(size, int):
            return mx.sym.zeros((size,))
        ruler = mx.sym.zeros((size.factor,))
        for name in size.names:
            origin, axis = self._origins[name]
            row = mx.sym.expand_dims(ruler, 0)
            rows = mx.sym.broadcast_like(row, origin.symbol, lhs_axes=(0,), rhs_axes=(axis,))
            ruler = mx.sym.reshape(rows, (-1,))
        return ruler


def require_array(name: str, shape: Shape) -> None:
    if 0 in shape:
        raise NotImplementedError(f"'{name}' is empty, and MXNet's symbols have no empty tensors.")
    if np.prod([size for size in shape if isinstance(size, int)], dtype=float) > LARGEST_ARRAY:
        raise NotImplementedError(f"'{name}' has more than MXNet's {LARGEST_ARRAY} elements.")
