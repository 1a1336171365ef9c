# mypy: ignore-errors
"""Converters of layers whose ONNX namesakes differ from MXNet's."""

import numpy as np

from . import lazy_onnx as onnx
from .builder import converts


@converts("FullyConnected")
def convert_fully_connected(b):
    data, weight, *bias = b.inputs
    if b.flag("flatten", True) or b.rank == 2:
        data = data if b.rank == 2 else b.add("Flatten", data)
        return b.add("Gemm", data, weight, *bias, transB=1)
    product = b.add("MatMul", data, b.swap(weight, 2, 0, 1))
    return b.add("Add", product, *bias) if bias else product


@converts("BatchNorm")
def convert_batch_norm(b):
    data, gamma, *others = b.inputs
    if b.flag("output_mean_var"):
        raise NotImplementedError("output_mean_var is not supported.")
    if b.flag("fix_gamma", True):
        gamma = b.constant(np.ones(b.shapes[1]), "float64" if b.dtype == "float64" else "float32")
    # Beside float16 data MXNet keeps the statistics in float32, and ONNX wants one type.
    if b.dtype == "float16":
        data = b.add("Cast", data, to=onnx.TensorProto.FLOAT)
    axis = int(b.attrs.get("axis", 1))
    result = b.add(
        "BatchNormalization",
        b.swap(data, b.rank, 1, axis),
        gamma,
        *others,
        epsilon=float(b.attrs.get("eps", 1e-3)),
        momentum=float(b.attrs.get("momentum", 0.9)),
    )
    result = b.swap(result, b.rank, 1, axis)
    return b.add("Cast", result, to=onnx.TensorProto.FLOAT16) if b.dtype == "float16" else result


@converts("LeakyReLU")
def convert_leaky_relu(b):
    kind, data = b.attrs.get("act_type", "leaky"), b.inputs[0]
    if kind in ("leaky", "elu"):
        return b.add(
            "Elu" if kind == "elu" else "LeakyRelu", data, alpha=float(b.attrs.get("slope", 0.25))
        )
    if kind == "selu":
        return b.add("Selu", data)
    if kind == "prelu":
        # MXNet lines the slopes up with axis 1, and ONNX with the last.
        slopes = b.inputs[1]
        if len(b.shapes[1]) == 1 and b.rank > 2:
            slopes = b.add("Reshape", slopes, [-1] + [1] * (b.rank - 2))
        return b.add("PRelu", data, slopes)
    if kind == "gelu":
        root, one, half = (b.constant(number, b.dtype) for number in (2**0.5, 1, 0.5))
        gate = b.add("Add", b.add("Erf", b.add("Div", data, root)), one)
        return b.add("Mul", b.add("Mul", data, gate), half)
    raise NotImplementedError(f"act_type {kind} is not supported.")


@converts("softmax", "log_softmax")
def convert_softmax(b):
    if "dtype" in b.attrs:
        raise NotImplementedError("dtype is not supported.")
    # Operator set 12 normalises over all axes from the given one on, so use the last.
    axis, last = int(b.attrs.get("axis", -1)) % b.rank, b.rank - 1
    data = b.swap(b.inputs[0], b.rank, axis, last)
    if "temperature" in b.attrs:
        data = b.add("Div", data, b.constant(float(b.attrs["temperature"]), b.dtype))
    op = "Softmax" if b.op == "softmax" else "LogSoftmax"
    if len(b.inputs) == 1:
        return b.swap(b.add(op, data, axis=last), b.rank, axis, last)
    shape = b.add("Shape", b.inputs[0])
    lengths = b.add("Cast", b.inputs[1], to=onnx.TensorProto.INT64)
    lengths = b.add("Reshape", lengths, b.add("ScatterElements", shape, [axis], [1]))
    places = b.add("Range", b.constant(0), b.add("Gather", shape, b.constant(axis)), b.constant(1))
    kept = b.add("Less", places, b.swap(lengths, b.rank, axis, last))
    result = b.add(
        op, b.add("Where", kept, data, b.constant(np.finfo(b.dtype).min, b.dtype)), axis=last
    )
    return b.swap(b.add("Where", kept, result, b.constant(0, b.dtype)), b.rank, axis, last)


@converts("SoftmaxOutput")
def convert_softmax_output(b):
    data, last = b.inputs[0], b.rank - 1
    if b.rank == 2 or b.flag("multi_output") or b.flag("preserve_shape"):
        axis = 1 if b.flag("multi_output") else last
        return b.swap(
            b.add("Softmax", b.swap(data, b.rank, axis, last), axis=last), b.rank, axis, last
        )
    return b.add("Reshape", b.add("Softmax", b.add("Flatten", data), axis=1), b.add("Shape", data))
