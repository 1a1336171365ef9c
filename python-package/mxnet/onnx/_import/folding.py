"""Computing during the import what does not depend on the values of the model's inputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

from . import sizes
from .tensors import Array, Tensor, constant_of

# ONNX's reference code follows every operator set for these. For layers it does not.
FOLDED = {
    *("Abs", "Add", "And", "Cast", "CastLike", "Ceil", "Clip", "Concat", "Constant"),
    *("ConstantOfShape", "Cos", "CumSum", "Div", "Equal", "Exp", "Expand", "EyeLike", "Flatten"),
    *("Floor", "Gather", "GatherElements", "GatherND", "Greater", "GreaterOrEqual", "Less"),
    *("LessOrEqual", "Log", "MatMul", "Max", "Min", "Mod", "Mul", "Neg", "NonZero", "Not", "Or"),
    *("Pow", "Range", "Reciprocal", "ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum"),
    *("Reshape", "Round", "ScatterND", "Sign", "Sin", "Slice", "Split", "Sqrt", "Squeeze", "Sub"),
    *("Tile", "Transpose", "Trilu", "Unsqueeze", "Where", "Xor"),
}
RANDOM = {
    *("Bernoulli", "Dropout", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform"),
    "RandomUniformLike",
}
# These move the values of some inputs about without reading them.
_MOVED_INPUTS = {
    "Concat": slice(None),
    "Where": slice(1, None),
    **dict.fromkeys(("Expand", "Gather", "Reshape", "Slice", "Squeeze", "Unsqueeze"), slice(1)),
}
_TYPES_FOR_SIZES = (TensorProto.INT32, TensorProto.INT64, TensorProto.FLOAT)
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": sizes.add,
    "Div": sizes.divide,
    "Equal": sizes.equal,
    "Mul": sizes.multiply,
    "Sub": sizes.subtract,
}


def evaluate(node: Any, opset: int, values: Sequence[Array | None]) -> list[Array]:
    """Run one node in ONNX's reference implementation."""
    names = [f"input{place}" if name else "" for place, name in enumerate(node.input)]
    results = [f"output{place}" for place in range(len(node.output))]
    alone = helper.make_node(node.op_type, names, results)
    alone.attribute.extend(node.attribute)
    feed = {name: value for name, value in zip(names, values, strict=True) if name}
    opsets = [helper.make_opsetid("", opset)]
    function = helper.make_function("", "fold", list(feed), results, [alone], opsets)
    try:
        with np.errstate(all="ignore"):
            outputs = ReferenceEvaluator(function).run(None, feed, attributes={})
    except Exception as error:  # The reference code raises whatever NumPy does.
        raise NotImplementedError(f"its constant result cannot be computed: {error}") from error
    if not all(isinstance(output, np.ndarray | np.generic) for output in outputs):
        raise NotImplementedError("its result is not a tensor, and MXNet has only tensors.")
    return [np.asarray(output) for output in outputs]


def follow_sizes(
    node: Any, opset: int, inputs: Sequence[Tensor | None], attributes: Mapping[str, Any]
) -> Array | None:
    """Return the first output as `Size` objects, if it depends on nothing but shapes."""
    operator, tensors = node.op_type, [tensor for tensor in inputs if tensor]
    if operator in ("Shape", "Size") and tensors[0].known_shape is not None:
        shape = tensors[0].shape[attributes.get("start") : attributes.get("end")]
        return np.array(shape if operator == "Shape" else sizes.product(shape), object)

    if all(tensor.sizes is None for tensor in tensors):
        return None
    if any(tensor.sizes is None and tensor.value is None for tensor in tensors):
        return None
    if operator == "Cast" and attributes["to"] in _TYPES_FOR_SIZES:
        is_whole = all(isinstance(x, sizes.Open) or x == int(x) for x in _as_sizes(tensors[0]).flat)
        return tensors[0].sizes if is_whole else None
    if operator in _ARITHMETIC and tensors[0].dtype.kind == "i":
        combine = np.frompyfunc(_ARITHMETIC[operator], 2, 1)
        result = np.asarray(combine(*map(_as_sizes, tensors)), object)
        return None if None in result.flat else result
    if operator in _MOVED_INPUTS:
        return _moved(node, opset, inputs)
    return None


def _as_sizes(tensor: Tensor) -> Array:
    return constant_of(tensor).astype(object) if tensor.sizes is None else tensor.sizes


def _moved(node: Any, opset: int, inputs: Sequence[Tensor | None]) -> Array | None:
    """Run the node on numbers that stand for the sizes, and put the sizes back."""
    moved = range(len(inputs))[_MOVED_INPUTS[node.op_type]]
    pool: list[Any] = []
    values: list[Array | None] = []
    for place, tensor in enumerate(inputs):
        if tensor and place in moved:
            items = _as_sizes(tensor)
            values.append(len(pool) + np.arange(items.size).reshape(items.shape))
            pool += items.flat
        elif tensor and tensor.value is None:
            return None
        else:
            values.append(tensor.value if tensor else None)
    return np.asarray(np.array(pool, object)[evaluate(node, opset, values)[0]], object)
