"""Importing one operator: computing it now if that can be done, and otherwise converting it."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import mxnet as mx
import numpy as np

from . import operators  # noqa: F401  It fills CONVERTERS.
from .converters import CONVERTERS, Node, Output
from .folding import FOLDED, RANDOM, evaluate, follow_sizes
from .schemas import attributes_of, default_attributes, infer_outputs, schema_of, value_of
from .sizes import Open
from .store import Store, require_array
from .tensors import Tensor, constant_of, require

Inputs = Sequence[Tensor | None]

# A shape, a scale or a bound may be computed from what looks like a weight, but is this small.
_LARGEST_SETTING = 64


@dataclass(frozen=True)
class Step:
    """A tensor that MXNet computes, and the node that it came from."""

    node: Any
    tensor: Tensor


class NodeImporter:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.steps: list[Step] = []

    def __call__(self, node: Any, opset: int, inputs: Inputs, used: Collection[str]) -> Inputs:
        """Return the node's outputs. Those whose names are not in `used` may be None."""
        given = [tensor for tensor in inputs if tensor]
        require(all(tensor.items is None for tensor in given), "a sequence as its input")
        is_constant = node.op_type not in RANDOM and all(x.value is not None for x in given)
        if node.op_type not in CONVERTERS and not (is_constant and schema_of(node.op_type, opset)):
            raise NotImplementedError(f"Operator {node.op_type} not implemented.")
        if node.op_type == "Range":
            # PyTorch passes vectors of one element for its scalars, and runtimes accept them.
            inputs = [tensor.as_scalar() for tensor in given]

        outputs = infer_outputs(node, opset, inputs, used, self.store)
        # Before operator set 7, arithmetic broadcasts by rules of its own.
        can_fold = is_constant and node.op_type in FOLDED and opset >= 7
        if can_fold and any(tensor.is_trainable for tensor in given):
            return self._from_weights(node, opset, inputs, outputs)
        if node.op_type not in CONVERTERS:
            return self._fold(node, opset, inputs, outputs)
        if can_fold:
            # ONNX's reference code has gaps that the converter may fill.
            with contextlib.suppress(NotImplementedError):
                return self._fold(node, opset, inputs, outputs)

        sizes = follow_sizes(node, opset, inputs, attributes_of(node))
        if sizes is not None and not any(isinstance(size, Open) for size in sizes.flat):
            return [self.store.constant(node.output[0], sizes.astype(outputs[0].dtype))]
        results = self._convert(node, opset, inputs, outputs)
        if results[0]:
            results[0].sizes = sizes
        return results

    def _from_weights(
        self, node: Any, opset: int, inputs: Inputs, outputs: Sequence[Output]
    ) -> Inputs:
        """Keep what is computed from weights in the model, so that they can be trained further."""
        try:
            results = self._convert(node, opset, inputs, outputs)
        except NotImplementedError:
            return self._fold(node, opset, inputs, outputs)
        if all(constant_of(tensor).size <= _LARGEST_SETTING for tensor in inputs):
            constants = self._fold(node, opset, inputs, outputs)
            for result, constant in zip(results, constants, strict=False):
                if result:
                    result.value = constant.value
                    result.is_trainable = True
        return results

    def _fold(
        self, node: Any, opset: int, inputs: Inputs, outputs: Sequence[Output]
    ) -> list[Tensor]:
        for output in outputs:
            # A constant may be empty, since it often only steers another node, but not huge.
            require_array(output.name, tuple(size for size in output.shape or () if size))
        values = evaluate(node, opset, [tensor.value if tensor else None for tensor in inputs])
        return [
            self.store.constant(output.name, np.asarray(value, output.dtype))
            for output, value in zip(outputs, values, strict=False)
        ]

    def _convert(self, node: Any, opset: int, inputs: Inputs, outputs: Sequence[Output]) -> Inputs:
        protos = default_attributes(schema_of(node.op_type, opset))
        defaults = {name: value_of(attribute) for name, attribute in protos.items()}
        converter = CONVERTERS[node.op_type]
        context = Node(opset, outputs, self.store)
        with mx.name.Prefix(f"{node.name or node.output[0]}_"):
            results = converter(context, inputs, attributes_of(node), defaults)

        computed = [result for result in results if result and result.value is None]
        self.steps += [Step(node, result) for result in computed]
        if node.name and computed:
            symbol = computed[0].symbol
            is_handed_on = any(tensor.is_made_of(symbol) for tensor in inputs if tensor)
            if not is_handed_on:
                symbol._set_attr(name=node.name)
        return results
