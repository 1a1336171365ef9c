# mypy: ignore-errors
# ruff: noqa: UP031
"""A short way to write converters that serve every operator set."""

import numpy as np

from ..mx2onnx._export_onnx import MXNetGraph
from ..mx2onnx._op_translations._op_translations_opset12 import (
    convert_string_to_list,
    get_input_dtypes,
    get_inputs,
)
from . import lazy_onnx as onnx


class Builder:
    """Collects the ONNX nodes of one MXNet node. Tensors are passed around by name."""

    def __init__(self, node, kwargs):
        self.name, self.inputs, self.attrs = get_inputs(node, kwargs)
        self.op, self.opset = node["op"], kwargs["opset_version"]
        # Only ranks and the sizes of weights hold for every input of a dynamic model.
        self.shapes, self.dtype = node["input_shapes"], get_input_dtypes(node, kwargs)[0]
        self.rank = len(self.shapes[0])
        self.nodes, self._initializer = [], kwargs["initializer"]

    def flag(self, key, default=False):
        return self.attrs.get(key, str(default)) == "True"

    def ints(self, key):
        return convert_string_to_list(self.attrs.get(key, ""))

    def constant(self, value, dtype="int64"):
        name = "%s_constant%d" % (self.name, len(self._initializer))
        self._initializer.append(onnx.numpy_helper.from_array(np.array(value).astype(dtype), name))
        return name

    def add(self, op, *inputs, outputs=1, **attrs):
        """Add a node and return its output, or a list of several. A list is an int64 constant."""
        inputs = [self.constant(i) if isinstance(i, list) else i for i in inputs]
        names = ["%s_step%d_%d" % (self.name, len(self.nodes), i) for i in range(outputs)]
        self.nodes.append(onnx.helper.make_node(op, inputs, names, **attrs))
        return names if outputs > 1 else names[0]

    def swap(self, tensor, rank, first, second):
        order = list(range(rank))
        order[first], order[second] = order[second], order[first]
        return tensor if order == sorted(order) else self.add("Transpose", tensor, perm=order)


def converts(*operators):
    """Register a function from a Builder to a tensor or a list, in place of any earlier one."""

    def register(function):
        def convert(node, **kwargs):
            builder = Builder(node, kwargs)
            results = function(builder)
            if isinstance(results, list):
                for i, result in enumerate(results):
                    builder.nodes.append(
                        onnx.helper.make_node("Identity", [result], [builder.name + str(i)])
                    )
                return builder.nodes
            if not builder.nodes or builder.nodes[-1].output != [results]:
                builder.add("Identity", results)
            builder.nodes[-1].output[0] = builder.nodes[-1].name = builder.name
            return builder.nodes

        for converters in MXNetGraph.registry_.values():
            converters.update(dict.fromkeys(operators, convert))
        return function

    return register
