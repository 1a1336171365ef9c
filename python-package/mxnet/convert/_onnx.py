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
# The smallest change of an input can change these operators' results entirely.
_SELECTING = re.compile(
    r"argmax|argmin|argsort|topk|box_nms|MultiBoxDetection|Proposal|equal|greater|less"
    r"|ceil|floor|round|rint|sign$"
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
    if check.met_near_ties:
        findings.append(
            "Rounding turned a near tie, so the outputs themselves differ. The figure holds with "
            "MXNet's own values going into each node that sorts or selects."
        )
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
        has_float16 = any(weight.dtype == np.float16 for weight in model.weights.values())
        self._exported = model
        self._model = model.in_float32() if has_float16 else model
        self._job = job
        self._session = _session(job.destination.read_bytes())
        self.random = _downstream(model.nodes, list(filter(_is_random, model.nodes)))
        self.selecting = [node for node in model.nodes if _SELECTING.search(node.operator)]
        self.met_near_ties = False
        usual = 0.02 if has_float16 else 0.001
        self.tolerance = usual if job.tolerance is None else job.tolerance

    def compare(self, batch: Batch, size: str) -> dict[str, float]:
        """Return the difference of each output, or raise an error that names the node at fault."""
        names = self._model.symbol.list_outputs()
        expected = self._in_mxnet(self._model, batch)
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

        failed = [name for name in differences if differences[name] > self.tolerance]
        if not failed:
            # Outputs prove little if they are random, constant, or a selection of nothing.
            if self.random or self.selecting or any(np.unique(x).size < 2 for x in expected):
                selected = _downstream(self._model.nodes, self.selecting)
                self._compare_nodes(batch, size, left_out=self.random | selected)
            return differences

        by_node = self._compare_nodes(batch, size, left_out=self.random)
        for name in failed:
            if not self.selecting or places[name] not in by_node:
                raise self._mismatch(f"the output {name}", differences[name], size)
            differences[name] = by_node[places[name]]
        self.met_near_ties = True
        return differences

    def _compare_nodes(self, batch: Batch, size: str, left_out: set[int]) -> dict[int, float]:
        """Return the difference of each tensor, or raise an error for the first that is large.

        Rounding can turn a near tie either way, so a node that selects gets MXNet's own inputs.
        """
        import onnx

        self._job.progress("Comparing node by node")
        exported = onnx.load(str(self._job.destination), "protobuf")
        computed = {name for node in exported.graph.node for name in node.output}
        names = tensor_names(self._model.symbol)
        producers = {
            place: node
            for node in self._model.nodes
            for place in node.outputs
            if names[place] in computed and place not in left_out
        }
        if not producers:
            return {}
        values = self._in_mxnet(self._model.part(list(producers)), batch)
        expected = dict(zip(producers, values, strict=True))
        selected = {place for node in self.selecting for place in node.inputs} & expected.keys()
        dtypes = self._exported.tensor_types({name: batch[name].dtype for name in batch})
        _pin(exported.graph, {names[i]: np.asarray(expected[i], dtypes[i]) for i in selected})
        del exported.graph.output[:]
        exported.graph.output.extend(onnx.ValueInfoProto(name=names[place]) for place in producers)
        actual = _run(_session(exported.SerializeToString()), batch, size)

        differences = {}
        for (place, node), got in zip(producers.items(), actual, strict=True):
            label = f"node {node.name} ({node.operator})"
            if got.shape != expected[place].shape:
                raise ConversionError(
                    f"ONNX Runtime differs from MXNet at {size}, first in {label}: its shape is "
                    f"{got.shape} and should be {expected[place].shape}. Nothing was written."
                )
            differences[place] = _difference(got, expected[place])
            if differences[place] > self.tolerance:
                if node in self.selecting:
                    label += ", which may order equal values differently"
                raise self._mismatch(label, differences[place], size)
        return differences

    def _in_mxnet(self, model: Checkpoint, batch: Batch) -> list[Array]:
        if self._model is not self._exported:
            halves = [name for name in batch if batch[name].dtype == np.float16]
            batch = {**batch, **{name: batch[name].astype(np.float32) for name in halves}}
        return model.run(batch)

    def _mismatch(self, place: str, difference: float, size: str) -> ConversionError:
        return ConversionError(
            f"ONNX Runtime differs from MXNet at {size}, first in {place}, by {difference:.2g} of "
            f"the largest value, where {self.tolerance:g} is allowed. Nothing was written. "
            "To check on real inputs, add --samples. To accept the difference, raise --tolerance."
        )


def _pin(graph: Any, values: Mapping[str, Array]) -> None:
    """Make the readers of these tensors read constants. The tensors are still computed."""
    import onnx

    for name, value in values.items():
        graph.initializer.append(onnx.numpy_helper.from_array(value, f"{name}/pinned"))
    for node in graph.node:
        node.input[:] = [f"{name}/pinned" if name in values else name for name in node.input]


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


def _is_random(node: Node) -> bool:
    drops = node.operator == "Dropout" and node.attributes.get("mode") == "always"
    return drops or bool(_RANDOM_OPERATOR.fullmatch(node.operator))


def _downstream(nodes: Sequence[Node], sources: Sequence[Node]) -> set[int]:
    """Return the places of the sources' outputs, and of all tensors that depend on them."""
    places = {place for node in sources for place in node.outputs}
    for node in nodes:
        if places.intersection(node.inputs):
            places.update(node.outputs)
    return places
