"""Building the contestants and their models, and running them in turns."""

import hashlib
import json
import math
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from benchmarks import ROOT, fixtures
from benchmarks.inference.workloads import Network, Size
from benchmarks.timing import environment, timed
from mxforge.fetch.patches import patch_files
from mxforge.opgen import read_library
from mxforge.staging.python_package import additions_to, stage_python_package
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root

PROGRAMS = ROOT / "benchmarks/programs/inference"
PREDICTOR, LOWEST_LATENCY, EXECUTOR = "predictor", "lowest-latency", "executor"
PEER, PEER_AT_ANY_BATCH = "onnxruntime", "onnxruntime-any-batch"
_QUIET = {"ORT_DISABLE_TELEMETRY": "1", "MXNET_SUBGRAPH_VERBOSE": "0"}


class Contestant:
    """A process with one model loaded. It is stopped between turns, as idle threads spin."""

    def __init__(self, started: "subprocess.Popen[str]") -> None:
        self._process = started
        self.output = self.ask("output")

    def ask(self, request: str) -> list[float]:
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._process.send_signal(signal.SIGCONT)
        print(request, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise MxforgeError(f"{self._process.args!r} failed:\n{self._process.stderr.read()}")
        self._process.send_signal(signal.SIGSTOP)
        return [float(word) for word in answer.split()]

    def seconds(self, turn: float) -> float:
        """Call the model for about `turn` seconds, at least once; return the median call's time."""
        return self.ask(f"time {turn}")[0]

    def error_beside(self, other: "Contestant") -> float:
        return math.dist(self.output, other.output) / math.hypot(*other.output)


class Arena:
    """A folder with the models and the programs that run them."""

    def __init__(self, folder: Path, size: Size) -> None:
        self._folder = folder
        self.crops = folder / "crops.floats"
        python = _conda_prefix("python=3.13", "requests", "setuptools") / "bin/python"
        packages = _python_packages(python, size)
        self._export(python, packages, size)
        (peer,) = packages.glob("onnxruntime/capi/libonnxruntime.so.*")
        self.peer_version = peer.name.removeprefix("libonnxruntime.so.")
        self._compile(peer, size)

    @contextmanager
    def started(
        self, kind: str, network: Network, batch: int, threads: int, suffix: str = ""
    ) -> Iterator[Contestant]:
        program = self._folder / (PEER if kind.startswith(PEER) else "mxnet")
        model = self._folder / f"{network.name}{suffix}"
        with process.start(
            [program, kind, model, *map(str, (threads, batch, *network.sample))],
            env=environment({**_QUIET, "OMP_NUM_THREADS": threads}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as started:
            try:
                yield Contestant(started)
            finally:
                started.kill()

    def seconds_of(self, task: str, amount: int, variables: Mapping[str, str]) -> float:
        """Run programs/inference/scaling.cpp once."""
        run = timed(self._folder / "scaling", task, str(amount), variables={**_QUIET, **variables})
        return float(run.output.split()[-1])

    def _export(self, python: Path, packages: Path, size: Size) -> None:
        patched, wheel = self._folder / "site-packages", fixtures.apache_package()
        library = Path(import_module("support.library").mended_library())
        additions = additions_to(wheel, read_library(library))
        stage_python_package(wheel, patch_files("1.9.1"), "1.9.1", patched, additions)
        request = {
            "seeded": {network.name: network.sample for network in size.networks},
            "trained": {network.name: network.sample for network in size.trained},
            "batches": size.batches,
            "any_batch": size.largest.name,
            "precisions": precisions(),
        }
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, (patched, packages))),
            "MXNET_LIBRARY_PATH": library,
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if size.trained:
            names = (network.name for network in size.trained)
            timed(python, PROGRAMS / "trained.py", self._folder, *names, variables=variables)
        timed(
            python, PROGRAMS / "export.py", self._folder, json.dumps(request), variables=variables
        )

    def _compile(self, peer: Path, size: Size) -> None:
        compiler = ("g++", "-std=c++17", size.optimisation, "-pthread")
        ours = (*compiler, "-DMXNET_CPP_PRECOMPILED", *fixtures.frontend_flags())
        predictor = self._folder / "predictor.o"
        timed(*ours, "-c", ROOT / "cpp-package/src/predictor.cpp", "-o", predictor)
        linking = (predictor, *import_module("support.cpp").link_flags())
        for name in ("mxnet", "scaling"):
            timed(*ours, PROGRAMS / f"{name}.cpp", *linking, "-o", self._folder / name)
        # The library is Apache's newest build. Their wheel has no headers, so conda's serve.
        headers = _conda_prefix("onnxruntime-cpp * *cpu*") / "include/onnxruntime/core/session"
        (self._folder / "libonnxruntime.so.1").symlink_to(peer)
        search = f"-Wl,-rpath,{self._folder},--allow-shlib-undefined"
        theirs = (f"-I{headers}", PROGRAMS / "onnxruntime.cpp", peer, search)
        timed(*compiler, *theirs, "-o", self._folder / PEER)


def precisions() -> list[str]:
    """Return the smaller types that this processor computes in."""
    has_bfloat16 = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    return ["bfloat16", "int8"] if has_bfloat16 else ["int8"]


def _conda_prefix(*specs: str) -> Path:
    return Path(import_module("support.environments").shared_environment(*specs))


def _python_packages(python: Path, size: Size) -> Path:
    names = ["numpy", "onnx", "onnxruntime"]
    if size.trained:
        names += ["huggingface_hub", "safetensors", "scikit-image"]
    pip = (sys.executable, "-m", "pip", "--python", python, "install", "--no-compile")
    key = hashlib.sha256(" ".join(names).encode()).hexdigest()[:12]
    return cached_folder(
        cache_root() / f"test-environments/pypi-inference-{key}",
        lambda folder: timed(*pip, "--target", folder, *names),
    )
