"""A value of the ONNX graph, with all that is known about it during the import."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sizes import Open, Shape, Size

Array = NDArray[Any]
DType = np.dtype[Any]
Symbol = Any

FIX_SIZES = "Fix the model's sizes with input_shapes={name: shape}"
_TYPES = ("float16", "float32", "float64", "int8", "uint8", "int32", "int64")


def require(condition: object, what: str) -> None:
    if not condition:
        raise NotImplementedError(f"{what} is not supported.")


def stored_as(dtype: DType) -> DType:
    """Return the type of MXNet's array for such values. Its operators take truth as 0.0 or 1.0."""
    if dtype == np.bool_:
        return np.dtype(np.float32)
    if dtype.name not in _TYPES:
        name = "strings" if dtype == np.object_ else dtype.name
        raise NotImplementedError(f"MXNet has no tensors of {name}.")
    return dtype


@dataclass(eq=False)
class Tensor:
    """The type and shape are ONNX's. In MXNet a scalar has the shape (1,)."""

    name: str
    dtype: DType
    known_shape: Shape | None
    make_symbol: Callable[[], Symbol]
    value: Array | None = None
    """The values, if they do not depend on the model's inputs."""
    sizes: Array | None = None
    """The values as `Size` objects, if they depend on open sizes alone."""
    is_trainable: bool = False
    """Whether it is a weight, or computed from weights alone."""
    unrounded: Symbol = None
    """A float16 result as it was computed in float32. The next operator may go on from that."""
    items: "Sequence[Tensor] | None" = None
    """The tensors of a sequence, which has no symbol of its own."""

    @cached_property
    def symbol(self) -> Symbol:
        """Made on first use, because many constants only steer the import."""
        return self.make_symbol()

    def is_made_of(self, symbol: Symbol) -> bool:
        """Whether `symbol` is this tensor's. Asking does not make one."""
        return vars(self).get("symbol") is symbol

    @property
    def shape(self) -> Shape:
        if self.known_shape is None:
            raise NotImplementedError(f"the rank of '{self.name}' is unknown. {FIX_SIZES}.")
        return self.known_shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    def as_scalar(self) -> "Tensor":
        """Return a vector of one element without its axis, and any other tensor as it is."""
        if self.known_shape != (1,):
            return self
        value, sizes = (x if x is None else x.reshape(()) for x in (self.value, self.sizes))
        return Tensor(self.name, self.dtype, (), lambda: self.symbol, value, sizes)

    def axis(self, axis: int) -> int:
        """Count an axis from the front."""
        if axis >= 0 and self.known_shape is None:
            return axis
        require(-self.rank <= axis < self.rank, f"axis {axis} of a tensor of rank {self.rank}")
        return axis % self.rank


def fixed(sizes: Sequence[Size | None], purpose: str) -> tuple[int, ...]:
    """Return the sizes, which must be numbers."""
    numbers = tuple(size for size in sizes if isinstance(size, int))
    if len(numbers) < len(sizes):
        raise NotImplementedError(f"{purpose} needs sizes that are not open. {FIX_SIZES}.")
    return numbers


# What was an attribute in one operator set is often an input in the next. These read either.


def constant_of(given: Any) -> Array:
    if not isinstance(given, Tensor):
        return np.asarray(() if given is None else given)
    if given.value is None:
        raise NotImplementedError(
            f"its input '{given.name}' must be a constant. If it comes from a shape: {FIX_SIZES}."
        )
    return given.value


def ints_of(given: Any) -> tuple[int, ...]:
    return tuple(int(number) for number in constant_of(given).flat)


def sizes_of(given: Any) -> Shape:
    if isinstance(given, Tensor) and given.sizes is not None:
        return tuple(size if isinstance(size, Open) else int(size) for size in given.sizes.flat)
    return ints_of(given)
