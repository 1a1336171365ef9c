"""Reading a checkpoint, whichever mode MXNet was in when it wrote it."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import mxnet as mx

File = str | os.PathLike[str]


def load_checkpoint(symbol_file: File, params_file: File) -> tuple[Any, dict[str, Any]]:
    """Return the symbol, and its weights as `mx.nd` arrays under the names of its variables."""
    for file in (symbol_file, params_file):
        if not Path(file).is_file():
            raise ValueError(f"The file {os.fspath(file)} does not exist.")
    arrays = _load_arrays(os.fspath(params_file))
    if isinstance(arrays, list) and arrays:
        raise ValueError(f"The arrays in {os.fspath(params_file)} have no names.")
    return mx.sym.load(os.fspath(symbol_file)), by_variable(arrays or {})


def by_variable(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Remove the prefixes by which a checkpoint tells arguments from auxiliary states."""
    return {name.removeprefix("arg:").removeprefix("aux:"): a for name, a in arrays.items()}


def shape_mode(sym: Any) -> AbstractContextManager[None]:
    """Return the context in which to infer the shapes of `sym`, and to run it.

    A size of 0 means "unknown" to classic MXNet, and "empty" to `mx.np`.
    """
    return _mode(any(map(_needs_numpy_shapes, json.loads(sym.tojson())["nodes"])))


@contextmanager
def _mode(numpy_shapes: bool) -> Iterator[None]:
    # Classic shapes cannot be had while the caller's `npx.set_np()` asks for NumPy's arrays.
    with mx.util.np_array(False), mx.np_shape(numpy_shapes):
        yield


def _needs_numpy_shapes(node: Mapping[str, Any]) -> bool:
    declared_shape = node.get("attrs", {}).get("__shape__", "")
    return node["op"].startswith("_np") or "-1" in declared_shape


def _load_arrays(path: str) -> Any:
    # MXNet reads a file only in the mode that wrote it.
    try:
        with _mode(numpy_shapes=False):
            return mx.nd.load(path)
    except mx.MXNetError as error:
        if "np shape" not in str(error):
            raise
    with _mode(numpy_shapes=True):
        return mx.nd.load(path)
