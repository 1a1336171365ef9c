"""Random numbers in DataLoader's worker processes, which a fork starts with equal generators."""

import random
from collections.abc import Callable
from typing import Any, TypeVar

import mxnet as mx
import numpy as np

_Result = TypeVar("_Result")

_program_seed: np.random.SeedSequence | None = None


def remember(seed: int) -> None:
    """Called by mx.random.seed, since the state of MXNet's generator cannot be read."""
    global _program_seed
    _program_seed = np.random.SeedSequence(int(seed) % 2**32)


def for_one_pass() -> np.random.SeedSequence:
    """A new source of seeds, which follows from MXNet's seed or, if none was set, from NumPy's."""
    if _program_seed is None:
        return np.random.SeedSequence(list(np.random.bytes(16)))
    return _program_seed.spawn(1)[0]


def call_seeded(
    seed: np.random.SeedSequence, function: Callable[..., _Result], *arguments: Any
) -> _Result:
    """Seed the generators of Python, NumPy and MXNet, then call the function."""
    for_python, for_numpy, for_mxnet = seed.generate_state(3).tolist()
    random.seed(for_python)
    np.random.seed(for_numpy)
    # A forked process must not touch a GPU's generator.
    mx.random.seed(for_mxnet, mx.cpu())
    return function(*arguments)
