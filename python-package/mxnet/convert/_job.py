"""What the writer of each format is given, and what it gives back."""

import importlib.util
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Shape = Sequence[int | str | None]


class ConversionError(ValueError):
    """The conversion cannot be done, or failed its check. The message says what to do."""


@dataclass(frozen=True)
class Job:
    """The user's request. `destination` is in a scratch folder until the check has passed."""

    destination: Path
    shapes: Mapping[str, Shape]
    samples: Path | None
    tolerance: float | None
    progress: Callable[[str], None]


@dataclass(frozen=True)
class Report:
    """What was written, and what its check found."""

    findings: Sequence[str]
    """The result of the check, as sentences."""
    differences: Mapping[str, float] = field(default_factory=dict)
    """For each output, how far it is from the original's, relative to the latter's size."""
    files: Sequence[Path] = ()


def require_packages(purpose: str, *names: str) -> None:
    missing = [name for name in names if importlib.util.find_spec(name) is None]
    if missing:
        words = " ".join(missing)
        raise ConversionError(
            f"{purpose} needs {' and '.join(missing)}. "
            f"Run `conda install -c conda-forge {words}` or `pip install {words}`."
        )


def reason(error: BaseException) -> str:
    """Return an error's message on one line, without the C++ stack that libmxnet adds."""
    lines = [line.strip() for line in str(error).split("Stack trace:")[0].splitlines()]
    kept = [line for line in lines if not line.startswith(("Traceback (", 'File "', "[bt]"))]
    return " ".join(kept).replace("MXNetError: ", "").rstrip(". ")
