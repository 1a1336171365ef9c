"""Times MXNet.jl's tutorial on Fashion-MNIST, beside the same training in Python."""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from benchmarks import ROOT, fixtures, timing
from benchmarks.report import Row, machine, table
from mxforge.support.errors import MxforgeError, exit_on_user_error

_PROGRAMS = ROOT / "benchmarks/programs"
_PACKAGES = ("mxnet-julia", "mxnet", "libmxnet * cpu_openblas_prebuilt_*")
_EPOCHS, _ROUNDS = 10, 3
_LEAST_ACCURACY = 0.82


def rows(prefix: Path, data: Path) -> Iterator[Row]:
    """Time whole programs, so that Julia's start and its compiler count against it."""
    activated = ("micromamba", "run", "--prefix", prefix)
    first_use = timing.timed(*activated, "julia", "-e", "using MXNet").seconds
    print(f"The first `using MXNet` took {first_use:.0f} s.\n")

    in_julia = (*activated, "julia", _PROGRAMS / "perceptron.jl", data, str(_EPOCHS))
    in_python = (*activated, "python", _PROGRAMS / "perceptron.py", data, str(_EPOCHS))
    ours, with_fit, with_loop = timing.in_turns(
        _ROUNDS,
        partial(_seconds, *in_julia),
        partial(_seconds, *in_python, "fit"),
        partial(_seconds, *in_python, "loop"),
    )
    measure = f"Training a perceptron for {_EPOCHS} epochs in Julia"
    yield Row(measure, ours, "Python's `Module.fit`", with_fit, "s")
    yield Row(measure, ours, "a Python loop on a bare executor", with_loop, "s")


def _seconds(*command: str | Path) -> float:
    run = timing.timed(*command)
    accuracy = float(run.output.split()[-1])
    if accuracy < _LEAST_ACCURACY:
        program = " ".join(map(str, command))
        raise MxforgeError(f"{program} reached an accuracy of only {accuracy}.")
    return run.seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.julia", description=__doc__)
    parser.add_argument(
        "--channel",
        type=Path,
        metavar="DIR",
        help="the result of `mxforge build cpu prebuilt`; by default it is built first",
    )
    channel = parser.parse_args().channel
    if channel and not (channel / "noarch/repodata.json").is_file():
        raise MxforgeError(f"{channel} (--channel) is not a channel. Run `mxforge build` first.")

    data = Path(import_module("support.debian").fashion_mnist())
    with tempfile.TemporaryDirectory(prefix="mxforge-julia-") as scratch:
        prefix = Path(scratch, "env")
        packages = channel.resolve() if channel else fixtures.built_channel()
        fixtures.create_environment(prefix, packages, *_PACKAGES)
        figures = table(list(rows(prefix, data)))
    print(f"{machine()}\n\n{figures}")


if __name__ == "__main__":
    with exit_on_user_error():
        main()
