"""DataLoader's worker processes. A multiprocessing pool waits for ever for one that has died."""

import multiprocessing
import pickle
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from multiprocessing.pool import AsyncResult, ThreadPool
from multiprocessing.process import BaseProcess
from typing import Any

from mxnet._mends import seeds

_SECONDS_BETWEEN_CHECKS = 0.1
_SECONDS_TO_STOP = 1


def context() -> Any:
    """The multiprocessing context that starts workers."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    if chosen is None and sys.platform == "linux":
        return multiprocessing.get_context("fork")
    return multiprocessing.get_context(chosen)


def note_workers(pool: Any) -> None:
    """Keep the pool's first workers, as it replaces a dead one without a word."""
    vars(pool).setdefault("_first_workers", list(pool._pool))


def supervise(pool: Any) -> Any:
    """What one pass over the data gives its batches to. Threads need no supervision."""
    return pool if isinstance(pool, ThreadPool) else _SupervisedPool(pool)


def unpickle_batch(pickled: bytes, pool: Any) -> Any:
    """Unpickling asks the worker for the batch's shared memory, and it may be dying just then."""
    try:
        return pickle.loads(pickled)
    except (OSError, EOFError):
        if isinstance(pool, _SupervisedPool):
            time.sleep(_SECONDS_TO_STOP)
            pool.stop_if_a_worker_died()
        raise


def require_alive(workers: Iterable[BaseProcess]) -> None:
    for worker in workers:
        if worker.exitcode is not None:
            raise RuntimeError(f"DataLoader's worker {worker.pid} {_fate(worker.exitcode)}")


class _SupervisedPool:
    """Each batch has a seed of its own, so it does not matter which worker takes it."""

    def __init__(self, pool: Any) -> None:
        note_workers(pool)
        self._pool = pool
        self._seeds = seeds.for_one_pass()

    def apply_async(self, function: Callable[..., Any], args: Iterable[Any] = ()) -> "_Batch":
        (seed,) = self._seeds.spawn(1)
        result = self._pool.apply_async(seeds.call_seeded, (seed, function, *args))
        return _Batch(result, self)

    def stop_if_a_worker_died(self) -> None:
        try:
            require_alive(self._pool._first_workers)
        except RuntimeError:
            _stop(self._pool)
            raise

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)


class _Batch:
    def __init__(self, result: "AsyncResult[Any]", pool: _SupervisedPool) -> None:
        self._result = result
        self._pool = pool

    def get(self, timeout: float | None = None) -> Any:
        start = time.monotonic()
        while True:
            self._result.wait(_SECONDS_BETWEEN_CHECKS)
            self._pool.stop_if_a_worker_died()
            if self._result.ready():
                return self._result.get()
            if timeout is not None and time.monotonic() - start > timeout:
                raise multiprocessing.TimeoutError(
                    f"DataLoader's workers made no batch in {timeout} seconds. If loading is that "
                    "slow, give it a longer timeout."
                )


def _stop(pool: Any) -> None:
    # terminate() never returns if the dead worker held the lock of one of the pool's queues.
    stopping = threading.Thread(target=pool.terminate, daemon=True)
    stopping.start()
    stopping.join(_SECONDS_TO_STOP)
    for worker in pool._pool:
        worker.terminate()


def _fate(exit_code: int) -> str:
    advice = "With num_workers=0, the fault shows in the program itself."
    if exit_code >= 0:
        return f"ended with status {exit_code}. {advice}"
    if -exit_code == getattr(signal, "SIGBUS", None) and sys.platform == "linux":
        mebibytes = shutil.disk_usage("/dev/shm").total / 2**20
        return (
            "was killed by SIGBUS, most likely because batches filled the shared memory. /dev/shm "
            f"holds {mebibytes:.0f} MiB. Enlarge it (Docker's --shm-size), lower prefetch or "
            "batch_size, or pass thread_pool=True."
        )
    if -exit_code == getattr(signal, "SIGKILL", None):
        return "was killed by SIGKILL, perhaps for lack of memory. Try fewer workers."
    return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)}). {advice}"
