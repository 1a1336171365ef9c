"""The functions that `mxnet.onnx` offers, and the checks of their arguments."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

import mxnet as mx
import numpy as np

from ..._mends.files import write_bytes
from .checkpoint import File, by_variable, load_checkpoint
from .network import Input, Network
from .node import CONVERTERS
from .registered import users_converters
from .structure import Structure, input_names
from .tensor import Array, Shape

_OPSETS = [12, 13]


def get_operator_support(opset_version: int | None = None) -> list[str]:
    """Return the operators that `export_model` converts, as a symbol's JSON file names them."""
    opset = opset_version or _OPSETS[-1]
    if opset < _OPSETS[0]:
        return []
    return sorted({"null", *operator_limits(), *users_converters(opset)})


def operator_limits() -> dict[str, str]:
    """Return, for each operator that has a converter of ours, what that converter cannot do."""
    from . import converters  # noqa: F401  Imported late, to keep `import mxnet` quick.

    return {op: converter.limits for op, converter in CONVERTERS.items()}


def export_model(
    sym: Any,
    params: Any,
    in_shapes: Sequence[Sequence[int]] | None = None,
    in_types: Any = np.float32,
    onnx_file_path: File = "model.onnx",
    verbose: bool = False,
    dynamic: bool = False,
    dynamic_input_shapes: Sequence[Sequence[int | str | None]] | None = None,
    run_shape_inference: bool = False,
    input_type: Any = None,
    input_shape: Sequence[Sequence[int]] | None = None,
    opset_version: int | None = None,
) -> File:
    """Write a model's prediction as an ONNX file, and return `onnx_file_path`.

    An operator without a converter raises AttributeError, and an attribute that ONNX cannot
    follow raises NotImplementedError. An earlier file is replaced only if the export succeeds.

    Parameters
    ----------
    sym, params
        The two files of a checkpoint. Or a Symbol, with a dictionary of arrays or with the list
        ``[arg_params, aux_params]``.
    in_shapes
        An example shape for each input that is neither a weight nor a label, in the order of
        ``sym.list_inputs()``.
    in_types
        The type of all inputs, or a list with the type of each.
    verbose
        Log each node.
    dynamic, dynamic_input_shapes
        Leave sizes open: all of them, or those that `dynamic_input_shapes` gives as None or a name.
    run_shape_inference
        Store the shapes that ONNX infers for the tensors inside the model.
    input_type, input_shape
        Older names of `in_types` and `in_shapes`.
    opset_version
        The ONNX operator set: 12, or 13 (the default).
    """
    try:
        import onnx
    except ImportError as error:
        raise ImportError(
            "The export needs the package onnx. Install it with conda or pip."
        ) from error
    from .model import ModelBuilder

    opset = _checked_opset(opset_version)
    sym, weights = _symbol_and_weights(sym, params)
    _check_operators(Structure(sym), opset)
    shapes = _checked_shapes(input_shape if input_shape is not None else in_shapes or [])
    names = _names_for(shapes, sym, weights)
    dtypes = _types_for(names, input_type if input_type is not None else in_types)
    declared = _declared_shapes(shapes, dynamic, dynamic_input_shapes)
    inputs = {
        name: Input(shape, tuple(sizes), dtype)
        for name, shape, sizes, dtype in zip(names, shapes, declared, dtypes, strict=True)
    }
    model = ModelBuilder(Network(sym, weights, inputs), opset).build(dynamic, verbose)
    if run_shape_inference:
        model = onnx.shape_inference.infer_shapes(model)
    content = model.SerializeToString()
    onnx.checker.check_model(content)
    write_bytes(onnx_file_path, content)
    logging.info("Exported ONNX file %s saved to disk", onnx_file_path)
    return onnx_file_path


def _checked_opset(version: int | None) -> int:
    if version is None:
        return _OPSETS[-1]
    if version not in _OPSETS:
        raise ValueError(
            f"opset_version is {version!r}, but the converters are written for {_OPSETS}. For a "
            "later one, pass the exported model to onnx.version_converter.convert_version."
        )
    return version


def _checked_shapes(given: Sequence[Sequence[int]]) -> list[Shape]:
    try:
        shapes = [tuple(map(int, shape)) for shape in given]
        if all(size > 0 for shape in shapes for size in shape):
            return shapes
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f"in_shapes is {given}, but must be a list of shapes with positive sizes, such as "
        "[(1, 3, 224, 224)]. Leave sizes open with dynamic_input_shapes."
    )


def _symbol_and_weights(sym: Any, params: Any) -> tuple[Any, dict[str, Array]]:
    if isinstance(sym, str | os.PathLike) and isinstance(params, str | os.PathLike):
        sym, params = load_checkpoint(sym, params)
    if isinstance(params, list | tuple) and len(params) == 2:
        params = {**params[0], **params[1]}
    if not isinstance(sym, mx.sym.Symbol) or not isinstance(params, Mapping):
        raise ValueError(
            "sym and params must be two files, or a Symbol and a dictionary of arrays, "
            f"not {type(sym).__name__} and {type(params).__name__}."
        )
    variables = set(sym.list_inputs())
    arrays = {name: array for name, array in by_variable(params).items() if name in variables}
    return sym, {name: _as_numpy(array) for name, array in arrays.items()}


def _as_numpy(array: Any) -> Array:
    if isinstance(array, np.ndarray):
        return array
    with mx.np_shape(True):  # Classic MXNet takes an array of rank 0 to have no shape yet.
        return np.asarray(array.asnumpy())


def _check_operators(structure: Structure, opset: int) -> None:
    supported = set(get_operator_support(opset))
    nodes = (structure.nodes[index] for index in reversed(structure.needed))
    missing = {node["op"]: node["name"] for node in nodes if node["op"] not in supported}
    if missing:
        listing = ", ".join(f"{op} (node '{name}')" for op, name in sorted(missing.items()))
        raise AttributeError(
            f"No conversion function registered for op type {listing}. "
            "mxnet.onnx.get_operator_support() lists the operators that convert."
        )


def _names_for(shapes: Sequence[object], sym: Any, weights: Mapping[str, Array]) -> list[str]:
    """Labels are inputs only for a caller who gives their shapes, as Apache's exporter needs."""
    needed = input_names(sym, weights)
    with_labels = [name for name in dict.fromkeys(sym.list_inputs()) if name not in weights]
    last_label = f"{Structure(sym).nodes[-1]['name']}_label"
    without_last = [name for name in with_labels if name != last_label or name in needed]
    for names in (needed, without_last, with_labels):
        if len(names) == len(shapes):
            return names
    raise ValueError(
        f"in_shapes has {len(shapes)} shapes, but the model has {len(needed)} inputs that params "
        f"does not hold: {', '.join(needed)}."
    )


def _types_for(names: list[str], given: Any) -> list[Any]:
    dtypes = given if isinstance(given, list | tuple) else [given] * len(names)
    if len(dtypes) != len(names):
        raise ValueError(f"in_types has {len(dtypes)} types for the inputs {', '.join(names)}.")
    return [np.dtype(dtype) for dtype in dtypes]


def _declared_shapes(
    shapes: Sequence[Sequence[int]],
    dynamic: bool,
    dynamic_shapes: Sequence[Sequence[int | str | None]] | None,
) -> Sequence[Sequence[int | str | None]]:
    if dynamic_shapes is None:
        return [[None if dynamic else size for size in shape] for shape in shapes]
    if not dynamic:
        raise ValueError("dynamic_input_shapes is given, so set dynamic=True.")
    if list(map(len, dynamic_shapes)) != list(map(len, shapes)):
        raise ValueError(
            f"dynamic_input_shapes is {dynamic_shapes}, but must have as many shapes and axes as "
            f"in_shapes, which is {shapes}."
        )
    return dynamic_shapes
