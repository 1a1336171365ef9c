"""Writing a checkpoint of a smaller type, and measuring what the change costs."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import mxnet as mx
import numpy as np

from ._bfloat16 import to_bfloat16
from ._checkpoint import Array, Batch, Checkpoint, files_of, opened
from ._inputs import Inputs
from ._int8 import to_int8
from ._job import ConversionError, Job, Report, reason

_SECONDS_BETWEEN_LINES = 3
_LARGE_DISTANCE = 0.25


def write_bfloat16(model: Checkpoint, job: Job) -> Report:
    _require_float32_and_onednn(model, "bfloat16")
    inputs = Inputs(model, job)
    batches = inputs.batches()
    job.progress("Converting to bfloat16")
    _save(to_bfloat16(model), job)
    try:
        return _measure(model, job, batches, inputs.are_real)
    except ConversionError as error:
        if "primitive descriptor" not in str(error):
            raise
        raise ConversionError(
            f"{error} bfloat16 needs a processor with AVX-512. On others, use --to int8."
        ) from error


def write_int8(model: Checkpoint, job: Job) -> Report:
    _require_float32_and_onednn(model, "int8")
    if job.samples is None:
        arrays = ", ".join(f"{name}=..." for name in model.inputs)
        raise ConversionError(
            "--to int8 needs real inputs, to learn the range of each layer. Write a hundred or so "
            f"with numpy.savez('samples.npz', {arrays}), and add --samples samples.npz."
        )
    batches = Inputs(model, job).batches()
    try:
        quantized = to_int8(model, lambda: _counted(batches, "Calibrating", job.progress))
    except mx.MXNetError as error:
        raise ConversionError(f"MXNet cannot quantize the model: {reason(error)}.") from error
    _save(quantized, job)
    return _measure(model, job, batches, are_real=True)


def _require_float32_and_onednn(model: Checkpoint, target: str) -> None:
    if not mx.runtime.Features().is_enabled("MKLDNN"):
        raise ConversionError(
            f"--to {target} needs a libmxnet with oneDNN, and this one has none. "
            "Convert on Linux, with the package for x86-64."
        )
    for name, weight in model.weights.items():
        if weight.dtype not in (np.float32, np.int32, np.int64):
            raise ConversionError(
                f"--to {target} starts from float32, and {name} has another type. "
                "Convert the model's float32 checkpoint."
            )
    if any(node.operator.startswith("_sg_") for node in model.nodes):
        raise ConversionError(
            f"{model.files[0]} has been fused or quantized. "
            "Convert the checkpoint from which it was made."
        )


def _save(model: Checkpoint, job: Job) -> None:
    symbol_file, weights_file = files_of(str(job.destination), 0)
    states = set(model.symbol.list_auxiliary_states())
    arrays = {
        f"aux:{name}" if name in states else f"arg:{name}": model.weights[name]
        for name in model.symbol.list_inputs()
        if name in model.weights
    }
    symbol_file.write_text(model.symbol.tojson(remove_amp_cast=False), "utf-8")
    try:
        mx.nd.save(str(weights_file), arrays)
    except mx.MXNetError as error:
        raise OSError(reason(error)) from error


@dataclass
class _Tally:
    """How one output differs from float32's, over all samples so far."""

    squared_error: float = 0
    squared_size: float = 0
    rows: int = 0
    rows_with_same_top: int = 0

    def add(self, actual: Array, expected: Array) -> None:
        if actual.shape != expected.shape:
            self.squared_error = np.inf
            return
        compared = np.isfinite(expected)
        wanted = expected[compared].astype(np.float64)
        self.squared_error += float(np.square(actual[compared] - wanted).sum())
        self.squared_size += float(np.square(wanted).sum())
        if expected.ndim == 2 and expected.shape[1] > 1:
            self.rows += len(expected)
            self.rows_with_same_top += int((actual.argmax(1) == expected.argmax(1)).sum())

    @property
    def distance(self) -> float:
        return float(np.sqrt(self.squared_error / (self.squared_size or 1)))

    def __str__(self) -> str:
        text = f"is {self.distance:.2%} away from float32's"
        if self.rows:
            text += f", and has the same top class in {self.rows_with_same_top} of {self.rows} rows"
        return text


def _measure(model: Checkpoint, job: Job, batches: Sequence[Batch], are_real: bool) -> Report:
    """Run the files as they were written, beside the original."""
    names = model.symbol.list_outputs()
    tallies = [_Tally() for _ in names]
    run_original = model.runner(batches[0])
    with opened(str(job.destination), 0) as converted:
        run_converted = converted.runner(batches[0])
        for batch in _counted(batches, "Comparing with float32", job.progress):
            results = zip(tallies, run_converted(batch), run_original(batch), strict=True)
            for tally, actual, expected in results:
                tally.add(actual, expected)

    source = "On the samples" if are_real else "On random inputs"
    findings = []
    for name, tally in zip(names, tallies, strict=True):
        if not np.isfinite(tally.distance):
            raise ConversionError(
                f"{name} becomes NaN or infinite, or changes its shape. Nothing was written. "
                "Keep this model in float32."
            )
        findings.append(f"{source}, {name} {tally}.")
        if job.tolerance is not None and tally.distance > job.tolerance:
            raise ConversionError(
                f"{name} {tally}, and --tolerance allows {job.tolerance:.2%}. Nothing was written."
            )
    if any(tally.distance > _LARGE_DISTANCE for tally in tallies):
        findings.append("That is far. Measure the model's accuracy before you use it.")
    if not are_real:
        findings.append("Add --samples for figures that hold for real inputs.")
    return Report(findings, {name: t.distance for name, t in zip(names, tallies, strict=True)})


def _counted(
    batches: Sequence[Batch], step: str, progress: Callable[[str], None]
) -> Iterator[Batch]:
    last_line = -np.inf
    for number, batch in enumerate(batches, start=1):
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            progress(f"{step}: batch {number} of {len(batches)}")
            last_line = time.monotonic()
        yield batch
