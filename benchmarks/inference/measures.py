"""The measurements. Contestants take turns, and each counts with its best turn."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module

from benchmarks.inference.contestants import (
    EXECUTOR,
    LOWEST_LATENCY,
    PEER,
    PEER_AT_ANY_BATCH,
    PREDICTOR,
    Arena,
    Contestant,
    precisions,
)
from benchmarks.inference.workloads import PERCEPTRON, Network, Size
from mxforge.support.errors import MxforgeError

_TURN_SECONDS = 0.1
_ROUNDING = 1e-3
_PRODUCT_MILLISECONDS = 50
_PEER_TITLE = "ONNX Runtime"


@dataclass(frozen=True)
class Setting:
    batch: int
    threads: int

    def __str__(self) -> str:
        threads = "1 thread" if self.threads == 1 else f"{self.threads} threads"
        return f"batch {self.batch}, {threads}"


@dataclass(frozen=True)
class Case:
    """One network in float32. Times are in milliseconds."""

    network: Network
    setting: Setting
    ours: float
    executor: float
    peer: float


@dataclass(frozen=True)
class Reduced:
    """A trained network in a smaller type, beside itself in float32."""

    network: Network
    precision: str
    time_beside_peer: Mapping[Setting, float]
    same_class: int
    crops: int
    error: float


@dataclass(frozen=True)
class Comparison:
    measure: str
    ours: float
    peer: str
    theirs: float
    unit: str


def case(arena: Arena, size: Size, network: Network, setting: Setting) -> Case:
    with ExitStack() as stack:
        ours, *others = (
            stack.enter_context(arena.started(kind, network, setting.batch, setting.threads))
            for kind in (PREDICTOR, EXECUTOR, PEER)
        )
        _require_same_outputs(network, ours, *others)
        return Case(network, setting, *_milliseconds(size, ours, *others))


def float32_summary(cases: Sequence[Case]) -> Iterator[Comparison]:
    convolutional = [each for each in cases if each.network.convolutional]
    ours = statistics.geometric_mean(each.ours for each in convolutional)
    theirs = statistics.geometric_mean(each.peer for each in convolutional)
    title = "Convolutional networks in float32, geometric mean"
    yield Comparison(title, ours, _PEER_TITLE, theirs, "ms")
    worst = max(convolutional, key=lambda each: each.ours / each.peer)
    title = f"The worst of them: {worst.network.title}, {worst.setting}"
    yield Comparison(title, worst.ours, _PEER_TITLE, worst.peer, "ms")


def reduced(arena: Arena, size: Size, network: Network) -> Iterator[Reduced]:
    ratios: dict[str, dict[Setting, float]] = {precision: {} for precision in precisions()}
    for setting in (Setting(1, 1), Setting(max(size.batches), max(size.threads))):
        with ExitStack() as stack:
            arguments = (network, setting.batch, setting.threads)
            peer = stack.enter_context(arena.started(PEER, *arguments))
            ours = [
                stack.enter_context(arena.started(PREDICTOR, *arguments, f"-{precision}"))
                for precision in ratios
            ]
            peer_time, *our_times = _milliseconds(size, peer, *ours)
        for precision, time in zip(ratios, our_times, strict=True):
            ratios[precision][setting] = time / peer_time

    exact = _scores_of_crops(arena, size, network, "")
    for precision in ratios:
        pairs = list(
            zip(_scores_of_crops(arena, size, network, f"-{precision}"), exact, strict=True)
        )
        same = sum(_top_class(scores) == _top_class(right) for scores, right in pairs)
        error = statistics.mean(
            math.dist(scores, right) / math.hypot(*right) for scores, right in pairs
        )
        yield Reduced(network, precision, ratios[precision], same, len(pairs), error)


def peak_memory(arena: Arena, size: Size) -> Comparison:
    batch, threads = max(size.batches), max(size.threads)
    peaks = []
    for kind in (PREDICTOR, PEER_AT_ANY_BATCH):
        with arena.started(kind, size.largest, 1, threads) as contestant:
            peaks += contestant.ask(f"memory {batch}")
    title = f"Peak memory of {size.largest.title}, over batch sizes 1 to {batch}"
    return Comparison(title, peaks[0], _PEER_TITLE, peaks[1], "MiB")


def lowest_latency(arena: Arena, size: Size) -> Comparison:
    with (
        arena.started(LOWEST_LATENCY, PERCEPTRON, 1, 1) as ours,
        arena.started(PEER, PERCEPTRON, 1, 1) as peer,
    ):
        _require_same_outputs(PERCEPTRON, ours, peer)
        mine, theirs = _milliseconds(size, ours, peer)
    title = f"Perceptron with the lowest latency, {Setting(1, 1)}"
    return Comparison(title, mine * 1e3, _PEER_TITLE, theirs * 1e3, "µs")


def loading(arena: Arena, size: Size) -> Comparison:
    deep, usual = _scaled(arena, size, "load", (10 * size.layers, size.layers), {})
    title = f"Loading a network of {10 * size.layers:,} layers"
    return Comparison(title, deep, f"one of {size.layers}", usual, "ms")


def simulated_gpus(arena: Arena, size: Size) -> Comparison:
    variables = import_module("support.gpus").simulated_gpus(
        size.gpus, product_milliseconds=_PRODUCT_MILLISECONDS, preload=True
    )
    several, one = _scaled(arena, size, "gpus", (size.gpus, 1), variables)
    title = f"{size.gpus} predictors on {size.gpus} simulated GPUs"
    return Comparison(title, several, "one on one", one, "ms")


def _scaled(
    arena: Arena, size: Size, task: str, amounts: Sequence[int], variables: Mapping[str, str]
) -> list[float]:
    turns = [
        [arena.seconds_of(task, amount, variables) for amount in amounts]
        for _ in range(size.least_turns)
    ]
    return [min(seconds) * 1e3 for seconds in zip(*turns, strict=True)]


def _scores_of_crops(arena: Arena, size: Size, network: Network, suffix: str) -> list[list[float]]:
    with arena.started(PREDICTOR, network, 1, max(size.threads), suffix) as contestant:
        classes = len(contestant.output)
        scores = contestant.ask(f"outputs {arena.crops}")
    return [scores[first : first + classes] for first in range(0, len(scores), classes)]


def _top_class(scores: list[float]) -> int:
    return scores.index(max(scores))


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
