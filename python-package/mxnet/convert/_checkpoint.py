"""Opening a checkpoint, and running it in MXNet."""

import ast
import contextlib
import glob
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import mxnet as mx
import numpy as np
from numpy.typing import NDArray

from ..onnx._export import input_names, load_checkpoint, shape_mode
from ._job import ConversionError, reason

Array = NDArray[Any]
Batch = Mapping[str, Array]

# The library fuses layers when it binds on cpu(0). A check should run the model as it is written.
_UNFUSED = mx.cpu(1)
_FLOAT32_CODE, _FLOAT16_CODE = "0", "2"
_WEIGHT_ROLES = ("weight", "bias", "gamma", "beta", "mean", "var", "parameters")


@dataclass(frozen=True)
class Node:
    """An operator or a variable of a model."""

    name: str
    operator: str
    attributes: Mapping[str, str]
    inputs: Sequence[int]
    """Places in `Checkpoint.tensors`."""
    outputs: range


@dataclass(frozen=True)
class Checkpoint:
    symbol: Any
    weights: Mapping[str, Any]
    files: Sequence[Path] = ()

    @cached_property
    def inputs(self) -> list[str]:
        """The names of the inputs, without a training graph's labels."""
        return list(input_names(self.symbol, self.weights))

    @cached_property
    def tensors(self) -> Any:
        """A symbol whose outputs are those of every node, in the order of `nodes`."""
        return self.symbol.get_internals()

    @cached_property
    def nodes(self) -> list[Node]:
        """Every node, each after those that it reads."""
        graph = json.loads(self.tensors.tojson(remove_amp_cast=False))
        places: dict[int, list[int]] = {}
        for place, (producer, *_) in enumerate(graph["heads"]):
            places.setdefault(producer, []).append(place)
        return [
            Node(
                name=node["name"],
                operator=node["op"],
                attributes=node.get("attrs", {}),
                inputs=[places[producer][output] for producer, output, *_ in node["inputs"]],
                outputs=range(places[index][0], places[index][-1] + 1),
            )
            for index, node in enumerate(graph["nodes"])
        ]

    def graph(self) -> dict[str, Any]:
        """Return the contents of the symbol's JSON file, to edit."""
        return dict(json.loads(self.symbol.tojson(remove_amp_cast=False)))

    def in_float32(self) -> "Checkpoint":
        """Return the model with float32 for float16, in which MXNet's CPU code cannot multiply."""
        graph = self.graph()
        for node in graph["nodes"]:
            attributes = node.get("attrs", {})
            if attributes.get("dtype") == "float16":
                attributes["dtype"] = "float32"
            if attributes.get("__dtype__") == _FLOAT16_CODE:
                attributes["__dtype__"] = _FLOAT32_CODE
        weights = {
            name: weight.astype("float32") if weight.dtype == np.float16 else weight
            for name, weight in self.weights.items()
        }
        return Checkpoint(mx.sym.load_json(json.dumps(graph)), weights, self.files)

    def part(self, places: Sequence[int]) -> "Checkpoint":
        """Return the model whose outputs are these of `tensors`."""
        return Checkpoint(mx.sym.Group([self.tensors[place] for place in places]), self.weights)

    def with_weight_shapes(self, shapes: Mapping[str, Sequence[int]]) -> dict[str, tuple[int, ...]]:
        """Return `shapes` and those of the weights, as `Symbol.infer_shape` takes them."""
        known = {name: weight.shape for name, weight in self.weights.items()} | dict(shapes)
        return {name: tuple(known[name]) for name in self.symbol.list_inputs() if name in known}

    def tensor_types(self, input_types: Mapping[str, Any]) -> list[Any]:
        """Return the type of each of `tensors`, or None where it cannot be inferred."""
        known = {name: weight.dtype for name, weight in self.weights.items()} | dict(input_types)
        used = {name: known[name] for name in self.symbol.list_arguments() if name in known}
        return list(self.tensors.infer_type_partial(**used)[1])

    def run(self, batch: Batch) -> list[Array]:
        """Return the outputs for one value of each input."""
        return self.runner(batch)(batch)

    def runner(self, example: Batch) -> Callable[[Batch], list[Array]]:
        """Return a function that runs the model on batches with the shapes of `example`."""
        with _running():
            executor = self._bind(example)

        def run(batch: Batch) -> list[Array]:
            with _running():
                used = {name: batch[name] for name in batch if name in executor.arg_dict}
                arrays = {name: _to_mxnet(value) for name, value in used.items()}
                return [output.asnumpy() for output in executor.forward(**arrays)]

        return run

    def _bind(self, example: Batch) -> Any:
        arrays = {name: _to_mxnet(value) for name, value in example.items()}
        names = self.symbol.list_arguments()
        for name in set(self.symbol.list_inputs()) & self.weights.keys():
            arrays[name] = self.weights[name].as_in_context(_UNFUSED)
        if set(names) - arrays.keys():
            arrays |= self._blank_labels(arrays)
        return self.symbol.bind(
            _UNFUSED,
            args=[arrays[name] for name in names],
            aux_states=[arrays[name] for name in self.symbol.list_auxiliary_states()],
            grad_req="null",
        )

    def _blank_labels(self, arrays: Mapping[str, Any]) -> dict[str, Any]:
        """A training graph must be bound with its labels, though no prediction reads them."""
        names = self.symbol.list_arguments()
        known = {name: arrays[name] for name in names if name in arrays}
        shapes = self.symbol.infer_shape_partial(**{name: x.shape for name, x in known.items()})[0]
        dtypes = self.symbol.infer_type_partial(**{name: x.dtype for name, x in known.items()})[0]
        return {
            name: mx.nd.zeros(shape, _UNFUSED, dtype)
            for name, shape, dtype in zip(names, shapes, dtypes, strict=True)
            if name not in known
        }


def _to_mxnet(value: Array) -> Any:
    return mx.nd.array(value, _UNFUSED, value.dtype)


@contextlib.contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except mx.MXNetError as error:
        raise ConversionError(f"MXNet cannot run the model: {reason(error)}.") from error


def parse_attribute(attributes: Mapping[str, str], name: str, default: Any) -> Any:
    """Return the number, truth value, tuple or word that an attribute's text stands for."""
    text = attributes.get(name, "None")
    try:
        value = ast.literal_eval(text.capitalize())
    except (SyntaxError, ValueError):
        return text
    return default if value in (None, (), []) else value


def files_of(prefix: str, epoch: int) -> tuple[Path, Path]:
    return Path(f"{prefix}-symbol.json"), Path(f"{prefix}-{epoch:04}.params")


@contextlib.contextmanager
def opened(prefix: str, epoch: int) -> Iterator[Checkpoint]:
    """Load a checkpoint, and keep MXNet in the mode that it needs, whatever the caller's is."""
    files = files_of(prefix, epoch)
    _require_files(prefix, *files)
    try:
        json.loads(files[0].read_text("utf-8"))  # The library's own account of bad JSON is obscure.
        symbol, weights = load_checkpoint(*files)
    except (mx.MXNetError, OSError, ValueError) as error:
        raise ConversionError(
            f"cannot read {files[0]} and {files[1]} as a checkpoint: {reason(error)}. "
            "Save them again with `export` or `save_checkpoint`."
        ) from error
    with shape_mode(symbol):
        checkpoint = Checkpoint(symbol, weights, files)
        _require_weights(checkpoint)
        yield checkpoint


def _require_files(prefix: str, symbol_file: Path, weights_file: Path) -> None:
    if not symbol_file.is_file():
        shorter = re.sub(r"-(symbol\.json|\d{4,}\.params)$", "", prefix)
        fix = "Give the part of the checkpoint's file names that comes before -symbol.json"
        if shorter != prefix:
            fix += f", here {shorter}"
        raise ConversionError(f"there is no file {symbol_file}. {fix}.")
    if not weights_file.is_file():
        start = symbol_file.name.removesuffix("symbol.json")
        others = symbol_file.parent.glob(f"{glob.escape(start)}*.params")
        endings = [file.stem.removeprefix(start) for file in others]
        epochs = sorted(int(ending) for ending in endings if ending.isdecimal())
        fix = "Put the weights there"
        if epochs:
            fix = f"Add --epoch with one of the saved epochs: {', '.join(map(str, epochs))}"
        raise ConversionError(f"there is no file {weights_file}. {fix}.")


def _require_weights(checkpoint: Checkpoint) -> None:
    """Keep a weight that the file lacks from passing for an input."""
    missing = [
        node.name
        for node in checkpoint.nodes
        if node.name in checkpoint.inputs and _is_weight(node, checkpoint.nodes)
    ]
    if missing:
        symbol_file, weights_file = checkpoint.files
        raise ConversionError(
            f"{weights_file} lacks {len(missing)} of the weights of {symbol_file}, such as "
            f"{missing[0]}. Use the two files that one call of `export` or `save_checkpoint` "
            "wrote: a file from `save_parameters` has other names."
        )


def _is_weight(variable: Node, nodes: Sequence[Node]) -> bool:
    """Gluon gives a weight a learning rate. A layer of `mx.sym` names it after itself."""
    readers = [node.name for node in nodes if variable.outputs[0] in node.inputs[1:]]
    layer, _, role = variable.name.replace("_moving_", "_").rpartition("_")
    return "__lr_mult__" in variable.attributes or (layer in readers and role in _WEIGHT_ROLES)
