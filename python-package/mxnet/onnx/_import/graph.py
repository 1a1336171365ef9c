"""Walking an ONNX graph, and turning each node into constants or into MXNet's operators."""

import contextlib
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

import mxnet as mx
import numpy as np
import onnx
from onnx import numpy_helper

from . import operators as _registered  # noqa: F401
from .converters import CONVERTERS, Node, Output
from .folding import FOLDED, RANDOM, evaluate, follow_sizes
from .schemas import default_attributes, definition_of, infer_outputs, schema_of, value_of
from .sizes import Open
from .store import Store, require_array
from .tensors import Tensor, constant_of, require

Scope = MutableMapping[str, Tensor]
Inputs = Sequence[Tensor | None]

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
_STRUCTURAL = {"Constant": "", "Identity": "", "If": "The condition must be a constant."}
# A shape, a scale or a bound may be computed from what looks like a weight, but is this small.
_LARGEST_SETTING = 64
_DEEPEST_CALL = 64


def operators() -> dict[str, str]:
    limits = {name: converter.limits for name, converter in CONVERTERS.items()}
    return dict(sorted((limits | _DEFINED | _STRUCTURAL).items()))


@dataclass(frozen=True)
class Step:
    """A tensor that MXNet computes, and the node that it came from."""

    node: Any
    tensor: Tensor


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
    def __init__(self, store: Store, functions: Sequence[Any]) -> None:
        self.steps: list[Step] = []
        self._store = store
        self._functions = {(f.domain, f.name, getattr(f, "overload", "")): f for f in functions}
        self._depth = 0

    def graph(self, graph: Any, opset: int, outer: Scope) -> list[Tensor]:
        """Return a graph's outputs. `outer` holds its inputs, and what it sees of other graphs."""
        scope: Scope = ChainMap({}, outer)
        for initializer in graph.initializer:
            value = numpy_helper.to_array(initializer)
            is_weight = value.dtype.kind == "f" and value.size > 1
            scope[initializer.name] = self._store.constant(initializer.name, value, is_weight)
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
        if node.op_type == "If":
            branch = "then_branch" if constant_of(inputs[0]).item() else "else_branch"
            return self.graph(_attributes(node)[branch], opset, scope)
        schema = schema_of(node.op_type, opset)
        if node.op_type in _DEFINED and schema:
            infer_outputs(node, opset, inputs, used, self._store)
            function = definition_of(node, schema, opset, inputs)
            return self._call(function, node, opset, inputs, used, default_attributes(schema))
        return self._operator(node, opset, inputs, used)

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

    def _operator(self, node: Any, opset: int, inputs: Inputs, used: Collection[str]) -> Inputs:
        given = [tensor for tensor in inputs if tensor]
        is_constant = node.op_type not in RANDOM and all(x.value is not None for x in given)
        if node.op_type not in CONVERTERS and not (is_constant and schema_of(node.op_type, opset)):
            raise NotImplementedError(f"Operator {node.op_type} not implemented.")
        outputs = infer_outputs(node, opset, inputs, used, self._store)
        if node.op_type not in CONVERTERS:
            return self._fold(node, opset, inputs, outputs)

        # Before operator set 7, arithmetic broadcasts by rules of its own.
        can_fold = is_constant and node.op_type in FOLDED and opset >= 7
        if can_fold and not any(x.is_trainable for x in given):
            return self._fold(node, opset, inputs, outputs)
        sizes = follow_sizes(node, opset, inputs, _attributes(node))
        if sizes is not None and not any(isinstance(size, Open) for size in sizes.flat):
            return [self._store.constant(node.output[0], sizes.astype(outputs[0].dtype))]

        # What is computed from weights stays in the model, so that they can be trained further.
        try:
            results = self._convert(node, opset, inputs, outputs)
        except NotImplementedError:
            if can_fold:
                return self._fold(node, opset, inputs, outputs)
            raise
        if results[0]:
            results[0].sizes = sizes
        if can_fold and all(constant_of(x).size <= _LARGEST_SETTING for x in given):
            for result, folded in zip(
                results, self._fold(node, opset, inputs, outputs), strict=False
            ):
                if result:
                    result.value, result.is_trainable = folded.value, True
        return results

    def _fold(
        self, node: Any, opset: int, inputs: Inputs, outputs: Sequence[Output]
    ) -> list[Tensor]:
        for output in outputs:
            require_array(output.name, tuple(size for size in output.shape or () if size))
        values = evaluate(node, opset, [tensor.value if tensor else None for tensor in inputs])
        return [
            self._store.constant(output.name, np.asarray(value, output.dtype))
            for output, value in zip(outputs, values, strict=False)
        ]

    def _convert(self, node: Any, opset: int, inputs: Inputs, outputs: Sequence[Output]) -> Inputs:
        protos = default_attributes(schema_of(node.op_type, opset))
        defaults = {name: value_of(attribute) for name, attribute in protos.items()}
        with mx.name.Prefix(f"{node.name or node.output[0]}_"):
            results = CONVERTERS[node.op_type](
                Node(opset, outputs, self._store), inputs, _attributes(node), defaults
            )
        self.steps += [Step(node, result) for result in results if result and result.value is None]

        # The last operator takes the node's name, unless the result is an input that is handed on.
        last = results[0]
        is_computed = last and last.value is None
        if (
            node.name
            and last
            and is_computed
            and not any(x.is_made_of(last.symbol) for x in inputs if x)
        ):
            last.symbol._set_attr(name=node.name)
        return results


def standard_opset(model_or_function: Any) -> int:
    """Return the version of the standard operator set, or 0 if it is not imported."""
    opsets = model_or_function.opset_import
    return max((int(x.version) for x in opsets if x.domain in STANDARD_DOMAINS), default=0)


def _attributes(node: Any) -> dict[str, Any]:
    return {attribute.name: value_of(attribute) for attribute in node.attribute}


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
