"""The rows that set our packages beside Apache's wheel."""

import json
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import fixtures
from benchmarks.frontend import PROGRAMS
from benchmarks.installed import Installed
from benchmarks.report import Row
from benchmarks.timing import environment, in_turns, timed
from mxforge.support.errors import MxforgeError

_WORKLOADS = {
    "gemm": "GEMM",
    "cholesky": "Cholesky",
    "mlp": "MLP training",
    "lstm": "LSTM training",
}
_ZOO = ("resnet18_v1", "resnet50_v2", "mobilenetv2_1.0", "squeezenet1.1", "densenet121", "alexnet")
_OURS, _WHEEL = "ours", "Apache's wheel"
_ROUNDS = 21


class Worker:
    """A Python that has imported one MXNet. It is stopped while the others take their turns."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process
        self.blas: dict[str, str] = self.ask("blas")

    def ask(self, request: str) -> Any:
        assert self._process.stdin and self._process.stdout
        self._process.send_signal(signal.SIGCONT)
        print(request, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise MxforgeError(f"the workload '{request}' failed; the reason is above.")
        self._process.send_signal(signal.SIGSTOP)
        return json.loads(answer)


def against_wheel(work: Path, installed: Installed, tiny: bool) -> Iterator[Row]:
    networks = ("mobilenetv2_0.25",) if tiny else _ZOO
    python = installed.prefix / "bin/python"
    # conda's NumPy would load conda's OpenBLAS first, and the wheel would then use that one.
    timed(python, "-m", "pip", "install", "--target", work, "numpy==1.23.5")
    wheel_variables = {
        "PYTHONPATH": f"{work}:{fixtures.apache_package().parent}",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    setups = {
        _OURS: (python, {}),
        _WHEEL: (python, wheel_variables),
        "ours on OpenBLAS's OpenMP build": (installed.on_openmp / "bin/python", {}),
        "ours with `OPENBLAS_THREAD_TIMEOUT=4`": (python, {"OPENBLAS_THREAD_TIMEOUT": "4"}),
    }
    # How OpenBLAS runs its threads cannot matter with one.
    for threads, names in ((1, [_OURS, _WHEEL]), (2, list(setups))):
        with ExitStack() as stack:
            yield from _rows(
                networks,
                threads,
                {name: stack.enter_context(_started(*setups[name], threads)) for name in names},
            )


def _rows(networks: Sequence[str], threads: int, workers: Mapping[str, Worker]) -> Iterator[Row]:
    ours, wheel = workers[_OURS], workers[_WHEEL]
    if wheel.blas["version"] == ours.blas["version"]:
        raise MxforgeError("the wheel did not load its own OpenBLAS.")
    if threads == 1:
        print(f"Ours: {_described(ours)}. Apache's wheel: {_described(wheel)}.")
    # The choice of OpenBLAS cannot matter to networks that run on oneDNN.
    for network in networks:
        yield from _measured(network, f"`{network}`", threads, {_OURS: ours, _WHEEL: wheel})
    for workload, title in _WORKLOADS.items():
        yield from _measured(workload, title, threads, workers)


def _measured(
    workload: str, title: str, threads: int, workers: Mapping[str, Worker]
) -> Iterator[Row]:
    turns = (partial(worker.ask, workload) for worker in workers.values())
    speeds = dict(zip(workers, in_turns(_ROUNDS, *turns), strict=True))
    noun = "thread" if threads == 1 else "threads"
    measure = f"{title}, {threads} {noun}"
    mine = speeds.pop(_OURS)
    for peer, theirs in speeds.items():
        yield Row(measure, mine, peer, theirs, "runs/s")


def _described(worker: Worker) -> str:
    return "OpenBLAS {version}, {threading}, {kernels} kernels".format_map(worker.blas)


@contextmanager
def _started(python: Path, variables: Mapping[str, str], threads: int) -> Iterator[Worker]:
    with subprocess.Popen(
        [python, PROGRAMS / "workloads.py"],
        # `environment` drops OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE, with all their kin.
        env=environment({**variables, "OMP_NUM_THREADS": threads, "MXNET_SUBGRAPH_VERBOSE": 0}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Worker(process)
        finally:
            process.kill()
