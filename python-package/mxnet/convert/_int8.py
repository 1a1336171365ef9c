"""Quantizing a model to int8, with each layer's range learnt from samples."""

import json
from collections.abc import Callable, Iterable

import mxnet as mx
import numpy as np

from ._checkpoint import Array, Batch, Checkpoint
from ._job import ConversionError

Range = tuple[float, float]

_BACKEND = "MKLDNN_QUANTIZE"
# The upper 16 bits of a positive float32 number its bin. These are the values at which bins begin.
_BIN_STARTS = (np.arange(0x7F80, dtype=np.uint32) << 16).view(np.float32).astype(np.float64)


def to_int8(model: Checkpoint, batches: Callable[[], Iterable[Batch]]) -> Checkpoint:
    """`batches` is called for each pass over the samples."""
    fused = Checkpoint(model.symbol.get_backend_symbol(_BACKEND), model.weights)
    if not any(node.operator.startswith("_sg_mkldnn") for node in fused.nodes):
        raise ConversionError(
            "the model has no convolution or dense layer to turn into int8. Keep it in float32."
        )
    ranges: dict[str, Range] = {}

    def ranges_of(names: list[str]) -> dict[str, Range]:
        if missing := [name for name in names if name not in ranges]:
            ranges.update(_ranges(fused, missing, batches()))
        return {name: ranges[name] for name in names if name in ranges}

    # A convolution that adds another tensor computes in that tensor's place, and so in its type.
    # If that is unsigned, a signed result loses its negative values, and must stay in float32.
    kept: list[str] = []
    quantized = _quantized(fused, kept, ranges_of)
    while unsafe := _sums(quantized, added=np.uint8, result=np.int8):
        name = unsafe[0].removeprefix("quantized_")
        if name in kept:
            raise ConversionError(f"MXNet would compute {name} wrongly in int8. Use --to bfloat16.")
        kept.append(name)
        quantized = _quantized(fused, kept, ranges_of)

    # If it is signed, an unsigned result is cut off at 127, and so needs twice the range.
    cut_off = _sums(quantized, added=np.int8, result=np.uint8)
    graph = quantized.graph()
    for node in graph["nodes"]:
        if node["name"] in cut_off:
            node["attrs"]["max_calib_range"] = str(2 * float(node["attrs"]["max_calib_range"]))
    return Checkpoint(mx.sym.load_json(json.dumps(graph)), quantized.weights)


def _quantized(
    fused: Checkpoint, kept: list[str], ranges_of: Callable[[list[str]], dict[str, Range]]
) -> Checkpoint:
    """Quantize every layer but those named in `kept`."""
    states = {name: fused.weights[name] for name in fused.symbol.list_auxiliary_states()}
    weights = {name: weight for name, weight in fused.weights.items() if name not in states}
    symbol, _, _, collector = mx.contrib.quantization.quantize_graph(
        fused.symbol,
        weights,
        states,
        excluded_sym_names=kept,
        excluded_op_names=["Embedding"],  # Rounding its table would save no time.
        calib_mode="naive",
        quantized_dtype="auto",
        quantize_mode="smart",
        quantize_granularity="channel-wise",
    )
    collector.min_max_dict = ranges_of(collector.include_layer)
    symbol, weights, states = mx.contrib.quantization.calib_graph(
        symbol, weights, states, collector, calib_mode="naive", quantized_dtype="auto", logger=None
    )
    return Checkpoint(symbol.get_backend_symbol(_BACKEND), weights | states)


def _sums(model: Checkpoint, added: type, result: type) -> list[str]:
    """Name the convolutions that add a tensor of one type, and give a result of another."""
    dtypes = model.tensor_types(dict.fromkeys(model.inputs, np.float32))
    return [
        node.name
        for node in model.nodes
        if node.attributes.get("with_sum") == "true"
        and dtypes[node.outputs[0]] == result
        and any(dtypes[place] == added for place in node.inputs[1:])
    ]


def _ranges(model: Checkpoint, wanted: list[str], batches: Iterable[Batch]) -> dict[str, Range]:
    """Run the model, and return a range for each of the tensors that are named."""
    names = model.tensors.list_outputs()
    places = [place for place, name in enumerate(names) if name in wanted]
    histograms = {names[place]: _Histogram() for place in places}
    run = None
    for batch in batches:
        run = run or model.part(places).runner(batch)
        for place, values in zip(places, run(batch), strict=True):
            if not np.isfinite(values).all():
                raise ConversionError(
                    f"{names[place]} is NaN or infinite on a sample, so it has no range. "
                    "Check that the samples are prepared as the model's real inputs are."
                )
            histograms[names[place]].add(values)

    outputs = model.symbol.list_outputs()
    return {
        # An output's largest values are its answer, and must not be cut.
        name: histogram.whole_range() if name in outputs else histogram.best_range()
        for name, histogram in histograms.items()
    }


class _Histogram:
    """The magnitudes of a tensor's values, in bins that are less than 1% wide."""

    def __init__(self) -> None:
        self._counts = np.zeros(len(_BIN_STARTS), np.int64)
        self._lowest = 0.0
        self._highest = 0.0

    def add(self, values: Array) -> None:
        bins = np.abs(values.astype(np.float32)).ravel().view(np.uint32) >> 16
        self._counts += np.bincount(bins, minlength=len(self._counts))
        self._lowest = min(self._lowest, float(values.min()))
        self._highest = max(self._highest, float(values.max()))

    def whole_range(self) -> Range:
        # A layer that was zero on every sample still needs a scale.
        return self._lowest, self._highest if self._highest > self._lowest else 1.0

    def best_range(self) -> Range:
        """Cut off outliers, as far as the finer steps for the rest lower the squared error."""
        lowest, highest = self.whole_range()
        steps = 127 if lowest < 0 else 255
        used = np.flatnonzero(self._counts)
        limits = max(-lowest, highest) * np.linspace(1, 0.1, 46)[:, np.newaxis]
        rounded = np.minimum(np.round(_BIN_STARTS[used] / limits * steps), steps) * limits / steps
        errors = np.square(rounded - _BIN_STARTS[used]) @ self._counts[used]
        limit = limits[errors.argmin()].item()
        return max(lowest, -limit), min(highest, limit)
