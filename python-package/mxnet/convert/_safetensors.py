"""Writing a checkpoint's weights as safetensors, under the names that PyTorch's layers use."""

import functools
import json
import os
from collections.abc import Sequence

import numpy as np

from ._checkpoint import Array, Checkpoint, Node
from ._inputs import Inputs
from ._job import ConversionError, Job, Report, reason, require_packages
from ._pytorch import LAYERS, MxnetLayer, TorchLayer


def write_safetensors(model: Checkpoint, job: Job) -> Report:
    require_packages("--to safetensors", "safetensors")
    from safetensors.numpy import load_file, save

    _require_plain_weights(model)
    if job.shapes or job.samples:
        Inputs(model, job).batches()  # Most models need neither, but a wrong one is still named.

    job.progress("Collecting the layers' weights")
    layers, others = _find_layers(model, job)
    tensors = {name: model.weights[name].asnumpy() for name in others}
    metadata = {"format": "pt"}
    for name, layer in layers.items():
        tensors |= {f"{name}.{role}": values for role, values in layer.tensors.items()}
        settings = {"class": layer.kind, "arguments": layer.arguments, "mxnet": layer.unmatched}
        metadata[name] = json.dumps(settings)

    job.progress(f"Writing {len(tensors)} tensors")
    # The library writes an array's memory as it lies, whatever its strides.
    contiguous = {name: np.array(values, order="C") for name, values in tensors.items()}
    job.destination.write_bytes(save(contiguous, metadata))
    written = load_file(job.destination)
    for name, values in tensors.items():
        if not np.array_equal(written[name], values, equal_nan=True):
            raise ConversionError(f"{name} does not read back as it was written.")

    findings = [f"The {len(tensors)} tensors of {len(layers)} layers read back as written."]
    if others:
        findings.append(f"These fit no layer of PyTorch and keep their names: {', '.join(others)}.")
    return Report(findings)


def _require_plain_weights(model: Checkpoint) -> None:
    is_fused = any(node.operator.startswith("_sg_") for node in model.nodes)
    has_bfloat16 = any(np.dtype(weight.dtype).names for weight in model.weights.values())
    if is_fused or has_bfloat16:
        raise ConversionError(
            f"{model.files[0]} has been fused or given a smaller type. "
            "Convert the float32 checkpoint from which it was made."
        )


def _find_layers(model: Checkpoint, job: Job) -> tuple[dict[str, TorchLayer], list[str]]:
    """Return the layers by name, and the names of the weights that other operators read."""
    sources = _weight_sources(model)
    layers: dict[str, TorchLayer] = {}
    others: list[str] = []
    for node in model.nodes:
        places = _weight_inputs(node, sources)
        if places:
            values = model.part(places).run({}) if _is_computed(model, places) else None
            weights = values or [model.weights[sources[place][0]].asnumpy() for place in places]
            shape = functools.partial(_input_shape, model, job, node)
            layer = LAYERS[node.operator](MxnetLayer(node.name, node.attributes, weights, shape))
            name = _layer_name([name for place in places for name in sources[place]], node)
            _add(layers, name, layer)
        if node.outputs[0] not in sources:
            rest = [place for place in node.inputs if place not in places]
            others += [name for place in rest for name in sources.get(place, ())]

    placed = {name for node in model.nodes for name in _placed_by(node, sources)}
    others += [name for name in model.weights if name not in placed]
    return layers, list(dict.fromkeys(others))


def _placed_by(node: Node, sources: dict[int, list[str]]) -> list[str]:
    return [name for place in _weight_inputs(node, sources) for name in sources[place]]


def _weight_sources(model: Checkpoint) -> dict[int, list[str]]:
    """For each tensor that depends on weights alone, return their names."""
    sources: dict[int, list[str]] = {}
    for node in model.nodes:
        if node.operator == "null" and node.name in model.weights:
            sources[node.outputs[0]] = [node.name]
        elif node.inputs and node.operator not in LAYERS and set(node.inputs) <= sources.keys():
            names = [name for place in node.inputs for name in sources[place]]
            sources |= {place: list(dict.fromkeys(names)) for place in node.outputs}
    return sources


def _weight_inputs(node: Node, sources: dict[int, list[str]]) -> Sequence[int]:
    """Return the inputs that hold a layer's weights, or none if the node is no such layer."""
    places = node.inputs[1:2] if node.operator == "RNN" else node.inputs[1:]
    return places if node.operator in LAYERS and set(places) <= sources.keys() else []


def _is_computed(model: Checkpoint, places: Sequence[int]) -> bool:
    return any(model.tensors[place].get_children() is not None for place in places)


def _layer_name(weights: Sequence[str], node: Node) -> str:
    """Name a layer as its weights begin: conv0_weight and conv0_bias give conv0."""
    if node.operator == "RNN" and weights[0].endswith("l0_i2h_weight"):
        stem = weights[0].removesuffix("l0_i2h_weight").rstrip("_")
    else:
        stem = os.path.commonprefix(list(weights)).rpartition("_")[0]
    return stem or node.name


def _add(layers: dict[str, TorchLayer], stem: str, layer: TorchLayer) -> None:
    """Add a layer once, however often it is applied. Another with the same name gets a number."""
    name, count = stem, 1
    while name == "format" or (name in layers and not _are_equal(layers[name], layer)):
        count += 1
        name = f"{stem}_{count}"
    layers[name] = layer


def _are_equal(first: TorchLayer, second: TorchLayer) -> bool:
    def same_values(role: str, values: Array) -> bool:
        return np.array_equal(values, second.tensors[role], equal_nan=True)

    same_settings = (first.kind, first.arguments) == (second.kind, second.arguments)
    return same_settings and all(same_values(*item) for item in first.tensors.items())


def _input_shape(model: Checkpoint, job: Job, node: Node) -> tuple[int, ...]:
    try:
        batch = Inputs(model, job).batches()[0]
    except ConversionError as error:
        raise ConversionError(
            f"PyTorch's form of {node.name} ({node.operator}) depends on the shape of its input, "
            f"and {reason(error)}."
        ) from error
    part = model.part(node.inputs[:1])
    known = part.with_weight_shapes({name: values.shape for name, values in batch.items()})
    return tuple(part.symbol.infer_shape_partial(**known)[1][0])
