"""From a request to finished files: nothing is put in place until it has passed its check."""

import contextlib
import dataclasses
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from .._mends.files import draft_of
from ._checkpoint import Checkpoint, opened
from ._job import ConversionError, Job, Report, Shape
from ._onnx import write_onnx
from ._precision import write_bfloat16, write_int8
from ._safetensors import write_safetensors

_WRITERS: dict[str, Callable[[Checkpoint, Job], Report]] = {
    "onnx": write_onnx,
    "safetensors": write_safetensors,
    "bfloat16": write_bfloat16,
    "int8": write_int8,
}
FORMATS = tuple(_WRITERS)


def convert(
    prefix: str | os.PathLike[str],
    to: str,
    output: str | os.PathLike[str],
    *,
    inputs: Mapping[str, Shape] | None = None,
    epoch: int = 0,
    samples: str | os.PathLike[str] | None = None,
    tolerance: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Report:
    """Convert the checkpoint `prefix`-symbol.json, `prefix`-`epoch`.params, and check the result.

    Parameters
    ----------
    to
        One of `FORMATS`.
    output
        The file for "onnx" and "safetensors"; the new checkpoint's prefix for the others.
    inputs
        Each input's shape. A name such as "N", or None, leaves that size open.
    samples
        A .npz file with real values for each input, to calibrate and to check with.
    tolerance
        The largest relative difference that passes the check. For "onnx" the default is 0.001,
        or 0.02 in float16. For "bfloat16" and "int8" the default is to report the difference.
    progress
        Is called with a line of text as each step begins.

    Raises
    ------
    ConversionError
        If the conversion cannot be done or fails its check. No file is then written or replaced.
    """
    if to not in _WRITERS:
        raise ConversionError(f"'{to}' is not a format. Choose one of: {', '.join(FORMATS)}.")
    if tolerance is not None and not tolerance >= 0:
        raise ConversionError(f"--tolerance {tolerance} is not valid. Give a number such as 0.01.")
    destination = Path(output)
    if os.fspath(output).endswith(os.sep) or destination.name in ("", ".."):
        raise ConversionError(f"-o {output} is a folder. Add a name, as in {destination / 'out'}.")

    folder = destination.parent
    try:
        with (
            opened(os.fspath(prefix), epoch) as checkpoint,
            tempfile.TemporaryDirectory(prefix=".mxnet-convert-", dir=folder) as scratch,
        ):
            job = Job(
                destination=Path(scratch, destination.name),
                shapes=inputs or {},
                samples=None if samples is None else Path(samples),
                tolerance=tolerance,
                progress=progress or _keep_quiet,
            )
            report = _WRITERS[to](checkpoint, job)
            files = _put_in_place(Path(scratch), folder, checkpoint)
    except OSError as error:
        raise ConversionError(
            f"cannot write {destination}: {error.strerror or error}. "
            "Give -o a name in a folder that exists, is writable and has room."
        ) from error
    return dataclasses.replace(report, files=files)


def _keep_quiet(step: str) -> None:
    pass


def _put_in_place(scratch: Path, folder: Path, original: Checkpoint) -> list[Path]:
    files = [folder / file.name for file in sorted(scratch.iterdir())]
    for file in files:
        if file.is_dir():
            raise ConversionError(f"{file} is a folder. Give -o another name.")
        if file.exists() and any(map(file.samefile, original.files)):
            raise ConversionError(f"the result would replace {file}. Give -o another name.")
    with contextlib.ExitStack() as drafts:
        for file in files:
            draft = drafts.enter_context(draft_of(file))
            with (scratch / file.name).open("rb") as source, draft.open("wb") as copy:
                shutil.copyfileobj(source, copy)
    return files
