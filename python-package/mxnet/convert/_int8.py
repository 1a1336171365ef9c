"""Quantizing a model to int8, with each layer's range learnt from samples."""

from collections.abc import Iterable

import mxnet as mx
import numpy as np

from ._checkpoint import Array, Batch, Checkpoint
from ._job import ConversionError

_BACKEND = "MKLDNN_QUANTIZE"
# The upper 16 bits of a positive float32 number its bin. These are the values at which bins begin.
_BIN_STARTS = (np.arange(0x7F80, dtype=np.uint32) << 16).view(np.float32).astype(np.float64)


def to_int8(model: Checkpoint, batches: Iterable[Batch]) -> Checkpoint:
    fused = Checkpoint(model.symbol.get_backend_symbol(_BACKEND), model.weights)
    if not any(node.operator.startswith("_sg_mkldnn") for node in fused.nodes):
        raise ConversionError(
            "the model has no convolution or dense layer to turn into int8. Keep it in float32."
        )
    states = {name: model.weights[name] for name in fused.symbol.list_auxiliary_states()}
    weights = {name: weight for name, weight in model.weights.items() if name not in states}
    symbol, _, _, collector = mx.contrib.quantization.quantize_graph(
        fused.symbol,
        weights,
        states,
        # Rounding a table of embeddings saves no time.
        excluded_op_names=["Embedding"],
        calib_mode="naive",
        quantized_dtype="auto",
        quantize_mode="smart",
        quantize_granularity="channel-wise",
    )
    collector.min_max_dict = _ranges(fused, collector.include_layer, batches)
    symbol, weights, states = mx.contrib.quantization.calib_graph(
        symbol, weights, states, collector, calib_mode="naive", quantized_dtype="auto", logger=None
    )
    return Checkpoint(symbol.get_backend_symbol(_BACKEND), weights | states)


def _ranges(
    model: Checkpoint, wanted: list[str], batches: Iterable[Batch]
) -> dict[str, tuple[float, float]]:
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

    def whole_range(self) -> tuple[float, float]:
        # A layer that was zero on every sample still needs a scale.
        return self._lowest, self._highest if self._highest > self._lowest else 1.0

    def best_range(self) -> tuple[float, float]:
        """Cut off outliers, as far as the finer steps for the rest lower the squared error."""
        lowest, highest = self.whole_range()
        steps = 127 if lowest < 0 else 255
        used = np.flatnonzero(self._counts)
        limits = max(-lowest, highest) * np.linspace(1, 0.1, 46)[:, np.newaxis]
        rounded = np.minimum(np.round(_BIN_STARTS[used] / limits * steps), steps) * limits / steps
        errors = np.square(rounded - _BIN_STARTS[used]) @ self._counts[used]
        limit = limits[errors.argmin()].item()
        return max(lowest, -limit), min(highest, limit)
