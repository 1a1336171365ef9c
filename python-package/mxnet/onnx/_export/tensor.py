"""ONNX tensors that behave like arrays: each operation on one adds a step to its graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from .kernels import computing_type

Array: TypeAlias = "np.ndarray[Any, Any]"
DType: TypeAlias = "np.dtype[Any]"
Shape: TypeAlias = tuple[int, ...]
# A size that is open is an int64 tensor of shape (1,). Arithmetic works alike on both kinds.
Size: TypeAlias = "int | Tensor"
# A number takes the type of the tensor beside it, and sizes become one int64 vector.
Operand: TypeAlias = "Tensor | float | Sequence[Size] | None"

END = 2**63 - 1
_TESTS = frozenset({"Equal", "Greater", "GreaterOrEqual", "IsNaN", "Less", "LessOrEqual"})
_COUNTS = frozenset({"ArgMax", "ArgMin", "NonMaxSuppression", "Shape", "Size"})


@dataclass
class Step:
    """One ONNX node."""

    op: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    attributes: dict[str, Any]


@dataclass
class Graph:
    """Tensors have no names here. They get them when the steps are written out."""

    opset: int
    steps: list[Step] = field(default_factory=list)
    # The operators that compute a float64 tensor in float32.
    narrowed: set[str] = field(default_factory=set)

    def constant(self, value: Any, dtype: Any = "int64") -> Tensor:
        array = np.asarray(value)
        if np.dtype(dtype).kind == "u":
            array = array.astype("int64")  # So that a negative number wraps, as it does in MXNet.
        with np.errstate(over="ignore"):
            array = array.astype(dtype)
        return Tensor(self, array.dtype, array.shape, fixed=True, value=array)

    def vector(self, sizes: Sequence[Size]) -> Tensor:
        if not any(isinstance(size, Tensor) for size in sizes):
            return self.constant(sizes)
        parts = [size if isinstance(size, Tensor) else self.constant([size]) for size in sizes]
        return concat(parts, axis=0)

    def scalar(self, size: Size) -> Tensor:
        return size.squeeze([0]) if isinstance(size, Tensor) else self.constant(size)

    def range(self, size: Size) -> Tensor:
        return self.constant(0).apply("Range", self.scalar(size), 1)

    def add(
        self, op: str, operands: Sequence[Operand], dtype: DType, outputs: int, /, **attributes: Any
    ) -> list[Tensor]:
        """Add a step that computes in `dtype`, with casts around it if ONNX Runtime cannot."""
        substitute = computing_type(op, dtype)
        if (dtype.name, substitute.name) == ("float64", "float32"):
            self.narrowed.add(op)
        inputs = [self._as_tensor(operand, dtype, substitute) for operand in operands]
        results = [Tensor(self, _result_type(op, i, substitute)) for i in range(outputs)]
        self.steps.append(Step(op, inputs, results, attributes))
        return [result.cast(_result_type(op, i, dtype)) for i, result in enumerate(results)]

    def _as_tensor(self, operand: Operand, dtype: DType, substitute: DType) -> Tensor | None:
        if operand is None:
            return None
        if isinstance(operand, Sequence):
            return self.vector(operand)
        if isinstance(operand, Tensor):
            return operand.cast(substitute) if operand.dtype == dtype else operand
        return self.constant(operand, substitute)


@dataclass(eq=False)
class Tensor:
    graph: Graph
    dtype: DType
    # The shape for the example inputs. It is known for a node's inputs, not for steps in between.
    known_shape: Shape | None = None
    # Whether that shape holds for all inputs.
    fixed: bool = False
    value: Array | None = None
    name: str = ""

    @property
    def shape(self) -> Shape:
        assert self.known_shape is not None
        return self.known_shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    def size(self, axis: int) -> Size:
        return self.shape[axis] if self.fixed else self.apply("Shape").apply("Gather", [axis])

    def sizes(self) -> list[Size]:
        return [self.size(axis) for axis in range(self.rank)]

    def apply(self, op: str, *operands: Operand, **attributes: Any) -> Tensor:
        return self.graph.add(op, [self, *operands], self.dtype, 1, **attributes)[0]

    def apply_for(self, outputs: int, op: str, *operands: Operand, **attrs: Any) -> list[Tensor]:
        return self.graph.add(op, [self, *operands], self.dtype, outputs, **attrs)

    def cast(self, dtype: Any) -> Tensor:
        if self.dtype == dtype:
            return self
        result = Tensor(self.graph, np.dtype(dtype), self.known_shape, self.fixed)
        self.graph.steps.append(Step("Cast", [self], [result], {"to": result.dtype}))
        return result

    def reshape(self, sizes: Sequence[Size] | Tensor) -> Tensor:
        """A size of 0 is copied from the same axis, and one of -1 is inferred."""
        return self.apply("Reshape", sizes)

    def reshape_like(self, other: Tensor) -> Tensor:
        return self.reshape(other.shape if other.fixed else other.apply("Shape"))

    def expand(self, sizes: Sequence[Size] | Tensor) -> Tensor:
        return self.apply("Expand", sizes)

    def transpose(self, order: Sequence[int]) -> Tensor:
        return self if list(order) == sorted(order) else self.apply("Transpose", perm=list(order))

    def squeeze(self, axes: Sequence[int]) -> Tensor:
        return self._along("Squeeze", axes)

    def unsqueeze(self, axes: Sequence[int]) -> Tensor:
        return self._along("Unsqueeze", axes)

    def reduce(self, op: str, axes: Sequence[int], keepdims: bool = False) -> Tensor:
        return self._along(op, axes, keepdims=int(keepdims))

    def slice(self, start: Size, stop: Size, axis: int = 0) -> Tensor:
        return self.apply("Slice", [start], [stop], [axis])

    def take(self, indices: Tensor | Sequence[int], axis: int = 0) -> Tensor:
        return self.apply("Gather", indices, axis=axis)

    def where(self, if_true: Tensor | float, if_false: Tensor | float) -> Tensor:
        """Choose by this tensor's truth. At least one choice must be a tensor."""
        dtype = next(choice.dtype for choice in (if_true, if_false) if isinstance(choice, Tensor))
        first, second = (
            choice if isinstance(choice, Tensor) else self.graph.constant(choice, dtype)
            for choice in (if_true, if_false)
        )
        if dtype.kind == "b":  # ONNX Runtime cannot choose between truth values.
            return (self & first) | (~self & second)
        return self.graph.add("Where", [self.cast(bool), first, second], dtype, 1)[0]

    def equals(self, other: Tensor | float) -> Tensor:
        return self.apply("Equal", other)

    def at_least(self, other: Tensor | float) -> Tensor:
        return self.apply("Max", other)

    def at_most(self, other: Tensor | float) -> Tensor:
        return self.apply("Min", other)

    def __add__(self, other: Tensor | float) -> Tensor:
        return self if _is_number(other, 0) else self.apply("Add", other)

    def __sub__(self, other: Tensor | float) -> Tensor:
        return self if _is_number(other, 0) else self.apply("Sub", other)

    def __mul__(self, other: Tensor | float) -> Tensor:
        return self if _is_number(other, 1) else self.apply("Mul", other)

    def __truediv__(self, other: Tensor | float) -> Tensor:
        return self if _is_number(other, 1) else self.apply("Div", other)

    def __rsub__(self, other: float) -> Tensor:
        return self.graph.constant(other, self.dtype) - self

    def __rtruediv__(self, other: float) -> Tensor:
        return self.graph.constant(other, self.dtype) / self

    __radd__ = __add__
    __rmul__ = __mul__
    # ONNX divides integers towards zero, so these suit only those that are not negative.
    __floordiv__ = __truediv__
    __rfloordiv__ = __rtruediv__

    def __neg__(self) -> Tensor:
        return self.apply("Neg")

    def __abs__(self) -> Tensor:
        return self.apply("Abs")

    def __matmul__(self, other: Tensor) -> Tensor:
        return self.apply("MatMul", other)

    def __lt__(self, other: Tensor | float) -> Tensor:
        return self.apply("Less", other)

    def __le__(self, other: Tensor | float) -> Tensor:
        return self.apply("LessOrEqual", other)

    def __gt__(self, other: Tensor | float) -> Tensor:
        return self.apply("Greater", other)

    def __ge__(self, other: Tensor | float) -> Tensor:
        return self.apply("GreaterOrEqual", other)

    def __and__(self, other: Tensor) -> Tensor:
        return self.cast(bool).apply("And", other.cast(bool))

    def __or__(self, other: Tensor) -> Tensor:
        return self.cast(bool).apply("Or", other.cast(bool))

    def __xor__(self, other: Tensor) -> Tensor:
        return self.cast(bool).apply("Xor", other.cast(bool))

    def __invert__(self) -> Tensor:
        return self.cast(bool).apply("Not")

    def __bool__(self) -> bool:
        raise TypeError("A tensor has no value until the model runs.")

    def _along(self, op: str, axes: Sequence[int], **attributes: Any) -> Tensor:
        if not axes:
            return self
        if self.graph.opset >= 13 and op in ("ReduceSum", "Squeeze", "Unsqueeze"):
            return self.apply(op, list(axes), **attributes)
        return self.apply(op, axes=list(axes), **attributes)


def concat(tensors: Sequence[Tensor], axis: int) -> Tensor:
    first, *others = tensors
    return first.apply("Concat", *others, axis=axis) if others else first


def product(sizes: Sequence[Size]) -> Size:
    result: Size = 1
    for size in sizes:
        result = result * size
    return result


def swapped(rank: int, first: int, second: int) -> list[int]:
    """The order of axes that exchanges two. It is its own inverse."""
    order = list(range(rank))
    order[first], order[second] = order[second], order[first]
    return order


def _is_number(operand: Tensor | float, number: int) -> bool:
    return not isinstance(operand, Tensor) and operand == number


def _result_type(op: str, position: int, dtype: DType) -> DType:
    if op in _TESTS:
        return np.dtype(bool)
    if op in _COUNTS or (op, position) == ("TopK", 1):
        return np.dtype("int64")
    return np.dtype("int32") if op == "Multinomial" else dtype
