"""A whole model: its file, its inputs, a last check of the result, and the forms that it takes."""

import bisect
import contextlib
import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mxnet as mx
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

from .graph import Walker, blaming, standard_opset
from .nodes import NodeImporter, Step
from .schemas import dtype_of
from .sizes import Open, Size
from .store import Store
from .tensors import FIX_SIZES, Symbol, Tensor, stored_as


@dataclass(frozen=True)
class Translation:
    symbol: Symbol
    variables: Sequence[Symbol]
    store: Store

    def checkpoint(self) -> tuple[Symbol, dict[str, Any], dict[str, Any]]:
        weights = self._arrays(self.symbol.list_arguments())
        return self.symbol, weights, self._arrays(self.symbol.list_auxiliary_states())

    def block(self, devices: Any) -> Any:
        with _classic_mode():
            block = mx.gluon.SymbolBlock(self.symbol, self.variables)
            parameters = block.collect_params()
            arrays = self._arrays(self.symbol.list_inputs())
            for name, array in arrays.items():
                parameters[name].shape = array.shape
                if name not in self.store.trainable:
                    parameters[name].grad_req = "null"
            parameters.load_dict(arrays, devices, cast_dtype=True, dtype_source="saved")
        return block

    def _arrays(self, names: Sequence[str]) -> dict[str, Any]:
        values = {name: self.store.arrays[name] for name in names if name in self.store.arrays}
        with _classic_mode():
            return {name: mx.nd.array(x, dtype=x.dtype.name) for name, x in values.items()}


@contextlib.contextmanager
def _classic_mode() -> Iterator[None]:
    with mx.util.np_array(False), mx.np_shape(False):
        yield


def read(file: Any) -> Any:
    try:
        model = onnx.load(os.fspath(file) if isinstance(file, os.PathLike) else file)
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise ValueError(f"Cannot read {file} as an ONNX model: {error}") from error
    if not model.graph.output:
        raise ValueError(f"Cannot read {file} as an ONNX model: it has no outputs.")
    return model


def translate(model: Any, input_shapes: Mapping[str, Sequence[int]]) -> Translation:
    graph = model.graph
    stored = {initializer.name for initializer in graph.initializer}
    declared = [value for value in graph.input if value.name not in stored]
    names = [value.name for value in declared]
    store = Store(names)
    shapes = _input_shapes(declared, input_shapes)

    with _classic_mode():
        inputs = [_input(value, shapes[value.name], store) for value in declared]
        variables = [tensor.symbol for tensor in inputs]
        for value, tensor in zip(declared, inputs, strict=True):
            if shapes[value.name] != _declared_shape(value.type.tensor_type):
                tensor.symbol = _guarded(tensor)
        import_node = NodeImporter(store)
        walker = Walker(import_node, model.functions)
        outputs = walker.graph(graph, standard_opset(model), dict(zip(names, inputs, strict=True)))
        symbols = []
        for value, output in zip(graph.output, outputs, strict=True):
            with _naming("output", value):
                symbols.append(output.symbol)
        _check(import_node.steps, inputs)
    return Translation(mx.sym.Group(symbols) if len(symbols) > 1 else symbols[0], variables, store)


@contextlib.contextmanager
def _naming(role: str, value: Any) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise NotImplementedError(f"Cannot import the {role} '{value.name}': {error}") from error


def _input(value: Any, shape: Sequence[Size | None] | None, store: Store) -> Tensor:
    with _naming("input", value):
        if not value.type.tensor_type.elem_type:
            kind = str(value.type.WhichOneof("value")).removesuffix("_type").replace("_", " ")
            raise NotImplementedError(f"its type is {kind}, and MXNet has only dense tensors.")
        if shape and 0 in shape:
            raise NotImplementedError(f"it is empty. If 0 stands for an open size: {FIX_SIZES}.")
        dtype = dtype_of(value.type.tensor_type.elem_type)
        return store.tensor(
            value.name, dtype, shape, mx.sym.var(value.name, dtype=stored_as(dtype))
        )


def _guarded(tensor: Tensor) -> Symbol:
    """Make binding fail for other sizes than the caller fixed, which the model now relies on."""
    name = f"{tensor.name}_was_fixed_by_input_shapes"
    sizes = [size if isinstance(size, int) else 0 for size in tensor.shape] or [1]
    # The first step passes only these sizes and 1, and the second only an unchanged count.
    widened = mx.sym.broadcast_to(tensor.symbol, sizes, name=name)
    return mx.sym.reshape_like(widened, tensor.symbol, name=f"{name}_too")


def _input_shapes(
    declared: Sequence[Any], given: Mapping[str, Sequence[int]]
) -> dict[str, list[Size | None] | None]:
    """Return each input's shape. A size that `given` fixes is fixed wherever its name appears."""
    shapes = {value.name: _declared_shape(value.type.tensor_type) for value in declared}
    if not isinstance(given, Mapping):
        raise TypeError(f"input_shapes must map names to shapes. The inputs are {list(shapes)}.")
    numbers_of: dict[Size | None, int] = {}
    for name, shape in given.items():
        if name not in shapes:
            raise ValueError(f"input_shapes names '{name}', but the inputs are {list(shapes)}.")
        if not all(isinstance(size, numbers.Integral) and size > 0 for size in shape):
            raise ValueError(f"input_shapes gives '{name}' {shape}. Use positive whole numbers.")
        own = shapes[name]
        own = [None] * len(shape) if own is None else own
        pairs = list(zip(own, map(int, shape), strict=False))
        if len(own) != len(shape) or any(isinstance(a, int) and a not in (0, b) for a, b in pairs):
            text = ", ".join("?" if size is None else str(size) for size in own)
            raise ValueError(f"input_shapes gives '{name}' {shape}, but the model takes ({text}).")
        numbers_of |= {size: number for size, number in pairs if isinstance(size, Open)}
        shapes[name] = [number for _, number in pairs]
    return {
        name: shape and [numbers_of.get(size, size) for size in shape]
        for name, shape in shapes.items()
    }


def _declared_shape(tensor_type: Any) -> list[Size | None] | None:
    if not tensor_type.HasField("shape"):
        return None
    names = [axis.dim_param for axis in tensor_type.shape.dim]

    def size_of(axis: Any) -> Size | None:
        if axis.HasField("dim_value") and axis.dim_value >= 0:
            return int(axis.dim_value)
        # Equal names mean equal sizes, but some tools write "?" or "None" for every open size.
        name = axis.dim_param
        is_own = name.isidentifier() and name != "None" and names.count(name) == 1
        return Open((name,)) if is_own else None

    return [size_of(axis) for axis in tensor_type.shape.dim]


def _check(steps: Sequence[Step], inputs: Sequence[Tensor]) -> None:
    """Refuse now, by name, a node that MXNet would refuse when bound or give another shape."""
    shapes = {tensor.name: tensor.known_shape for tensor in inputs}
    is_fixed = all(
        shape is not None and all(isinstance(size, int) for size in shape)
        for shape in shapes.values()
    )

    def complaint(count: int) -> str | None:
        tensors = [step.tensor for step in steps[: count + 1]]
        group = mx.sym.Group([tensor.symbol for tensor in tensors])
        known = {name: shapes[name] or (1,) for name in group.list_inputs() if name in shapes}
        try:
            types = group.infer_type_partial()[1]
            found = group.infer_shape_partial(**known)[1] if is_fixed else [()] * len(tensors)
        except mx.MXNetError as error:
            return str(error)
        for tensor, dtype, shape in zip(tensors, types, found, strict=True):
            if dtype is not None and stored_as(tensor.dtype) != dtype:
                return f"MXNet would compute {dtype.__name__} and not {tensor.dtype}."
            if shape and not _fits(shape, tensor):
                return f"MXNet would compute the shape {shape} and not {tensor.known_shape}."
        return None

    if steps and complaint(len(steps) - 1):
        first = bisect.bisect(range(len(steps)), False, key=lambda count: bool(complaint(count)))
        with blaming(steps[first].node):
            raise NotImplementedError(complaint(first))


def _fits(shape: Sequence[int], tensor: Tensor) -> bool:
    if tensor.known_shape is None:
        return True
    wanted = tensor.known_shape or (1,)
    pairs = zip(shape, wanted, strict=False)
    return len(shape) == len(wanted) and all(a == b or isinstance(b, Open) for a, b in pairs)
