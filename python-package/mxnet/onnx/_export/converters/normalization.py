"""Normalisation layers, as they compute outside training."""

import numpy as np

from ..node import Node, converts
from ..tensor import Tensor, swapped

_NO_STATISTICS = "The further outputs of `output_mean_var` must not be used."
_FOR_TRAINING = "momentum output_mean_var use_global_stats"


@converts("BatchNorm BatchNorm_v1", ignores=_FOR_TRAINING, limits=_NO_STATISTICS)
@converts("_contrib_BatchNormWithReLU", ignores=_FOR_TRAINING, limits=_NO_STATISTICS)
@converts("_contrib_SyncBatchNorm", ignores=f"{_FOR_TRAINING} key ndev", limits=_NO_STATISTICS)
def batch_norm(node: Node) -> Tensor:
    data, gamma, *others = node.inputs
    if node.flag("fix_gamma"):
        gamma = node.graph.constant(np.ones(gamma.shape), gamma.dtype)
    # Beside float16 data MXNet keeps the statistics in float32, and ONNX wants one type.
    data = data.cast(gamma.dtype)
    order = swapped(data.rank, 1, node.axis() if node.has("axis") else 1)
    result = data.transpose(order).apply(
        "BatchNormalization", gamma, *others, epsilon=node.number("eps")
    )
    result = result.transpose(order)
    return result.apply("Relu") if node.op == "_contrib_BatchNormWithReLU" else result


@converts("InstanceNorm")
def instance_norm(node: Node) -> Tensor:
    return node.data.apply("InstanceNormalization", *node.inputs[1:], epsilon=node.number("eps"))


def _standardized(data: Tensor, axes: list[int], epsilon: float) -> Tensor:
    """Squares of float16 numbers overflow early, so those are computed in float32."""
    wide = data.cast(np.promote_types(data.dtype, "float32"))
    deviations = wide - wide.reduce("ReduceMean", axes, keepdims=True)
    variance = deviations.apply("Pow", 2).reduce("ReduceMean", axes, keepdims=True)
    return (deviations / (variance + epsilon).apply("Sqrt")).cast(data.dtype)


@converts("LayerNorm", ignores="output_mean_var", limits=_NO_STATISTICS)
def layer_norm(node: Node) -> Tensor:
    data, axis = node.data, node.axis()
    gamma, beta = (weight.unsqueeze(range(1, data.rank - axis)) for weight in node.inputs[1:])
    return _standardized(data, [axis], node.number("eps")) * gamma + beta


@converts("GroupNorm", ignores="output_mean_var", limits=_NO_STATISTICS)
def group_norm(node: Node) -> Tensor:
    # MXNet 1 has one gamma and one beta for each group, not for each channel.
    gamma, beta = (weight.unsqueeze([1]) for weight in node.inputs[1:])
    groups = node.data.reshape([0, node.integer("num_groups"), -1])
    result = _standardized(groups, [2], node.number("eps")) * gamma + beta
    return result.reshape_like(node.data)


@converts("L2Normalization")
def unit_length(node: Node) -> Tensor:
    data = node.data.cast(np.promote_types(node.data.dtype, "float32"))
    axes = {"instance": range(1, data.rank), "channel": [1], "spatial": range(2, data.rank)}
    squares = (data * data).reduce("ReduceSum", axes[node.text("mode")], keepdims=True)
    return data / (squares + node.number("eps")).apply("Sqrt")


@converts("LRN")
def local_response_norm(node: Node) -> Tensor:
    data = node.data
    pictures = data if data.rank == 4 else data.reshape([0, 0, -1, 1])
    result = pictures.apply(
        "LRN",
        alpha=node.number("alpha"),
        beta=node.number("beta"),
        bias=node.number("knorm"),
        size=node.integer("nsize"),
    )
    return result if data.rank == 4 else result.reshape_like(data)


@converts("_image_to_tensor")
def picture_to_tensor(node: Node) -> Tensor:
    channels_first = [2, 0, 1] if node.data.rank == 3 else [0, 3, 1, 2]
    return node.data.cast("float32").transpose(channels_first) / 255


@converts("_image_normalize")
def normalize_picture(node: Node) -> Tensor:
    channels = node.data.shape[-3]
    mean, deviation = (
        node.graph.constant(np.reshape(node.numbers(key)[:channels], (-1, 1, 1)), node.dtype)
        for key in ("mean", "std")
    )
    return (node.data - mean) / deviation
