"""Our packages, installed as a user would."""

from functools import cached_property
from pathlib import Path

from benchmarks import fixtures

_OURS = ("mxnet", "libmxnet * cpu_openblas_prebuilt_*")
# The last Python and NumPy on which the pip wheel runs, so that both sides have the same.
_PYTHON = ("python=3.10", "numpy=1.23")


class Installed:
    def __init__(self, folder: Path, channel: Path | None) -> None:
        self._folder, self._channel = folder, channel

    @cached_property
    def prefix(self) -> Path:
        fixtures.create_environment(self._folder / "ours", self._packages, *_OURS, *_PYTHON)
        return self._folder / "ours"

    @cached_property
    def on_openmp(self) -> Path:
        """The same, with OpenBLAS's OpenMP build in place of its pthreads one."""
        specs = (*_OURS, *_PYTHON, "libopenblas * openmp_*")
        fixtures.create_environment(self._folder / "openmp", self._packages, *specs)
        return self._folder / "openmp"

    @cached_property
    def _packages(self) -> Path:
        return self._channel or fixtures.built_channel()
