"""What a converter is, and the table of them.

A converter takes a `Node`, the inputs by position and the attributes by name, with the defaults
of the model's operator set filled in. An attribute that it neither takes nor declares to be
without effect is refused, unless it has its default value.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import mxnet as mx
import numpy as np

from .sizes import Open, Shape, Size
from .store import Store
from .tensors import DType, Symbol, Tensor, stored_as

Function = TypeVar("Function", bound=Callable[..., Any])

# Most of MXNet's operators are missing or inexact in these types, and compute in a wider one.
_WIDER = {
    "float16": "float32",
    **dict.fromkeys(("int8", "uint8", "int32", "int64"), "float64"),
}


@dataclass(frozen=True)
class Output:
    """A node's output as ONNX infers it. None stands for what it cannot tell."""

    name: str
    dtype: DType
    shape: tuple[Size | None, ...] | None
    is_used: bool


@dataclass(frozen=True)
class Node:
    """The node that is being converted."""

    opset: int
    outputs: Sequence[Output]
    store: Store

    def result(self, symbol: Symbol, shape: Sequence[Size | None]) -> Tensor:
        """Return the first output, for a converter that knows its shape better than ONNX does."""
        return self.store.tensor(self.outputs[0].name, self.outputs[0].dtype, shape, symbol)

    def constant(self, value: Any, dtype: Any) -> Symbol:
        name = f"{self.outputs[0].name}_constant"
        return self.store.constant(name, np.asarray(value, dtype)).symbol

    def positions(self, size: Size, dtype: Any = "float32") -> Symbol:
        """Return the vector 0, 1, ... of that size."""
        if isinstance(size, int):
            return mx.sym.arange(size, dtype=dtype)
        return mx.sym.contrib.arange_like(mx.sym.cast(self.store.ruler(size), dtype), axis=0)

    def number(self, size: Size, dtype: Any = "float32") -> Symbol:
        """Return a size as a scalar."""
        if isinstance(size, int):
            return self.constant(size, dtype)
        return mx.sym.cast(mx.sym.shape_array(self.store.ruler(size)), dtype)

    def stretched(self, symbol: Symbol, shape: Shape) -> Symbol:
        """Repeat the axes of size 1 to the sizes of `shape`. A 1 there keeps the axis as it is."""
        numbers = [size if isinstance(size, int) and size > 1 else 0 for size in shape]
        if any(numbers):
            symbol = mx.sym.broadcast_to(symbol, numbers)
        for axis, size in enumerate(shape):
            if isinstance(size, Open):
                ruler = self.store.ruler(size)
                symbol = mx.sym.broadcast_like(symbol, ruler, lhs_axes=(axis,), rhs_axes=(0,))
        return symbol

    def zeros(self, shape: Shape, dtype: DType) -> Symbol:
        start = [size if isinstance(size, int) else 1 for size in shape]
        rest = tuple(1 if isinstance(size, int) else size for size in shape)
        return self.stretched(mx.sym.zeros(start or [1], dtype=stored_as(dtype)), rest)


@dataclass(frozen=True)
class Converter:
    function: Callable[..., Any]
    limits: str
    ignores: Sequence[str]
    any_type: bool

    def __call__(
        self,
        node: Node,
        inputs: Sequence[Tensor | None],
        attributes: Mapping[str, Any],
        defaults: Mapping[str, Any],
    ) -> list[Tensor | None]:
        """Return a tensor for each of the node's outputs that can be computed."""
        parameters = inspect.signature(self.function).parameters
        for name, value in attributes.items():
            is_default = name in defaults and defaults[name] == value
            if not (name in parameters or name in self.ignores or is_default):
                raise NotImplementedError(f"its attribute {name}={value!r} is not supported.")
        taken = {name: x for name, x in {**defaults, **attributes}.items() if name in parameters}

        first = inputs[0] if inputs else None
        is_widened = first is not None and not self.any_type and first.dtype.name in _WIDER
        if first and is_widened:
            inputs = [_widened(x) if x and x.dtype == first.dtype else x for x in inputs]
            first = inputs[0]

        results = self.function(node, *inputs, **taken)
        results = results if isinstance(results, list) else [results]
        for output in node.outputs[len(results) :]:
            if output.is_used:
                raise NotImplementedError(f"its output '{output.name}' is not supported.")
        pairs = zip(node.outputs, results, strict=False)
        return [_declared(node, output, result, first, is_widened) for output, result in pairs]


def _widened(tensor: Tensor) -> Tensor:
    dtype = np.dtype(_WIDER[tensor.dtype.name])

    def cast() -> Symbol:
        return mx.sym.cast(tensor.symbol, dtype) if tensor.unrounded is None else tensor.unrounded

    return Tensor(tensor.name, dtype, tensor.known_shape, cast, tensor.value, tensor.sizes)


def _declared(
    node: Node, output: Output, result: Any, first: Tensor | None, is_widened: bool
) -> Tensor | None:
    """Give a converter's result the type that ONNX declares, if the first input has another."""
    if not output.is_used:
        return None
    if isinstance(result, Tensor) and result.value is not None:
        return result
    dtype = stored_as(output.dtype)
    symbol, shape = result, output.shape
    if isinstance(result, Tensor):
        symbol, shape = result.symbol, result.known_shape
    if not first or stored_as(first.dtype) == dtype:
        return node.store.tensor(output.name, output.dtype, shape, symbol)
    tensor = node.store.tensor(output.name, output.dtype, shape, mx.sym.cast(symbol, dtype))
    if is_widened and first.dtype == np.float32 and dtype == np.float16:
        tensor.unrounded = symbol
    return tensor


CONVERTERS: dict[str, Converter] = {}


def converts(
    *operators: str, limits: str = "", ignores: Sequence[str] = (), any_type: bool = False
) -> Callable[[Function], Function]:
    """Register a converter.

    `limits` is for the manual. `ignores` names attributes that cannot change a result. Unless
    `any_type` is set, the converter gets float32 or float64 in place of its first input's type.
    """

    def register(function: Function) -> Function:
        # The first operator set had a hint for working in place on most operators.
        converter = Converter(function, limits, (*ignores, "consumed_inputs"), any_type)
        CONVERTERS.update(dict.fromkeys(operators, converter))
        return function

    return register
