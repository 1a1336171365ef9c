"""MXNet's layers as PyTorch's: the class, its arguments and its tensors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._checkpoint import Array, parse_attribute
from ._job import ConversionError


@dataclass(frozen=True)
class MxnetLayer:
    """A node whose inputs after the first are weights."""

    name: str
    attributes: Mapping[str, str]
    weights: list[Array]
    input_shape: Callable[[], tuple[int, ...]]

    def get(self, attribute: str, default: Any) -> Any:
        return parse_attribute(self.attributes, attribute, default)

    def per_axis(self, attribute: str, default: int, rank: int) -> list[int]:
        return [int(size) for size in np.broadcast_to(self.get(attribute, default), rank)]


@dataclass(frozen=True)
class TorchLayer:
    kind: str
    arguments: dict[str, Any]
    tensors: dict[str, Array]
    unmatched: dict[str, Any] = field(default_factory=dict)
    """Settings of MXNet's layer for which PyTorch's has no argument."""


def _weight_and_bias(layer: MxnetLayer) -> dict[str, Array]:
    return dict(zip(("weight", "bias"), layer.weights, strict=False))


def _unless_default(layer: MxnetLayer, **defaults: Any) -> dict[str, Any]:
    values = {name: layer.get(name, default) for name, default in defaults.items()}
    return {name: value for name, value in values.items() if value != defaults[name]}


def _linear(layer: MxnetLayer) -> TorchLayer:
    tensors = _weight_and_bias(layer)
    outputs, inputs = tensors["weight"].shape
    arguments = {"in_features": inputs, "out_features": outputs, "bias": "bias" in tensors}
    return TorchLayer("Linear", arguments, tensors, {"flatten": bool(layer.get("flatten", True))})


def _window(layer: MxnetLayer) -> tuple[dict[str, Any], dict[str, Array], dict[str, Any]]:
    """Return what a convolution and its transpose have in common."""
    tensors = _weight_and_bias(layer)
    unmatched = {}
    if layer.get("layout", "").endswith("C"):
        tensors["weight"] = np.moveaxis(tensors["weight"], -1, 1)
        unmatched["layout"] = layer.attributes["layout"]
    kernel = tensors["weight"].shape[2:]
    arguments = {
        "kernel_size": list(kernel),
        "stride": layer.per_axis("stride", 1, len(kernel)),
        "padding": layer.per_axis("pad", 0, len(kernel)),
        "dilation": layer.per_axis("dilate", 1, len(kernel)),
        "groups": layer.get("num_group", 1),
        "bias": "bias" in tensors,
    }
    return arguments, tensors, unmatched


def _convolution(layer: MxnetLayer) -> TorchLayer:
    arguments, tensors, unmatched = _window(layer)
    outputs, inputs_per_group, *kernel = tensors["weight"].shape
    channels = {"in_channels": inputs_per_group * arguments["groups"], "out_channels": outputs}
    return TorchLayer(f"Conv{len(kernel)}d", channels | arguments, tensors, unmatched)


def _deconvolution(layer: MxnetLayer) -> TorchLayer:
    arguments, tensors, unmatched = _window(layer)
    inputs, outputs_per_group, *kernel = tensors["weight"].shape
    arguments["output_padding"] = layer.per_axis("adj", 0, len(kernel))
    target = np.array(layer.per_axis("target_shape", 0, len(kernel)))
    if target.any():
        spans = np.multiply(arguments["dilation"], np.subtract(kernel, 1)) + 1
        excess = np.multiply(arguments["stride"], np.subtract(layer.input_shape()[2:], 1))
        excess += spans - target
        arguments["padding"] = ((excess + 1) // 2).tolist()
        arguments["output_padding"] = (excess % 2).tolist()
    channels = {"in_channels": inputs, "out_channels": outputs_per_group * arguments["groups"]}
    return TorchLayer(f"ConvTranspose{len(kernel)}d", channels | arguments, tensors, unmatched)


def _batch_norm(layer: MxnetLayer) -> TorchLayer:
    gamma, beta, mean, variance = layer.weights
    tensors = {
        "weight": np.ones_like(gamma) if layer.get("fix_gamma", True) else gamma,
        "bias": beta,
        "running_mean": mean,
        "running_var": variance,
        "num_batches_tracked": np.zeros((), np.int64),
    }
    arguments = {
        "num_features": len(gamma),
        "eps": layer.get("eps", 1e-3),
        # MXNet's momentum weighs the old statistics, and PyTorch's the new.
        "momentum": round(1 - layer.get("momentum", 0.9), 9),
    }
    return TorchLayer("BatchNorm", arguments, tensors, _unless_default(layer, axis=1))


def _batch_norm_with_relu(layer: MxnetLayer) -> TorchLayer:
    plain = _batch_norm(layer)
    return TorchLayer(plain.kind, plain.arguments, plain.tensors, plain.unmatched | {"relu": True})


def _instance_norm(layer: MxnetLayer) -> TorchLayer:
    channels = len(layer.weights[0])
    arguments = {"num_features": channels, "eps": layer.get("eps", 1e-3), "affine": True}
    return TorchLayer("InstanceNorm", arguments, _weight_and_bias(layer))


def _layer_norm(layer: MxnetLayer) -> TorchLayer:
    arguments = {"normalized_shape": len(layer.weights[0]), "eps": layer.get("eps", 1e-5)}
    unmatched = _unless_default(layer, axis=-1)
    return TorchLayer("LayerNorm", arguments, _weight_and_bias(layer), unmatched)


def _group_norm(layer: MxnetLayer) -> TorchLayer:
    """MXNet scales each group, and PyTorch each channel."""
    groups = layer.get("num_groups", 1)
    channels = layer.input_shape()[1]
    tensors = {name: x.repeat(channels // len(x)) for name, x in _weight_and_bias(layer).items()}
    arguments = {"num_groups": groups, "num_channels": channels, "eps": layer.get("eps", 1e-5)}
    return TorchLayer("GroupNorm", arguments, tensors)


def _embedding(layer: MxnetLayer) -> TorchLayer:
    rows, size = layer.weights[0].shape
    arguments = {"num_embeddings": rows, "embedding_dim": size}
    return TorchLayer("Embedding", arguments, _weight_and_bias(layer))


def _prelu(layer: MxnetLayer) -> TorchLayer:
    slopes = layer.weights[0].ravel()
    return TorchLayer("PReLU", {"num_parameters": len(slopes)}, {"weight": slopes})


_RECURRENT_KINDS = {"lstm": "LSTM", "gru": "GRU", "rnn_tanh": "RNN", "rnn_relu": "RNN"}
_GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}


def _recurrent(layer: MxnetLayer) -> TorchLayer:
    """Unpack the one vector in which MXNet keeps all weights. The gates are in the same order."""
    mode = layer.attributes["mode"]
    kind = _RECURRENT_KINDS[mode]
    arguments = {
        "hidden_size": layer.get("state_size", 0),
        "num_layers": layer.get("num_layers", 1),
        "bidirectional": bool(layer.get("bidirectional", False)),
        "dropout": layer.get("p", 0),
    }
    if kind == "RNN":
        arguments["nonlinearity"] = mode.removeprefix("rnn_")
    if projection := layer.get("projection_size", 0):
        arguments["proj_size"] = projection

    def length(input_size: int) -> int:
        shapes = _recurrent_shapes(kind, input_size, arguments)
        return sum(int(np.prod(shape)) for shape in shapes.values())

    packed = layer.weights[0].ravel()
    input_size, spare = divmod(len(packed) - length(0), length(1) - length(0))
    if spare or input_size < 1:
        raise ConversionError(f"the {len(packed)} weights of {layer.name} do not fit its settings.")

    tensors = {}
    for name, shape in _recurrent_shapes(kind, input_size, arguments).items():
        values, packed = np.split(packed, [np.prod(shape)])
        tensors[name] = values.reshape(shape)
    unmatched = _unless_default(layer, lstm_state_clip_min=None, lstm_state_clip_max=None)
    return TorchLayer(kind, {"input_size": input_size, **arguments}, tensors, unmatched)


def _recurrent_shapes(
    kind: str, input_size: int, arguments: Mapping[str, Any]
) -> dict[str, tuple[int, ...]]:
    """Return PyTorch's names and shapes in MXNet's order: every weight, then every bias."""
    hidden = arguments["hidden_size"]
    output = arguments.get("proj_size", hidden)
    rows = _GATES[kind] * hidden
    directions = ("", "_reverse") if arguments["bidirectional"] else ("",)
    weights: dict[str, tuple[int, ...]] = {}
    biases: dict[str, tuple[int, ...]] = {}
    for depth in range(arguments["num_layers"]):
        for direction in directions:
            suffix = f"l{depth}{direction}"
            weights[f"weight_ih_{suffix}"] = (rows, input_size)
            weights[f"weight_hh_{suffix}"] = (rows, output)
            if "proj_size" in arguments:
                weights[f"weight_hr_{suffix}"] = (output, hidden)
            biases[f"bias_ih_{suffix}"] = (rows,)
            biases[f"bias_hh_{suffix}"] = (rows,)
        input_size = output * len(directions)
    return weights | biases


LAYERS: dict[str, Callable[[MxnetLayer], TorchLayer]] = {
    "BatchNorm": _batch_norm,
    "BatchNorm_v1": _batch_norm,
    "Convolution": _convolution,
    "Convolution_v1": _convolution,
    "Deconvolution": _deconvolution,
    "Embedding": _embedding,
    "FullyConnected": _linear,
    "GroupNorm": _group_norm,
    "InstanceNorm": _instance_norm,
    "LayerNorm": _layer_norm,
    "LeakyReLU": _prelu,
    "RNN": _recurrent,
    "_contrib_BatchNormWithReLU": _batch_norm_with_relu,
    "_contrib_SyncBatchNorm": _batch_norm,
}
