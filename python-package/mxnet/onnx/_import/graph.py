"""Walking an ONNX graph, with its subgraphs and the functions that it calls."""

import contextlib
import inspect
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, MutableMapping, Sequence
from typing import Any

import mxnet as mx
import onnx
from onnx import numpy_helper

from .converters import CONVERTERS
from .nodes import Inputs, NodeImporter
from .schemas import attributes_of, default_attributes, definition_of, infer_outputs, schema_of
from .tensors import Tensor, require
from .unrolling import UNROLLED, Place

Scope = MutableMapping[str, Tensor]

STANDARD_DOMAINS = ("", "ai.onnx")
# The standard defines these by simpler operators, which are imported in their place.
_DEFINED = {
    "Attention": "It may need fixed sizes.",
    "Celu": "",
    "HardSwish": "",
    "MeanVarianceNormalization": "",
    "Mish": "",
    "RMSNormalization": "",
    "RotaryEmbedding": "It needs fixed sizes.",
    "Shrink": "",
    "Swish": "",
    "ThresholdedRelu": "",
}
_DEEPEST_CALL = 64


def limits_by_operator() -> dict[str, str]:
    limits = {name: converter.limits for name, converter in CONVERTERS.items()}
    limits |= {name: text for name, (_, text) in UNROLLED.items()}
    limits |= {"Constant": "", "Identity": "", **_DEFINED}
    return dict(sorted(limits.items()))


@contextlib.contextmanager
def blaming(node: Any) -> Iterator[None]:
    """Name the node in any refusal."""
    try:
        yield
    except (NotImplementedError, mx.MXNetError) as error:
        label = node.name or next(iter(node.output), "")
        cause = str(error).rpartition("MXNetError: ")[2].strip()
        raise NotImplementedError(
            f"Cannot import {node.op_type} (node '{label}'): {cause}"
        ) from error


class Walker:
    def __init__(self, import_node: NodeImporter, functions: Sequence[Any]) -> None:
        self._import_node = import_node
        self._functions = {(f.domain, f.name, getattr(f, "overload", "")): f for f in functions}
        self._depth = 0

    def graph(self, graph: Any, opset: int, outer: Scope) -> list[Tensor]:
        """Return a graph's outputs. `outer` holds its inputs, and what it sees of other graphs."""
        scope: Scope = ChainMap({}, outer)
        for initializer in graph.initializer:
            value = numpy_helper.to_array(initializer)
            is_weight = value.dtype.kind == "f" and value.size > 1
            scope[initializer.name] = self._import_node.store.constant(
                initializer.name, value, is_weight
            )
        return self._nodes(graph.node, opset, scope, [value.name for value in graph.output])

    def _nodes(
        self, nodes: Sequence[Any], opset: int, scope: Scope, outputs: Sequence[str]
    ) -> list[Tensor]:
        used = _used_names(nodes, outputs)
        for node in nodes:
            if used.isdisjoint(node.output):
                continue
            with blaming(node):
                inputs = [_look_up(scope, name) if name else None for name in node.input]
                results = self._node(node, opset, inputs, used, scope)
            scope.update((name, x) for name, x in zip(node.output, results, strict=False) if x)
        return [_look_up(scope, name) for name in outputs]

    def _node(
        self, node: Any, opset: int, inputs: Inputs, used: Collection[str], scope: Scope
    ) -> Inputs:
        key = (node.domain, node.op_type, getattr(node, "overload", ""))
        if function := self._functions.get(key):
            defaults = {attribute.name: attribute for attribute in function.attribute_proto}
            return self._call(function, node, opset, inputs, used, defaults)
        require(node.domain in STANDARD_DOMAINS, f"an operator of the domain {node.domain}")
        require(opset, "a standard operator in a model that imports no standard operator set")

        if node.op_type == "Identity":
            return inputs
        if node.op_type in UNROLLED:
            return self._unroll(node, opset, inputs, scope)
        schema = schema_of(node.op_type, opset)
        if node.op_type in _DEFINED and schema:
            infer_outputs(node, opset, inputs, used, self._import_node.store)
            function = definition_of(node, schema, opset, inputs)
            return self._call(function, node, opset, inputs, used, default_attributes(schema))
        return self._import_node(node, opset, inputs, used)

    def _unroll(self, node: Any, opset: int, inputs: Inputs, scope: Scope) -> Inputs:
        def graph(body: Any, arguments: Sequence[Tensor]) -> list[Tensor]:
            names = [value.name for value in body.input]
            require(len(names) == len(arguments), f"a subgraph with {len(names)} inputs")
            own = dict(zip(names, arguments, strict=True))
            return self.graph(body, opset, ChainMap(own, scope))

        def apply(
            operator: str, arguments: Sequence[Tensor], count: int = 1, **attributes: Any
        ) -> list[Tensor]:
            names = [f"input{place}" for place in range(len(arguments))]
            outputs = [f"{node.output[0]}_{place}" for place in range(count)]
            inner = onnx.helper.make_node(operator, names, outputs, **attributes)
            return list(filter(None, self._import_node(inner, 13, arguments, outputs)))

        function, _ = UNROLLED[node.op_type]
        arguments = (Place(node.output[0], self._import_node.store, graph, apply), *inputs)
        try:
            inspect.signature(function).bind(*arguments, **attributes_of(node))
        except TypeError as error:
            raise NotImplementedError(
                f"its inputs or attributes are not valid: {error}."
            ) from error
        return function(*arguments, **attributes_of(node))

    def _call(
        self,
        function: Any,
        node: Any,
        opset: int,
        inputs: Inputs,
        used: Collection[str],
        defaults: Mapping[str, Any],
    ) -> Inputs:
        """Import a function's body in place of the node that calls it."""
        require(self._depth < _DEEPEST_CALL, f"nesting functions over {_DEEPEST_CALL} deep")
        scope = {name: x for name, x in zip(function.input, inputs, strict=False) if x}
        attributes = {**defaults, **{attribute.name: attribute for attribute in node.attribute}}
        absent = set(function.input) - scope.keys()
        body = [_bound(inner, attributes, absent) for inner in function.node]
        pairs = list(zip(function.output, node.output, strict=False))
        wanted = [inner for inner, outer in pairs if outer in used]

        self._depth += 1
        results = self._nodes(body, standard_opset(function) or opset, scope, wanted)
        self._depth -= 1
        by_name = dict(zip(wanted, results, strict=True))
        return [by_name.get(inner) for inner, _ in pairs]


def standard_opset(model_or_function: Any) -> int:
    """Return the version of the standard operator set, or 0 if it is not imported."""
    opsets = model_or_function.opset_import
    return max((int(x.version) for x in opsets if x.domain in STANDARD_DOMAINS), default=0)


def _look_up(scope: Scope, name: str) -> Tensor:
    if name not in scope:
        raise NotImplementedError(f"'{name}' is not a dense tensor that an earlier node computes.")
    return scope[name]


def _used_names(nodes: Sequence[Any], outputs: Sequence[str]) -> set[str]:
    """Return the names on which the outputs depend."""
    used = set(outputs)
    for node in reversed(nodes):
        if not used.isdisjoint(node.output):
            used.update(filter(None, node.input))
            for attribute in node.attribute:
                inner = attribute.g
                used |= _used_names(inner.node, [value.name for value in inner.output])
    return used


def _bound(node: Any, attributes: Mapping[str, Any], absent: Collection[str]) -> Any:
    """Return a node of a function's body, with the caller's attributes and omitted inputs."""
    bound = onnx.NodeProto()
    bound.CopyFrom(node)
    bound.input[:] = ["" if name in absent else name for name in node.input]
    del bound.attribute[:]
    for attribute in node.attribute:
        source = attributes.get(attribute.ref_attr_name) if attribute.ref_attr_name else attribute
        if source is not None:
            copy = bound.attribute.add()
            copy.CopyFrom(source)
            copy.name = attribute.name
            for inner in copy.g.node:
                inner.CopyFrom(_bound(inner, attributes, absent))
    return bound
