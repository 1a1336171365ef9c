"""Writing ONNX, and checking it in ONNX Runtime beside MXNet."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import mxnet as mx
import numpy as np

from ..onnx._export import tensor_names
from ._checkpoint import Array, Batch, Checkpoint, Node
from ._inputs import Inputs, describe
from ._job import ConversionError, Job, Report, reason, require_packages

_RANDOM_OPERATOR = re.compile(
    r"_(random|sample)_.*|_shuffle"
    r"|_npi_(bernoulli|choice|exponential|gamma|multinomial|normal|uniform)(_n)?"
)
_MOST_BATCHES = 8


def write_onnx(model: Checkpoint, job: Job) -> Report:
    require_packages("--to onnx", "onnx", "onnxruntime")
    inputs = Inputs(model, job)
    batches = inputs.batches()[:_MOST_BATCHES]
    if other := inputs.at_another_size(batches[0]):
        batches.append(other)

    job.progress("Exporting to ONNX")
    _export(model, inputs, batches[0], job)

    check = _Check(model, job)
    differences: dict[str, float] = {}
    sizes = [describe({name: batch[name].shape for name in batch}) for batch in batches]
    for number, (batch, size) in enumerate(zip(batches, sizes, strict=True), start=1):
        job.progress(f"Running both at {size} ({number} of {len(batches)})")
        for name, difference in check.compare(batch, size).items():
            differences[name] = max(difference, differences.get(name, 0))

    source = "the samples" if inputs.are_real else "random inputs"
    findings = [
        f"ONNX Runtime agrees with MXNet on {source} at {' and at '.join(dict.fromkeys(sizes))}.",
        f"The largest difference is {max(differences.values(), default=0):.1e} of the largest "
        f"value, and {check.tolerance:g} is allowed.",
    ]
    if check.random:
        findings.append(
            "The model draws random numbers. What goes into the draws was compared, "
            "and only the shapes of what depends on them."
        )
    return Report(findings, differences)


def _export(model: Checkpoint, inputs: Inputs, example: Batch, job: Job) -> None:
    try:
        mx.onnx.export_model(
            model.symbol,
            dict(model.weights),
            [example[name].shape for name in model.inputs],
            [example[name].dtype for name in model.inputs],
            job.destination,
            dynamic=inputs.are_open,
            dynamic_input_shapes=list(inputs.shapes.values()) if inputs.are_open else None,
        )
    except (AttributeError, NotImplementedError, ValueError, mx.MXNetError) as error:
        raise ConversionError(
            f"{reason(error)}. To take the weights alone, use --to safetensors."
        ) from error


class _Check:
    """Compares the exported file with the checkpoint."""

    def __init__(self, model: Checkpoint, job: Job) -> None:
        self._model = model
        self._job = job
        self._session = _session(job.destination.read_bytes())
        self.random = _random_tensors(model.nodes)
        self.tolerance = job.tolerance if job.tolerance is not None else _usual_tolerance(model)

    def compare(self, batch: Batch, size: str) -> dict[str, float]:
        """Return the difference of each output, or raise an error that names the node at fault."""
        names = self._model.symbol.list_outputs()
        expected = self._model.run(batch)
        for name, values in zip(names, expected, strict=True):
            if values.size and np.isnan(values).all():
                raise ConversionError(
                    f"MXNet's own {name} is NaN throughout at {size}, so it proves nothing. "
                    "Give real inputs with --samples, and look for NaN in the weights."
                )
        actual = _run(self._session, batch, size)
        if len(actual) != len(expected):
            raise ConversionError(f"the export has {len(actual)} outputs, not {len(expected)}.")

        places = {name: place for place, name in enumerate(self._model.tensors.list_outputs())}
        differences = {}
        for name, got, wanted in zip(names, actual, expected, strict=True):
            if places[name] not in self.random or got.shape != wanted.shape:
                differences[name] = _difference(got, wanted)

        worst = max(differences, key=differences.__getitem__, default=None)
        failed = worst is not None and differences[worst] > self.tolerance
        if failed or self.random:
            self._job.progress("Comparing node by node")
            self._compare_nodes(batch, size)
        if worst and failed:
            raise self._mismatch(f"the output {worst}", differences[worst], size)
        return differences

    def _compare_nodes(self, batch: Batch, size: str) -> None:
        import onnx

        exported = onnx.load(str(self._job.destination), "protobuf")
        computed = {name for node in exported.graph.node for name in node.output}
        names = tensor_names(self._model.symbol)
        producers = {
            place: node
            for node in self._model.nodes
            for place in node.outputs
            if names[place] in computed and place not in self.random
        }
        if not producers:
            return
        del exported.graph.output[:]
        exported.graph.output.extend(onnx.ValueInfoProto(name=names[place]) for place in producers)

        actual = _run(_session(exported.SerializeToString()), batch, size)
        expected = self._model.part(list(producers)).run(batch)
        for node, got, wanted in zip(producers.values(), actual, expected, strict=True):
            place = f"node {node.name} ({node.operator})"
            if got.shape != wanted.shape:
                raise ConversionError(
                    f"ONNX Runtime differs from MXNet at {size}, first in {place}: its shape is "
                    f"{got.shape} and should be {wanted.shape}. Nothing was written."
                )
            if (difference := _difference(got, wanted)) > self.tolerance:
                raise self._mismatch(place, difference, size)

    def _mismatch(self, place: str, difference: float, size: str) -> ConversionError:
        return ConversionError(
            f"ONNX Runtime differs from MXNet at {size}, first in {place}, by {difference:.2g} of "
            f"the largest value, where {self.tolerance:g} is allowed. Nothing was written. If that "
            "node sorts or selects, near ties may be the cause: check on real inputs with "
            "--samples. To accept the difference, raise --tolerance."
        )


def _usual_tolerance(model: Checkpoint) -> float:
    has_float16 = any(weight.dtype == np.float16 for weight in model.weights.values())
    return 0.02 if has_float16 else 0.001


def _session(serialized: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Errors are raised, and need not be logged too.
    try:
        return onnxruntime.InferenceSession(serialized, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        raise ConversionError(f"ONNX Runtime cannot load the export: {reason(error)}.") from error


def _run(session: Any, batch: Mapping[str, Array], size: str) -> list[Array]:
    feed = {value.name: batch[value.name] for value in session.get_inputs()}
    try:
        return list(session.run(None, feed))
    except Exception as error:
        raise ConversionError(
            f"ONNX Runtime cannot run the export at {size}: {reason(error)}. Nothing was written."
        ) from error


def _difference(actual: Array, expected: Array) -> float:
    """Return the largest error as a fraction of the largest value. NaN must match NaN."""
    if actual.shape != expected.shape:
        return np.inf
    finite = np.isfinite(expected)
    if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
        return np.inf
    wanted = expected[finite].astype(np.float64)
    error = np.abs(actual[finite] - wanted).max(initial=0)
    if np.isnan(error) or (error and expected.dtype.kind != "f"):
        return np.inf
    return float(error / (np.abs(wanted).max(initial=0) or 1))


def _random_tensors(nodes: Sequence[Node]) -> set[int]:
    """Return the places of the tensors that depend on a random draw."""
    random: set[int] = set()
    for node in nodes:
        drops = node.operator == "Dropout" and node.attributes.get("mode") == "always"
        if drops or _RANDOM_OPERATOR.fullmatch(node.operator) or random.intersection(node.inputs):
            random.update(node.outputs)
    return random
