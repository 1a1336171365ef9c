"""What the package onnx knows about an operator: its defaults, its outputs and its definition."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .converters import Output
from .sizes import Size
from .store import Store
from .tensors import DType, Tensor

# Inference reads the values of shapes, axes and the like, which are never longer than this.
_LONGEST_STEERING_INPUT = 1024
# Early exports of MXNet pass pictures to Gemm, and onnx 1.14 rejects Resize to computed sizes.
_CHECKED_BY_THEIR_CONVERTERS = ("Gemm", "Resize")
# onnx 1.14 gives these the type and shape of their first input.
_INFERRED_AS = {"GreaterOrEqual": "Greater", "LessOrEqual": "Less"}


def schema_of(operator: str, opset: int) -> Any:
    """Return None for the experimental operators that the standard has dropped."""
    try:
        return onnx.defs.get_schema(operator, opset)
    except onnx.defs.SchemaError:
        return None


def dtype_of(code: int) -> DType:
    dtype: DType = np.dtype(helper.tensor_dtype_to_np_dtype(code))
    return dtype


def value_of(attribute: Any) -> Any:
    value = helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    if isinstance(value, list):
        return tuple(item.decode() if isinstance(item, bytes) else item for item in value)
    return value.decode() if isinstance(value, bytes) else value


def attributes_of(node: Any) -> dict[str, Any]:
    return {attribute.name: value_of(attribute) for attribute in node.attribute}


def default_attributes(schema: Any) -> dict[str, Any]:
    """Return an `AttributeProto` for each attribute that has a default."""
    attributes = schema.attributes if schema else {}
    return {name: x.default_value for name, x in attributes.items() if x.default_value.type}


def infer_outputs(
    node: Any, opset: int, inputs: Sequence[Tensor | None], used: Collection[str], store: Store
) -> list[Output]:
    """Check the node against the standard, and return the type and shape of each output."""
    given = {name: x for name, x in zip(node.input, inputs, strict=True) if x}
    constants = {
        name: numpy_helper.from_array(tensor.value, name)
        for name, tensor in given.items()
        if tensor.value is not None and tensor.value.size <= _LONGEST_STEERING_INPUT
    }
    types = {name: _type_of(tensor) for name, tensor in given.items()}
    inferred = {}
    if node.op_type in _INFERRED_AS and not node.attribute:
        node = helper.make_node(_INFERRED_AS[node.op_type], node.input, node.output)
    schema = schema_of(node.op_type, opset)
    if schema and not schema.has_type_and_shape_inference_function:
        # Some early forms have no rules. A later form has, and mostly the same attributes.
        schema, node = _next_form(node, opset)
    if schema:
        try:
            inferred = onnx.shape_inference.infer_node_outputs(
                schema,
                node,
                # Some releases of onnx look up a type even for an input that is left out.
                types | {"": onnx.TypeProto()},
                constants,
                opset_imports=[helper.make_opsetid("", opset)],
            )
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            if node.op_type not in _CHECKED_BY_THEIR_CONVERTERS:
                raise NotImplementedError(f"ONNX finds it invalid: {error}") from error

    outputs = []
    for name in node.output:
        found = inferred.get(name, onnx.TypeProto()).tensor_type
        dtype = dtype_of(found.elem_type) if found.elem_type else _first_type(inputs)
        shape = tuple(_size_of(axis, store) for axis in found.shape.dim)
        outputs.append(
            Output(name, dtype, shape if found.HasField("shape") else None, name in used)
        )
    return outputs


def _next_form(node: Any, opset: int) -> tuple[Any, Any]:
    for later in range(opset + 1, onnx.defs.onnx_opset_version() + 1):
        schema = schema_of(node.op_type, later)
        if schema.deprecated:
            break
        if not schema.has_type_and_shape_inference_function:
            continue
        plain = helper.make_node(node.op_type, node.input, node.output)
        plain.attribute.extend(x for x in node.attribute if x.name in schema.attributes)
        required = {name for name, attribute in schema.attributes.items() if attribute.required}
        if len(node.input) >= schema.min_input and required <= {x.name for x in node.attribute}:
            return schema, plain
    return None, node


def _first_type(inputs: Sequence[Tensor | None]) -> DType:
    return inputs[0].dtype if inputs and inputs[0] else np.dtype(np.float32)


def _type_of(tensor: Tensor) -> Any:
    code = helper.np_dtype_to_tensor_dtype(tensor.dtype)
    if tensor.known_shape is None:
        return helper.make_tensor_type_proto(code, None)
    shape = [size if isinstance(size, int) else str(size) for size in tensor.known_shape]
    return helper.make_tensor_type_proto(code, shape)


def _size_of(axis: Any, store: Store) -> Size | None:
    return int(axis.dim_value) if axis.HasField("dim_value") else store.size_named(axis.dim_param)


def definition_of(node: Any, schema: Any, opset: int, inputs: Sequence[Tensor | None]) -> Any:
    """Return the `FunctionProto` that defines the node's operator by simpler ones."""
    if not schema.has_context_dependent_function:
        version = _latest(schema.function_opset_versions, opset)
        return onnx.FunctionProto.FromString(schema.get_function_with_opset_version(version))

    version = _latest(schema.context_dependent_function_opset_versions, opset)
    types = [(_type_of(x) if x else onnx.TypeProto()).SerializeToString() for x in inputs]
    serialized = schema.get_context_dependent_function_with_opset_version(
        version, node.SerializeToString(), types
    )
    return onnx.FunctionProto.FromString(serialized)


def _latest(versions: Sequence[int], opset: int) -> int:
    return max((version for version in versions if version <= opset), default=min(versions))
