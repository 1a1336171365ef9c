"""A symbol with its weights and inputs, and the shapes and types that MXNet infers from them."""

import functools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import mxnet as mx
import numpy as np

from .checkpoint import shape_mode
from .structure import LOSS_LAYERS, Entry, Structure
from .tensor import Array, DType, Shape

# The name of an input, and one of its axes.
InputAxis = tuple[str, int]


@dataclass(frozen=True)
class Input:
    example: Shape
    # As the ONNX model states it: None or a name leaves a size open.
    declared: tuple[int | str | None, ...]
    dtype: DType

    @property
    def open_axes(self) -> list[int]:
        return [axis for axis, size in enumerate(self.example) if size != self.declared[axis]]


class Network:
    """Shapes are those of the example inputs."""

    def __init__(self, sym: Any, weights: Mapping[str, Array], inputs: Mapping[str, Input]) -> None:
        self.structure = Structure(sym)
        self.weights, self.inputs = weights, inputs
        self.open_axes = [(name, axis) for name in inputs for axis in inputs[name].open_axes]
        self._sym = sym
        needed = set(self.structure.needed)
        self._entries = [entry for entry in self.structure.entries if entry[0] in needed]
        self._prediction = self._load_prediction()
        self.shapes = self._infer_shapes(doubled=[])
        self.dtypes = self._infer_types()

    def readers(self, index: int) -> list[str]:
        """The operators that read an output of a node."""
        structure = self.structure
        return [
            structure.nodes[reader]["op"]
            for reader in structure.needed
            if any(source == index for source, _ in structure.inputs_of(reader))
        ]

    def factors_of_size(self, entry: Entry, axis: int) -> tuple[int, list[InputAxis]]:
        """Express an inferred size as a number times some open sizes, by doubling each of those."""
        size = number = self.shapes[entry][axis]
        factors: list[InputAxis] = []
        tried: set[InputAxis] = set()
        for doubled, shapes in self._trials:
            is_new = tried.isdisjoint(doubled)
            tried.update(doubled)
            if is_new and shapes[entry][axis] != size:
                number, rest = divmod(number, self._example_size(doubled[0]))
                if rest or shapes[entry][axis] != 2 * size:
                    name, _ = doubled[0]
                    raise NotImplementedError(f"axis {axis} is no multiple of a size of {name}.")
                factors.append(doubled[0])
        for untried in set(self.open_axes) - tried:
            if not factors and self._example_size(untried) == size:
                raise NotImplementedError(f"axis {axis} may follow an open size of {untried[0]}.")
        return number, factors

    def _example_size(self, place: InputAxis) -> int:
        name, axis = place
        return self.inputs[name].example[axis]

    @functools.cached_property
    def _trials(self) -> list[tuple[list[InputAxis], dict[Entry, Shape]]]:
        trials = []
        for doubled in self._axes_to_double():
            try:
                trials.append((doubled, self._infer_shapes(doubled)))
            except (mx.MXNetError, ValueError):
                continue  # The network does not let these sizes change alone.
        return trials

    def _axes_to_double(self) -> Iterator[list[InputAxis]]:
        """Each open axis alone, then together with those of other inputs that may be the same."""
        for name, axis in self.open_axes:
            yield [(name, axis)]
        alike: dict[tuple[int | None, int], list[InputAxis]] = {}
        for name, axis in self.open_axes:
            size = self._example_size((name, axis))
            alike.setdefault((axis, size), []).append((name, axis))
            alike.setdefault((None, size), []).append((name, axis))
        yield from (axes for axes in alike.values() if len(axes) > 1)

    def _load_prediction(self) -> Any:
        """A symbol that outputs every needed entry, and has a new variable for each label."""
        nodes = [dict(node) for node in self.structure.nodes]
        for index, node in enumerate(nodes[:]):
            if node["op"] == "null":
                # The arrays give the shapes and types. A declared shape suits only one mode.
                node.pop("attrs", None)
            elif node["op"] in LOSS_LAYERS:
                node["inputs"] = [node["inputs"][0], [len(nodes), 0, 0]]
                nodes.append({"op": "null", "name": f"label of node {index}", "inputs": []})
        description = {
            "nodes": nodes,
            "arg_nodes": [index for index, node in enumerate(nodes) if node["op"] == "null"],
            "heads": [[*entry, 0] for entry in self._entries],
            "attrs": {"mxnet_version": ["int", 10901]},
        }
        return mx.sym.load_json(json.dumps(description))

    def _infer_shapes(self, doubled: list[InputAxis]) -> dict[Entry, Shape]:
        given = {name: list(array.shape) for name, array in self.weights.items()}
        given |= {name: list(value.example) for name, value in self.inputs.items()}
        for name, axis in doubled:
            given[name][axis] *= 2
        known = {name: tuple(given[name]) for name in self.structure.variables()}
        with shape_mode(self._sym):
            _, shapes, _ = self._prediction.infer_shape(**known)
        if shapes is None:
            examples = {name: value.example for name, value in self.inputs.items()}
            raise ValueError(f"MXNet cannot infer all shapes from those of the inputs, {examples}.")
        return dict(zip(self._entries, shapes, strict=True))

    def _infer_types(self) -> dict[Entry, DType]:
        given = {name: array.dtype for name, array in self.weights.items()}
        given |= {name: value.dtype for name, value in self.inputs.items()}
        known = {name: given[name] for name in self.structure.variables()}
        _, dtypes, _ = self._prediction.infer_type(**known)
        if dtypes is None:
            raise ValueError("MXNet cannot infer all types from those of the inputs.")
        return dict(zip(self._entries, map(np.dtype, dtypes), strict=True))
