"""Converting a network node by node, and assembling the ONNX model."""

import logging
import warnings
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from . import registered
from .network import Network
from .node import CONVERTERS, Node, require
from .structure import Entry, unique
from .tensor import Array, Graph, Step, Tensor

# The version of the file format that operator sets 12 and 13 belong to.
_FORMAT = 7
_MAX_BYTES = 2**31 - 1
# What a user's converter finds in place of a label.
_UNNEEDED = Tensor(Graph(0), np.dtype("float32"))


class ModelBuilder:
    def __init__(self, network: Network, opset: int) -> None:
        self._network, self._structure = network, network.structure
        self._graph = Graph(opset)
        self._users_converters = registered.users_converters(opset)
        self._taken = set(self._structure.names.values())
        self._nodes: list[Any] = []
        self._constants: dict[str, Array] = dict(network.weights)
        self._constant_names: dict[tuple[object, ...], str] = {}
        self._users_constants: list[Any] = []
        self._variables = {name: self._variable(name) for name in self._structure.variables()}
        # The tensors of each node's outputs.
        self._outputs: list[list[Tensor]] = [[] for _ in self._structure.nodes]
        self._entries: list[list[Entry]] = [[] for _ in self._structure.nodes]
        for entry in self._structure.entries:
            self._entries[entry[0]].append(entry)

    def build(self, dynamic: bool, verbose: bool) -> Any:
        for index in self._structure.needed:
            op, name = (self._structure.nodes[index][key] for key in ("op", "name"))
            if verbose:
                logging.info("Converting idx: %d, op: %s, name: %s", index, op, name)
            inputs = [self._tensor(entry) for entry in self._structure.inputs_of(index)]
            try:
                self._outputs[index] = self._convert(index, inputs)
            except (AttributeError, NotImplementedError) as error:
                raise type(error)(f"Cannot export {op} (node '{name}'): {error}") from None
        if self._graph.narrowed:
            warnings.warn(
                f"The exported model computes {', '.join(sorted(self._graph.narrowed))} in "
                "float32, because ONNX Runtime has no float64 version.",
                stacklevel=3,
            )
        return self._assemble(dynamic)

    def _variable(self, name: str) -> Tensor:
        if name in self._network.weights:
            array = self._network.weights[name]
            return Tensor(self._graph, array.dtype, array.shape, fixed=True, name=name)
        given = self._network.inputs[name]
        return Tensor(self._graph, given.dtype, given.example, not given.open_axes, name=name)

    def _convert(self, index: int, inputs: list[Tensor]) -> list[Tensor]:
        description = self._structure.nodes[index]
        if description["op"] == "null":
            return [self._variables[description["name"]]]
        if description["op"] in self._users_converters:
            results = self._call_users_converter(index)
        else:
            results = self._call_converter(index, inputs)
        # A node without inputs may take its shape from those that read it.
        fixed = all(tensor.fixed for tensor in inputs) if inputs else not self._network.open_axes
        pairs = zip(self._entries[index], results, strict=False)
        outputs = [self._name_result(entry, result, fixed) for entry, result in pairs]
        self._write_steps(description["name"])
        return outputs

    def _tensor(self, entry: Entry) -> Tensor:
        index, position = entry
        if position >= len(self._outputs[index]):
            op, name = (self._structure.nodes[index][key] for key in ("op", "name"))
            raise NotImplementedError(
                f"Cannot export {op} (node '{name}'): output {position} has no ONNX form."
            )
        return self._outputs[index][position]

    def _call_converter(self, index: int, inputs: list[Tensor]) -> list[Tensor]:
        node = Node(self._network, index, self._graph, inputs, self._variables)
        # NumPy has no bfloat16, so MXNet describes it as a record.
        require(node.dtype.kind != "V", "bfloat16 is not supported. Export the float32 model.")
        converter = CONVERTERS[node.op]
        results = converter.function(node)
        unread = [f"{key}={value}" for key, value in node.unread(converter.ignores).items()]
        require(not unread, f"{', '.join(unread)} is not supported.")
        return results if isinstance(results, list) else [results]

    def _call_users_converter(self, index: int) -> list[Tensor]:
        description, entries = self._structure.nodes[index], self._entries[index]
        name = description["name"]
        if self._structure.names[entries[0]] not in (name, f"{name}0"):
            name = unique(f"{name}_own", index, self._taken)
        nodes, names = registered.call(
            self._users_converters[description["op"]],
            {"attrs": {}, **description, "name": name},
            len(entries),
            mx_graph=self._structure.nodes,
            weights=self._network.weights,
            proc_nodes=self._nodes,
            initializer=self._users_constants,
            outputs_lookup=[tensors or [_UNNEEDED] for tensors in self._outputs],
            idx=index,
            opset_version=self._graph.opset,
        )
        self._nodes += nodes
        pairs = zip(entries, names, strict=False)
        return [Tensor(self._graph, self._network.dtypes[e], name=output) for e, output in pairs]

    def _name_result(self, entry: Entry, result: Tensor, fixed: bool) -> Tensor:
        result = result.cast(self._network.dtypes[entry])
        name = self._structure.names[entry]
        if result.name not in ("", name) or result.value is not None:
            result = result.apply("Identity")
        result.name = name
        result.known_shape, result.fixed = self._network.shapes[entry], fixed
        return result

    def _write_steps(self, prefix: str) -> None:
        for step in self._graph.steps:
            self._nodes.append(self._node_of(step, prefix))
        self._graph.steps.clear()

    def _node_of(self, step: Step, prefix: str) -> Any:
        for output in step.outputs:
            output.name = output.name or self._new_name(f"{prefix}/{step.op}")
        attributes = {
            key: helper.np_dtype_to_tensor_dtype(value) if isinstance(value, np.dtype) else value
            for key, value in step.attributes.items()
        }
        inputs = [self._name_of_input(tensor) for tensor in step.inputs]
        outputs = [output.name for output in step.outputs]
        return helper.make_node(step.op, inputs, outputs, name=outputs[0], **attributes)

    def _name_of_input(self, tensor: Tensor | None) -> str:
        if tensor is None:
            return ""
        if tensor.value is None:
            return tensor.name
        key = (tensor.dtype, tensor.shape, tensor.value.tobytes())
        if key not in self._constant_names:
            self._constant_names[key] = self._new_name("constant")
            self._constants[self._constant_names[key]] = tensor.value
        return self._constant_names[key]

    def _new_name(self, stem: str) -> str:
        return unique(f"{stem}_{len(self._taken)}", 0, self._taken)

    def _declare_outputs(self, dynamic: bool) -> list[Any]:
        declared: dict[str, Any] = {}
        for position, entry in enumerate(self._structure.outputs):
            tensor = self._tensor(entry)
            name = tensor.name
            if name in declared:
                name = unique(name, position, self._taken)
                self._nodes.append(helper.make_node("Identity", [tensor.name], [name]))
            shape = [None] * tensor.rank if dynamic else tensor.shape
            declared[name] = _declare(name, tensor.dtype, shape)
        return list(declared.values())

    def _assemble(self, dynamic: bool) -> Any:
        inputs = [_declare(name, i.dtype, i.declared) for name, i in self._network.inputs.items()]
        outputs = self._declare_outputs(dynamic)
        nodes, used = _reaching(self._nodes, {output.name for output in outputs})
        constants = {name: array for name, array in self._constants.items() if name in used}
        size = sum(array.nbytes for array in constants.values())
        if size > _MAX_BYTES:
            raise ValueError(f"The weights take {size:,} bytes; an ONNX file holds {_MAX_BYTES:,}.")
        model = helper.make_model(
            helper.make_graph(nodes, "mxnet_converted_model", inputs, outputs),
            ir_version=_FORMAT,
            producer_name="mxnet",
            opset_imports=[helper.make_opsetid("", self._graph.opset)],
        )
        # Weights are not listed as inputs too, so that a runtime may fold them.
        model.graph.initializer.extend(numpy_helper.from_array(a, n) for n, a in constants.items())
        model.graph.initializer.extend(self._users_constants)
        return model


def _declare(name: str, dtype: Any, shape: Any) -> Any:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), shape)


def _reaching(nodes: list[Any], outputs: set[str]) -> tuple[list[Any], set[str]]:
    """Return the nodes that `outputs` depend on, and the names of all tensors that they use."""
    kept, used = [], set(outputs)
    for node in reversed(nodes):
        if used.intersection(node.output):
            kept.append(node)
            used.update(_reads(node))
    return kept[::-1], used


def _reads(node: Any) -> list[str]:
    """The body of a loop or a branch may read tensors from outside."""
    inner_nodes = (inner for attribute in node.attribute for inner in attribute.g.node)
    return [*node.input, *(name for inner in inner_nodes for name in _reads(inner))]
