"""The measurements. Contestants take turns, and each counts with its best turn."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from benchmarks import ROOT, fixtures
from benchmarks.inference.contestants import (
    EXECUTOR,
    LOWEST_LATENCY,
    PEER,
    PREDICTOR,
    PROGRAMS,
    Arena,
    Contestant,
    link_flags,
)
from benchmarks.inference.workloads import PERCEPTRON, Network, Size
from benchmarks.report import Row
from benchmarks.timing import timed
from mxforge.support.errors import MxforgeError

_TURN_SECONDS = 0.1
_ROUNDING = 1e-3
_PEER_TITLE, _EXECUTOR_TITLE = "ONNX Runtime", "an executor"


@dataclass(frozen=True)
class Case:
    """One network at one batch size and thread count. Times are in milliseconds."""

    network: Network
    batch: int
    threads: int
    ours: float
    executor: float
    peer: float
    first_call: float
    our_memory: float
    peer_memory: float

    @property
    def setting(self) -> str:
        return f"batch {self.batch}, {self.threads} thread{'s' * (self.threads > 1)}"

    @property
    def title(self) -> str:
        return f"{self.network.title}, {self.setting}"


@dataclass(frozen=True)
class Quantized:
    """A network in int8 beside itself in float32. Times are in milliseconds."""

    network: Network
    int8: float
    float32: float
    error: float


def case(arena: Arena, size: Size, network: Network, batch: int, threads: int) -> Case:
    with ExitStack() as stack:
        ours, *others = (
            stack.enter_context(arena.started(kind, network, batch, threads))
            for kind in (PREDICTOR, EXECUTOR, PEER)
        )
        _require_same_outputs(network, ours, *others)
        mine, executor, peer = _milliseconds(size, ours, *others)
        memory = ours.ask("memory")[0], others[-1].ask("memory")[0]
        return Case(network, batch, threads, mine, executor, peer, ours.first_call * 1e3, *memory)


def quantized(arena: Arena, size: Size, network: Network) -> Quantized:
    with (
        arena.started(PREDICTOR, network, 1, 1, "-int8") as small,
        arena.started(PREDICTOR, network, 1, 1) as full,
    ):
        int8, float32 = _milliseconds(size, small, full)
        return Quantized(network, int8, float32, small.error_beside(full))


def summaries(size: Size, cases: Sequence[Case]) -> Iterator[Row]:
    networks = [each for each in cases if each.network != PERCEPTRON]
    worst = max(networks, key=lambda each: each.ours / each.executor)
    title = f"Worst of the larger networks ({worst.title})"
    yield Row(title, worst.ours, _EXECUTOR_TITLE, worst.executor, "ms", 1.05)
    small = _plainest(cases, PERCEPTRON)
    yield Row(small.title, small.ours * 1e3, _EXECUTOR_TITLE, small.executor * 1e3, "µs", 1.25)

    convolutional = [each for each in cases if each.network.convolutional]
    ours = statistics.geometric_mean(each.ours for each in convolutional)
    theirs = statistics.geometric_mean(each.peer for each in convolutional)
    yield Row("Convolutional networks, geometric mean", ours, _PEER_TITLE, theirs, "ms", 0.9)
    worst = max(convolutional, key=lambda each: each.ours / each.peer)
    yield Row(f"Worst of them ({worst.title})", worst.ours, _PEER_TITLE, worst.peer, "ms", 1.15)

    large = _plainest(cases, size.largest)
    title = f"Peak memory, {large.title}"
    yield Row(title, large.our_memory, _PEER_TITLE, large.peer_memory, "MiB", 1.5)


def lowest_latency(arena: Arena, size: Size) -> Row:
    with (
        arena.started(LOWEST_LATENCY, PERCEPTRON, 1, 1) as ours,
        arena.started(PEER, PERCEPTRON, 1, 1) as peer,
    ):
        _require_same_outputs(PERCEPTRON, ours, peer)
        mine, theirs = _milliseconds(size, ours, peer)
    title = "Lowest latency, perceptron, batch 1, 1 thread"
    return Row(title, mine * 1e3, _PEER_TITLE, theirs * 1e3, "µs", 1)


def two_callers(arena: Arena, size: Size) -> Row:
    with arena.started(PREDICTOR, size.served, 1, 1) as ours:
        turns = [
            [ours.ask(f"rate {callers} {size.seconds_per_case / 2}")[0] for callers in (2, 1)]
            for _ in range(size.least_turns + 1)
        ]
    two, one = map(max, zip(*turns, strict=True))
    title = f"Two callers with a thread each, {size.served.title}"
    return Row(title, two, "one caller", one, "calls/s", at_least=1.7)


def compile_time(work: Path, size: Size, baseline: str) -> Iterator[Row]:
    compiler, ours = ("g++", size.optimisation), fixtures.frontend_flags()
    part = work / "predictor.o"
    timed(*compiler, *ours, "-c", ROOT / "cpp-package/src/predictor.cpp", "-o", part)
    earlier = fixtures.checkout(baseline, work / "baseline") / "cpp-package/include"
    ways: tuple[list[str], ...] = ([f"-I{earlier}"], [], ["-DMXNET_CPP_PRECOMPILED", str(part)])
    program = [str(PROGRAMS / "six_lines.cpp"), f"-o{work / 'six_lines'}", *link_flags()]
    turns = [
        [timed(*compiler, *way, *ours, *program).seconds for way in ways]
        for _ in range(size.least_turns)
    ]
    before, plain, precompiled = map(min, zip(*turns, strict=True))
    title, peer = f"Building a six-line program at {size.optimisation}", f"commit {baseline}"
    yield Row(f"{title}, with the precompiled part", precompiled, peer, before, "s", 0.6)
    yield Row(f"{title}, from headers alone", plain, peer, before, "s")


def _plainest(cases: Sequence[Case], network: Network) -> Case:
    return next(c for c in cases if (c.network, c.batch, c.threads) == (network, 1, 1))


def _milliseconds(size: Size, *contestants: Contestant) -> list[float]:
    turn = min(_TURN_SECONDS, size.seconds_per_case)
    turns = [[each.seconds(turn) for each in contestants]]
    count = max(size.least_turns, round(size.seconds_per_case / max(turn, *turns[0])))
    turns += ([each.seconds(turn) for each in contestants] for _ in range(count - 1))
    return [min(seconds) * 1e3 for seconds in zip(*turns, strict=True)]


def _require_same_outputs(network: Network, ours: Contestant, *others: Contestant) -> None:
    errors = [ours.error_beside(other) for other in others]
    if not all(error < _ROUNDING for error in errors):
        raise MxforgeError(f"the outputs of {network.title} differ from the others' by {errors}.")
