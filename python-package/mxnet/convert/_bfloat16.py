"""Rewriting a model so that its convolutions and dense layers compute in bfloat16.

`mx.contrib.amp` truncates the weights, and hands bfloat16 to every operator that its lists omit,
such as those of `mx.np`. Here an operator gets bfloat16 only if it is known to take it.
"""

import json
from collections import Counter
from typing import Any

import mxnet as mx
import numpy as np

from ._checkpoint import Array, Checkpoint, parse_attribute
from ._job import ConversionError

JsonNode = dict[str, Any]
Entry = list[int]  # A node's number, one of its outputs, and that output's version.

_BFLOAT16 = np.dtype([("bfloat16", np.uint16)])  # As MXNet spells it.
_BFLOAT16_CODE = "12"  # As the attribute __dtype__ has it.


def to_bfloat16(model: Checkpoint) -> Checkpoint:
    graph = _Graph(model)
    _fold_batch_norms(graph)
    graph = _Graph(graph.checkpoint())
    _insert_casts(graph)
    return graph.checkpoint()


class _Graph:
    """A model's JSON and weights, open to change. New nodes may go at the end of the list."""

    def __init__(self, model: Checkpoint) -> None:
        self._json = model.graph()
        self.nodes: list[JsonNode] = self._json["nodes"]
        self.outputs: list[Entry] = self._json["heads"]
        self.weights = dict(model.weights)

    def entries(self) -> list[Entry]:
        """Return every use of a value. Assigning to one's items redirects it."""
        return [entry for node in self.nodes for entry in node["inputs"]] + self.outputs

    def weights_of(self, node: JsonNode) -> list[Array] | None:
        """Return a layer's inputs after the first, if they are all stored weights."""
        variables = [self.nodes[entry[0]] for entry in node["inputs"][1:]]
        if any(v["op"] != "null" or v["name"] not in self.weights for v in variables):
            return None
        return [self.weights[variable["name"]].asnumpy() for variable in variables]

    def add(self, operator: str, name: str, attributes: dict[str, str], *inputs: Entry) -> Entry:
        self.nodes.append({"op": operator, "name": name, "attrs": attributes, "inputs": inputs})
        return [len(self.nodes) - 1, 0, 0]

    def add_weight(self, name: str, array: Any, type_code: str = "0") -> Entry:
        while name in self.weights:
            name += "_"
        self.weights[name] = array
        return self.add("null", name, {"__dtype__": type_code, "__shape__": str(array.shape)})

    def checkpoint(self) -> Checkpoint:
        variables = [number for number, node in enumerate(self.nodes) if node["op"] == "null"]
        contents = self._json | {"arg_nodes": variables}
        del contents["node_row_ptr"]
        return Checkpoint(mx.sym.load_json(json.dumps(contents)), self.weights)


def _get(node: JsonNode, attribute: str, default: Any) -> Any:
    return parse_attribute(node.get("attrs", {}), attribute, default)


def _fold_batch_norms(graph: _Graph) -> None:
    """Move each BatchNorm into the convolution before it, so that weights are rounded once."""
    readers = Counter(entry[0] for entry in graph.entries())
    replaced = {}
    for number, norm in enumerate(list(graph.nodes)):
        if norm["op"] != "BatchNorm" or not _takes_bfloat16(norm):
            continue
        source = norm["inputs"][0][0]
        convolution = graph.nodes[source]
        if convolution["op"] != "Convolution" or readers[source] > 1:
            continue
        weights, statistics = graph.weights_of(convolution), graph.weights_of(norm)
        if not (weights and statistics):
            continue

        gamma, beta, mean, variance = statistics
        scale = 1 / np.sqrt(variance + _get(norm, "eps", 1e-3))
        if not _get(norm, "fix_gamma", True):
            scale *= gamma
        kernel = (weights[0].T * scale).T
        bias = weights[1] if len(weights) > 1 else 0
        convolution["inputs"][1:] = [
            graph.add_weight(f"{convolution['name']}_weight", mx.nd.array(kernel)),
            graph.add_weight(f"{norm['name']}_bias", mx.nd.array((bias - mean) * scale + beta)),
        ]
        convolution["attrs"]["no_bias"] = "False"
        convolution["name"] = norm["name"]  # The result keeps its name.
        replaced[number] = source
    for entry in graph.entries():
        entry[0] = replaced.get(entry[0], entry[0])


def _takes_bfloat16(node: JsonNode) -> bool:
    """Whether a node that follows a convolution can work on its bfloat16 result."""
    match node["op"]:
        case "Activation":
            return bool(_get(node, "act_type", "") == "relu")
        case "BatchNorm":
            return bool(_get(node, "axis", 1) == 1 and not _get(node, "output_mean_var", False))
        case "Pooling":
            is_average = _get(node, "pool_type", "max") == "avg"
            is_plain = _get(node, "pooling_convention", "valid") == "valid"
            return bool(_get(node, "pool_type", "max") == "max" or (is_average and is_plain))
    return node["op"] in ("Concat", "elemwise_add")


def _gains_from_bfloat16(graph: _Graph, node: JsonNode) -> bool:
    weights = graph.weights_of(node) if node["op"] in ("Convolution", "FullyConnected") else None
    if not weights or node["op"] == "FullyConnected":
        return bool(weights)
    # oneDNN's fast kernels take channels in pairs, so a first layer on RGB is faster in float32.
    channels = weights[0].shape[1] * _get(node, "num_group", 1)
    return bool(weights[0].ndim == 4 and channels % 2 == 0)


def _insert_casts(graph: _Graph) -> None:
    narrow: set[int] = set()  # The nodes whose result is bfloat16.
    pictures: set[int] = set()  # Those of them that have the four axes of a convolution's.
    casts: dict[tuple[int, int], Entry] = {}
    rounded: dict[int, Entry] = {}

    def as_type(entry: Entry, is_narrow: bool) -> Entry:
        number, output = entry[:2]
        if (number in narrow) == is_narrow:
            return entry
        if (number, output) not in casts:
            dtype = "bfloat16" if is_narrow else "float32"
            name = f"{graph.nodes[number]['name']}_{output}_{dtype}"
            casts[number, output] = graph.add("amp_cast", name, {"dtype": dtype}, entry)
        return casts[number, output]

    def as_rounded_weight(entry: Entry) -> Entry:
        if entry[0] not in rounded:
            name = graph.nodes[entry[0]]["name"]
            array = _round(graph.weights[name].asnumpy())
            rounded[entry[0]] = graph.add_weight(f"{name}_bfloat16", array, _BFLOAT16_CODE)
        return rounded[entry[0]]

    for number, node in enumerate(list(graph.nodes)):
        inputs = node["inputs"]
        data = inputs[:1] if node["op"] == "BatchNorm" else inputs
        if _gains_from_bfloat16(graph, node):
            node["inputs"] = [as_type(inputs[0], True), *map(as_rounded_weight, inputs[1:])]
            narrow.add(number)
            if node["op"] == "Convolution":
                pictures.add(number)
        elif _takes_bfloat16(node) and any(entry[0] in pictures for entry in data):
            inputs[: len(data)] = [as_type(entry, True) for entry in data]
            narrow.add(number)
            pictures.add(number)
        else:
            node["inputs"] = [as_type(entry, False) for entry in inputs]
    if not narrow:
        raise ConversionError(
            "the model has no dense layer or 2-D convolution that is faster in bfloat16. "
            "Keep it in float32."
        )

    for entry in graph.outputs:
        if entry[0] in narrow:
            # The cast takes the node's name, so that the output keeps its own.
            node, cast = graph.nodes[entry[0]], as_type(list(entry), False)
            graph.nodes[cast[0]]["name"] = node["name"].removesuffix("_bfloat16")
            node["name"] = f"{graph.nodes[cast[0]]['name']}_bfloat16"
            entry[:] = cast


def _round(values: Array) -> Any:
    """Round to the nearest bfloat16, and ties to the even one. The library's cast truncates."""
    bits = values.view(np.uint32)
    nearest = (bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000
    return mx.nd.amp_cast(mx.nd.array(nearest.view(np.float32)), dtype=_BFLOAT16)
