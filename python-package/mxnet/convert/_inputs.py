"""The values that a check feeds to a model: the user's samples, or random numbers."""

import math
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import mxnet as mx
import numpy as np

from ._checkpoint import Array, Batch, Checkpoint
from ._job import ConversionError, Job, Shape, reason

Sizes = dict[str, tuple[int, ...]]

# Values to try for open sizes other than the batch: the first, and the step to the next one.
_SCALES = ((64, 32), (224, 32), (512, 64), (8, 2), (2, 1))
_LARGEST_INPUT = 2**31 - 1
# These operators hand on their first input's values, so what they feed says what those may be.
_REARRANGING = {
    *("BlockGrad", "Cast", "Flatten", "Reshape", "SliceChannel", "SwapAxis", "_copy", "squeeze"),
    *("expand_dims", "slice", "slice_axis", "transpose"),
    *("_np_reshape", "_np_squeeze", "_np_transpose", "_npx_reshape"),
}
# For each operator that takes the lengths of sequences, their place among its inputs.
_LENGTHS = {"SequenceLast": 1, "SequenceMask": 1, "SequenceReverse": 1, "softmax": 1}


class Inputs:
    """The shapes, types and values of a model's inputs, from --input and --samples."""

    def __init__(self, model: Checkpoint, job: Job) -> None:
        self._model = model
        self._samples = _load_samples(job.samples, model) if job.samples else {}
        self.shapes = _settle_shapes(model, job.shapes, self._samples)
        self.dtypes = _settle_types(model, self._samples)
        self.are_open = bool(_open_sizes(self.shapes))
        self.are_real = bool(self._samples)
        self._samples = {
            name: values.astype(self.dtypes[name], copy=False)
            for name, values in self._samples.items()
        }

    def batches(self) -> list[Batch]:
        """Return the samples, cut to the shapes. Without samples, return one random batch."""
        if not self._samples:
            return [self._random(self._first_that_fits())]
        rows = {name: self._rows_in_a_batch(name) for name in self.shapes}
        counts = {len(self._samples[name]) // rows[name] for name in rows}
        if len(counts) > 1 or 0 in counts:
            held = ", ".join(f"{len(self._samples[name])} for {name}" for name in rows)
            raise ConversionError(
                f"--samples does not fill the same number of batches for each input: it has {held}."
                " Add samples, or give --input a smaller first size."
            )
        batches: list[Batch] = [
            {name: self._samples[name][i * size : (i + 1) * size] for name, size in rows.items()}
            for i in range(counts.pop())
        ]
        self._require_fit(_sizes_of(batches[0]))
        return batches

    def at_another_size(self, batch: Batch) -> Batch | None:
        """Return a batch that differs from `batch` in every open size, if any size is open."""
        sizes = _sizes_of(batch)
        if not self.are_open:
            return None
        for step in (32, 1, -1):
            other = self._resized(sizes, step)
            if self._complaint(other) is None:
                return _repeated(batch, other) if self.are_real else self._random(other)
        raise ConversionError(
            f"MXNet runs the model at {describe(sizes)}, but not at {describe(other)}: "
            f"{self._complaint(other)}. Give --input a number for each size that cannot change."
        )

    def _rows_in_a_batch(self, name: str) -> int:
        size = self.shapes[name][0]
        if isinstance(size, int):
            return size
        # If the inputs have unequal numbers of rows, these are not samples, and all are one batch.
        are_samples = len({len(values) for values in self._samples.values()}) == 1
        return 1 if are_samples else len(self._samples[name])

    def _resized(self, sizes: Sizes, step: int) -> Sizes:
        batch_size = self._batch_size_name()

        def changed(given: int | str, size: int) -> int:
            if isinstance(given, int):
                return size
            return size + 1 if given == batch_size else max(size + step, 1)

        return {name: tuple(map(changed, self.shapes[name], sizes[name])) for name in sizes}

    def _batch_size_name(self) -> int | str:
        return next(iter(self.shapes.values()))[0]

    def _first_that_fits(self) -> Sizes:
        trials = list(self._trial_sizes())
        sizes = next((sizes for sizes in trials if self._complaint(sizes) is None), trials[0])
        self._require_fit(sizes)
        return sizes

    def _trial_sizes(self) -> Iterator[Sizes]:
        batch_size = self._batch_size_name()
        others = [name for name in _open_sizes(self.shapes) if name != batch_size]
        for first, step in _SCALES:
            # Sizes that differ expose a mix-up of axes, but some models need them to be equal.
            for spread in (step, 0):
                values = {name: first + spread * place for place, name in enumerate(others)}
                yield {
                    name: tuple(s if isinstance(s, int) else values.get(s, 2) for s in shape)
                    for name, shape in self.shapes.items()
                }

    def _complaint(self, sizes: Sizes) -> str | None:
        try:
            self._model.symbol.infer_shape_partial(**self._model.with_weight_shapes(sizes))
        except mx.MXNetError as error:
            return reason(error)
        return None

    def _require_fit(self, sizes: Sizes) -> None:
        if complaint := self._complaint(sizes):
            raise ConversionError(
                f"the model does not take {describe(sizes)}: {complaint}. "
                "Give --input the shapes that it was made for, and leave open only what can change."
            )

    def _random(self, sizes: Sizes) -> Batch:
        generator = np.random.default_rng(0)
        batch = {}
        for name, shape in sizes.items():
            whole = _whole_numbers(self._model, name, self.dtypes[name])
            values = (
                generator.choice(whole, shape) if whole else generator.random(shape, np.float32)
            )
            batch[name] = np.asarray(values, self.dtypes[name])
        return batch


def describe(shapes: Mapping[str, Shape]) -> str:
    """Write shapes as --input takes them."""
    return " ".join(f"{name}={','.join(map(str, shape))}" for name, shape in shapes.items())


def _sizes_of(batch: Batch) -> Sizes:
    return {name: values.shape for name, values in batch.items()}


def _open_sizes(shapes: Mapping[str, Shape]) -> list[str]:
    names = [size for shape in shapes.values() for size in shape if isinstance(size, str)]
    return list(dict.fromkeys(names))


def _repeated(batch: Batch, sizes: Sizes) -> Batch:
    """Repeat or cut real values to other sizes."""
    return {
        name: values[np.ix_(*map(np.mod, map(np.arange, sizes[name]), values.shape))]
        for name, values in batch.items()
    }


def _load_samples(file: Path, model: Checkpoint) -> dict[str, Array]:
    arguments = ", ".join(f"{name}=..." for name in model.inputs)
    fix = f"Write it with numpy.savez('samples.npz', {arguments})."
    try:
        with file.open("rb") as stream:
            if not zipfile.is_zipfile(stream):
                raise ValueError("it is not a .npz file")
        with np.load(file) as archive:
            samples = {name: np.asarray(archive[name]) for name in archive.files}
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        problem = getattr(error, "strerror", None) or reason(error)
        raise ConversionError(f"cannot read --samples {file}: {problem}. {fix}") from error

    if len(samples) == len(model.inputs) == 1:
        samples = dict(zip(model.inputs, samples.values(), strict=True))
    for name in model.inputs:
        if name not in samples:
            raise ConversionError(f"--samples {file} has no array named {name}. {fix}")
        values = samples[name]
        if values.dtype.kind not in "biuf" or not values.ndim or not values.size:
            raise ConversionError(f"{name} in --samples {file} is not an array of numbers. {fix}")
        if not np.isfinite(values).all():
            raise ConversionError(f"{name} in --samples {file} holds NaN or infinity. {fix}")
    return {name: samples[name] for name in model.inputs}


def _settle_shapes(
    model: Checkpoint, given: Mapping[str, Shape], samples: Batch
) -> dict[str, tuple[int | str, ...]]:
    for name in given:
        if name not in model.inputs:
            raise ConversionError(
                f"--input names {name}, but the model's inputs are: {', '.join(model.inputs)}."
            )
    shapes = {name: values.shape for name, values in samples.items()}
    if len({shape[0] for shape in shapes.values()}) == 1:
        shapes = {name: (1, *shape[1:]) for name, shape in shapes.items()}
    shapes |= {name: _checked_shape(name, shape) for name, shape in given.items()}

    missing = [name for name in model.inputs if name not in shapes]
    if missing:
        options = " ".join(f"--input {name}=SHAPE" for name in missing)
        raise ConversionError(
            f"a checkpoint does not hold the shapes of its inputs. Add {options}, "
            "where SHAPE is like 1,3,224,224, or add --samples."
        )
    for name, values in samples.items():
        pairs = zip(shapes[name][1:], values.shape[1:], strict=False)
        differ = any(isinstance(size, int) and size != held for size, held in pairs)
        if differ or len(shapes[name]) != values.ndim:
            raise ConversionError(
                f"--input has {describe({name: shapes[name]})}, but --samples has "
                f"{describe({name: values.shape})}. Only the first size may differ."
            )
    return {name: shapes[name] for name in model.inputs}


def _checked_shape(name: str, shape: Shape) -> tuple[Any, ...]:
    """Return the shape with a name for each open size. Unnamed ones are named after their axis."""
    sizes = [f"size{axis}" if size is None else size for axis, size in enumerate(shape)]
    valid = [size.isidentifier() if isinstance(size, str) else size > 0 for size in sizes]
    if not (sizes and all(valid)):
        raise ConversionError(
            f"--input {describe({name: shape})} is not a shape. Each size is a positive number, "
            f"or a name if it is open, as in {name}=N,3,224,224."
        )
    if math.prod(int(size) for size in sizes if not isinstance(size, str)) > _LARGEST_INPUT:
        raise ConversionError(
            f"--input {describe({name: shape})} has more than the {_LARGEST_INPUT} elements "
            "that an array of MXNet can hold. Give smaller sizes."
        )
    return tuple(size if isinstance(size, str) else int(size) for size in sizes)


def _settle_types(model: Checkpoint, samples: Batch) -> dict[str, np.dtype[Any]]:
    """Choose the type that each input declares, else the samples' integers, else the weights'."""
    used = set(model.symbol.list_inputs())
    weights = {name: weight.dtype for name, weight in model.weights.items() if name in used}
    declared = {
        node.name: model.tensors[node.outputs[0]].infer_type()[1][0]
        for node in model.nodes
        if node.name in model.inputs and node.attributes.get("__dtype__", "-1") != "-1"
    }
    integers = {name: x.dtype for name, x in samples.items() if x.dtype in (np.int32, np.int64)}
    floats = [dtype for dtype in (np.float16, np.float64) if dtype in weights.values()]
    for default in (np.float32, *floats):
        for preferred in (integers, {}):
            dtypes = dict.fromkeys(model.inputs, default) | preferred | declared
            try:
                model.symbol.infer_type_partial(**dtypes, **weights)
            except mx.MXNetError as error:
                complaint = reason(error)
            else:
                return {name: np.dtype(dtype) for name, dtype in dtypes.items()}
    raise ConversionError(f"no type of input suits the model's weights: {complaint}.")


def _whole_numbers(model: Checkpoint, name: str, dtype: np.dtype[Any]) -> range | None:
    """Return the values that an input of indices, lengths or integers may take."""
    carriers: set[int] = set()
    limits = []
    for node in model.nodes:
        places = [place for place, tensor in enumerate(node.inputs) if tensor in carriers]
        is_input = node.operator == "null" and node.name == name
        if is_input or (node.operator in _REARRANGING and 0 in places):
            carriers.update(node.outputs)
        elif node.operator == "Embedding" and 0 in places:
            limits.append(int(node.attributes["input_dim"]))
        elif _LENGTHS.get(node.operator) in places:
            return range(1, 3)
    if limits:
        return range(min(limits))
    return None if dtype.kind == "f" else range(2)
