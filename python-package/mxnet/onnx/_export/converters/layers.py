"""Dense layers, activations, and the last layers of networks that were saved for training."""

import math

import numpy as np

from ..node import Node, converts
from ..tensor import Tensor, swapped

_ACTIVATIONS = {
    "relu": "Relu",
    "sigmoid": "Sigmoid",
    "softrelu": "Softplus",
    "softsign": "Softsign",
    "tanh": "Tanh",
}


@converts("FullyConnected", ignores="num_hidden no_bias")
def dense(node: Node) -> Tensor:
    data, weight, *bias = node.inputs
    bias = [tensor if tensor.rank == 1 else tensor.reshape([-1]) for tensor in bias]
    if node.flag("flatten") or data.rank == 2:
        rows = data if data.rank == 2 else data.apply("Flatten", axis=1)
        return rows.apply("Gemm", weight, *bias, transB=1)
    result = data @ weight.transpose([1, 0])
    return result + bias[0] if bias else result


@converts("Activation")
def activation(node: Node) -> Tensor:
    return node.data.apply(_ACTIVATIONS[node.text("act_type")])


@converts("LeakyReLU", ignores="lower_bound upper_bound", limits="`rrelu` is not supported.")
def leaky_activation(node: Node) -> Tensor:
    data, slope = node.data, node.number("slope")
    match node.text("act_type"):
        case "leaky":
            return data.apply("LeakyRelu", alpha=slope)
        case "elu":
            return data.apply("Elu", alpha=slope)
        case "selu":
            return data.apply("Selu")
        case "gelu":
            return data * ((data / math.sqrt(2)).apply("Erf") + 1) * 0.5
        case "prelu":
            # MXNet lines the slopes up with the axes from 1 on, and ONNX with the last.
            slopes = node.inputs[1]
            if slopes.rank == 1 and data.rank > 2:
                slopes = slopes.reshape([-1] + [1] * (data.rank - 2))
            return data.apply("PRelu", slopes)
        case other:
            raise NotImplementedError(f"act_type {other} is not supported.")


@converts("Dropout", ignores="p axes", limits="`mode` must be `training`.")
def dropout(node: Node) -> Tensor:
    return node.data


def _softmax(data: Tensor, rank: int, axis: int, op: str = "Softmax") -> Tensor:
    if data.graph.opset >= 13:
        return data.apply(op, axis=axis)
    # Operator set 12 normalises over all axes from the given one on.
    order = swapped(rank, axis, -1)
    return data.transpose(order).apply(op, axis=rank - 1).transpose(order)


@converts("softmax softmin log_softmax", ignores="dtype")
def softmax(node: Node) -> Tensor:
    rank, axis = node.data.rank, node.axis()
    data = node.data.cast(np.promote_types(node.data.dtype, node.dtype))
    if node.op == "softmin":
        data = -data
    if node.has("temperature"):
        data = data / node.number("temperature")
    op = "LogSoftmax" if node.op == "log_softmax" else "Softmax"
    if node.op != "softmax" or not node.flag("use_length"):
        return _softmax(data, rank, axis, op)
    places = node.graph.range(node.data.size(axis)).unsqueeze(range(1, rank - axis))
    kept = places < node.inputs[1].cast("int64").unsqueeze([axis])
    lowest = float(np.finfo(data.dtype).min)
    return kept.where(_softmax(kept.where(data, lowest), rank, axis), 0)


@converts("SoftmaxActivation")
def softmax_activation(node: Node) -> Tensor:
    rank = node.data.rank
    return _softmax(node.data, rank, 1 if node.text("mode") == "channel" else rank - 1)


@converts(
    "SoftmaxOutput",
    ignores="grad_scale ignore_label normalization out_grad smooth_alpha use_ignore",
)
def softmax_output(node: Node) -> Tensor:
    data, over_last_axis = node.data, node.flag("preserve_shape")
    if node.flag("multi_output") or data.rank == 2:
        return _softmax(data, data.rank, 1)
    if over_last_axis:
        return _softmax(data, data.rank, data.rank - 1)
    return _softmax(data.apply("Flatten", axis=1), 2, 1).reshape_like(data)


@converts("LogisticRegressionOutput", ignores="grad_scale")
def logistic_output(node: Node) -> Tensor:
    return node.data.apply("Sigmoid")


@converts("LinearRegressionOutput MAERegressionOutput", ignores="grad_scale")
@converts("SVMOutput", ignores="margin regularization_coefficient use_linear")
@converts("MakeLoss", ignores="grad_scale normalization valid_thresh")
def plain_output(node: Node) -> Tensor:
    return node.data
