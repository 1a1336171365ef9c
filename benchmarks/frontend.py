"""The rows about the C++ frontend, on the real library."""

import random
import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import ROOT, fixtures
from benchmarks.installed import Installed
from benchmarks.report import Row
from benchmarks.timing import in_turns, timed
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed

PROGRAMS = ROOT / "benchmarks/programs"
_PROVIDED = """
    algorithm cassert cmath cstdio cstdlib cstring functional iostream iterator map memory mutex
    numeric random regex set sstream stdexcept string tuple unordered_map vector
    dmlc/logging.h dmlc/optional.h dmlc/strtonum.h nnvm/tuple.h mxnet/c_api.h nnvm/c_api.h
"""
_IMAGES, _SIDE, _CLASSES = 20_000, 28, 10
_LEAST_ACCURACY = 0.9


def header(work: Path) -> Iterator[Row]:
    write_if_changed(work / "ours.cpp", '#include "mxnet-cpp/MxNetCpp.h"\n')
    write_if_changed(work / "floor.cpp", "".join(f"#include <{h}>\n" for h in _PROVIDED.split()))
    command = [*_compiler(), "-c", "-o", "/dev/null"]
    ours, floor = in_turns(
        9,
        lambda: timed(*command, work / "ours.cpp").seconds,
        lambda: timed(*command, work / "floor.cpp").seconds,
    )
    yield Row("Compiling MxNetCpp.h alone", ours, "the headers it must provide", floor, "s")


def mlp(work: Path, installed: Installed) -> Iterator[Row]:
    data = _write_data(work)
    libraries = installed.prefix / "lib"
    for name in ("mlp", "mlp_c_api"):
        linking = (f"-L{libraries}", "-lmxnet", "-pthread")
        timed(*_compiler(), PROGRAMS / f"{name}.cpp", "-o", work / name, *linking)
        # conda's compiler would put the tool environment's libraries first.
        timed("patchelf", "--force-rpath", "--set-rpath", libraries, work / name)
    ours, python, c_api = in_turns(
        15,
        partial(_samples_per_second, work / "mlp", *data),
        partial(_samples_per_second, installed.prefix / "bin/python", PROGRAMS / "mlp.py", *data),
        partial(_samples_per_second, work / "mlp_c_api", *data),
    )
    measure = "Training the MLP in C++"
    yield Row(measure, ours, "the same loop in Python", python, "samples/s")
    yield Row(measure, ours, "the same loop on the C API", c_api, "samples/s")


def _compiler() -> list[str]:
    return ["g++", "-std=c++17", "-O2", *fixtures.frontend_flags()]


def _samples_per_second(*command: Path) -> float:
    speed, accuracy = map(float, timed(*command).output.split()[-2:])
    if accuracy < _LEAST_ACCURACY:
        raise MxforgeError(f"{command[-3]} reached an accuracy of only {accuracy}.")
    return speed


def _write_data(folder: Path) -> tuple[Path, Path]:
    """Write seeded images in MNIST's format: ten patterns, the lower half of each being noise."""
    seeded, half = random.Random(0), _SIDE * _SIDE // 2
    patterns = [bytes(seeded.choices((0, 255), k=half)) for _ in range(_CLASSES)]
    classes = seeded.choices(range(_CLASSES), k=_IMAGES)
    pixels = b"".join(patterns[each] + seeded.randbytes(half) for each in classes)
    images, labels = folder / "images", folder / "labels"
    write_if_changed(images, struct.pack(">4i", 0x803, _IMAGES, _SIDE, _SIDE) + pixels)
    write_if_changed(labels, struct.pack(">2i", 0x801, _IMAGES) + bytes(classes))
    return images, labels
