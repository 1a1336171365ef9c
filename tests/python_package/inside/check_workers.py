"""DataLoader's worker processes."""

import mmap
import multiprocessing
import os
import random
import signal
import tempfile
import time

import mxnet as mx
import numpy as np
import pytest
from mxnet.gluon.data import DataLoader, SimpleDataset
from mxnet.gluon.data.dataloader import DataLoaderV1

# A loader that misses a death ends with another error, after this many seconds.
TIMEOUT = 60


def draw(_):
    time.sleep(0.02)  # So that every worker gets samples.
    brightened = mx.gluon.data.vision.transforms.RandomBrightness(0.9)(mx.nd.ones((1, 1, 3)))
    from_mxnet = brightened.asnumpy()[0, 0, 0], mx.nd.random.uniform().asscalar()
    return np.array([*from_mxnet, np.random.rand(), random.random()])


def two_epochs(workers, kind=DataLoader):
    loader = kind(SimpleDataset(range(4)).transform(draw), 1, num_workers=workers)
    return np.concatenate([batch.asnumpy() for _ in range(2) for batch in loader])


def assert_all_differ(rows):
    assert [len(set(column)) for column in rows.T] == [len(rows)] * 4


def check_every_sample_draws_other_numbers_which_follow_from_the_seed():
    mx.random.seed(1)
    first = two_epochs(2)
    mx.random.seed(2)
    assert_all_differ(np.concatenate([first, two_epochs(2)]))
    mx.random.seed(1)
    assert (two_epochs(3) == first).all()


def check_the_older_loader_draws_other_numbers_too():
    mx.random.seed(1)
    assert_all_differ(two_epochs(2, DataLoaderV1))


def check_numpys_seed_serves_if_mxnet_has_none(monkeypatch):
    monkeypatch.setattr("mxnet._mends.seeds._program_seed", None)
    runs = []
    for _ in range(2):
        np.random.seed(3)
        runs.append(two_epochs(2))
    assert_all_differ(runs[0])
    assert (runs[0] == runs[1]).all()


def touch_memory_that_is_not_there():
    """What a write into a full /dev/shm does."""
    signal.signal(signal.SIGBUS, signal.SIG_DFL)
    with tempfile.TemporaryFile() as file:
        file.truncate(4096)
        memory = mmap.mmap(file.fileno(), 4096)
        file.truncate(0)
        memory[0] = 1


DEATHS = {
    "shared memory": touch_memory_that_is_not_there,
    "lack of memory": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "status 3": lambda: os._exit(3),
}


@pytest.mark.parametrize("words", DEATHS)
def check_a_dead_worker_is_reported(words):
    samples = SimpleDataset(range(6)).transform(lambda n: DEATHS[words]() if n == 3 else n)
    with pytest.raises(RuntimeError, match=words):
        list(DataLoader(samples, 1, num_workers=2, timeout=TIMEOUT))


def check_a_worker_that_dies_while_it_waits_for_work_is_reported():
    others = set(multiprocessing.active_children())
    loader = DataLoader(list(range(4)), 1, num_workers=1, timeout=TIMEOUT)
    assert len(list(loader)) == 4
    (worker,) = set(multiprocessing.active_children()) - others
    worker.kill()
    with pytest.raises(RuntimeError, match=f"{worker.pid} was killed"):
        list(loader)


def check_errors_and_timeouts_say_what_happened():
    with pytest.raises(ZeroDivisionError):
        list(DataLoader(SimpleDataset([0]).transform(lambda n: 1 / n), 1, num_workers=1))
    slow = DataLoader(SimpleDataset([60]).transform(time.sleep), 1, num_workers=1, timeout=0.1)
    with pytest.raises(multiprocessing.TimeoutError, match="longer timeout"):
        list(slow)
