"""Importing ONNX models. `mxnet.contrib.onnx` offers these functions.

The modules beside this one need the package onnx, so they are imported only when called.
"""

import importlib.util
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .model import Translation

Shapes = Mapping[str, Sequence[int]]
File = str | os.PathLike[str]


def import_model(model_file: File, input_shapes: Shapes | None = None) -> tuple[Any, Any, Any]:
    """Return a file's symbol, its weights and its auxiliary states.

    A `NotImplementedError` names the node that MXNet cannot compute exactly, and the cause.
    """
    return _import_file(model_file, input_shapes).checkpoint()


def import_to_gluon(model_file: File, ctx: Any, input_shapes: Shapes | None = None) -> Any:
    return _import_file(model_file, input_shapes).block(ctx)


def import_graph(graph: Any, opset: int) -> "Translation":
    """Import an `onnx.GraphProto` whose operators are those of one operator set."""
    from onnx.helper import make_model, make_opsetid

    from .model import translate

    return translate(make_model(graph, opset_imports=[make_opsetid("", opset)]), {})


def operator_limits() -> dict[str, str]:
    """Return the operators that import, each with its limits as sentences."""
    _require_onnx()
    from .graph import limits_by_operator

    return limits_by_operator()


def _import_file(file: File, input_shapes: Shapes | None) -> "Translation":
    _require_onnx()
    from .model import read, translate

    return translate(read(file), input_shapes or {})


def _require_onnx() -> None:
    if importlib.util.find_spec("onnx") is None:
        raise ImportError(
            "Importing a model needs the package onnx. "
            "Run `conda install -c conda-forge onnx` or `pip install onnx`."
        )
