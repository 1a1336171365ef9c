"""Admission, order and the costs that feed them, on jobs that run nothing."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mxforge.config.speed import Shard
from mxforge.scheduling.admission import Admission, Ticket
from mxforge.scheduling.costs import Cost, History, estimate
from mxforge.scheduling.job import Job
from mxforge.scheduling.order import longest_first, share
from mxforge.scheduling.progress import Progress
from mxforge.support.capacity import GIB
from mxforge.support.paths import project_root


def job(name, *command):
    kind = "cuda" if name.endswith(".cu") else "c++"
    return Job(kind, name, command, Path(), (), Path(name), None)


def real_jobs():
    listing = (project_root() / "tests/source/source-paths-1.9.1.txt").read_text().splitlines()
    return [job(line) for line in listing if line.startswith("src/")]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 12), st.integers(1, 3)), max_size=20), st.integers(3, 6))
def test_each_job_runs_once_within_memory_and_slots(needs, slots):
    tickets = [Ticket(place, Cost(1, *need)) for place, need in enumerate(needs)]
    admission, ran, running, lock = Admission(slots, budget=10), [], [], threading.Lock()

    def perform(ticket):
        with admission.admit(ticket):
            with lock:
                ran.append(ticket)
                running.append(ticket.cost)
                assert len(running) == 1 or sum(cost.memory for cost in running) <= 10
                assert sum(cost.threads for cost in running) <= slots
            time.sleep(0.001)
            with lock:
                running.remove(ticket.cost)

    with ThreadPoolExecutor(slots) as pool:
        list(pool.map(perform, tickets, timeout=30))
    assert sorted(map(id, ran)) == sorted(map(id, tickets))


def test_small_jobs_fill_the_wait_of_a_large_one_but_never_prolong_it():
    sizes = {"first": 6, "second": 9, "medium": 4, "small": 1}
    admission, started, small_ran = Admission(slots=2, budget=10), [], threading.Event()

    def perform(place, name):
        with admission.admit(Ticket(place, Cost(1, sizes[name]))):
            started.append(name)
            if name == "small":
                small_ran.set()
            assert small_ran.wait(10)

    with ThreadPoolExecutor(4) as pool:
        for place, name in enumerate(sizes):
            pool.submit(perform, place, name)
            while len(started) + len(admission._waiting) <= place:
                time.sleep(0.001)
    assert started == ["first", "small", "second", "medium"]


def test_the_order_puts_small_jobs_between_large_ones_that_would_wait():
    costs = {job(f"large{n}"): Cost(100 - n, 8) for n in range(2)}
    costs |= {job(f"small{n}"): Cost(60, 1) for n in range(3)}
    tight, roomy = ([each.name for each in longest_first(costs, 2, most)] for most in (10, 100))
    assert tight == ["large0", "small0", "small1", "large1", "small2"]
    assert roomy == ["large0", "large1", "small0", "small1", "small2"]


def test_cuda_files_rank_as_in_apaches_library():
    names = ["numpy/linalg/np_norm_forward", "tensor/ordering_op", "nn/softmax", "nn/lrn"]
    seconds = [estimate(job(f"src/operator/{name}.cu")).seconds for name in names]
    assert seconds == sorted(set(seconds), reverse=True)


def test_nvcc_pays_for_each_architecture_and_thread(tmp_path):
    flags = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in (70, 80)]
    one, two, history = job("src/x.cu", flags[0]), job("src/x.cu", *flags), History(tmp_path / "h")
    assert estimate(two).seconds == 2 * estimate(one).seconds
    assert history.predict(two, threads=2).memory == 2 * history.predict(two, threads=1).memory


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "files": {"a": 3}}', '{"format": 9}'])
def test_measurements_replace_estimates_unless_their_file_is_damaged(tmp_path, damage):
    heavy, path = job("src/operator/tensor/indexing_op.cc"), tmp_path / "costs.json"
    history = History(path)
    history.measured[heavy.name] = Cost(7, GIB)
    history.save()
    assert History(path).predict(heavy, 1) == Cost(7, int(1.15 * GIB))
    path.write_text(damage)
    assert History(path).predict(heavy, 1).memory == 11 * GIB


def test_costs_of_format_1_open(tmp_path):
    saved = '{"format": 1, "files": {"a.cu": {"seconds": 2.5, "memory": 100, "threads": 2}}}'
    (tmp_path / "costs.json").write_text(saved)
    assert History(tmp_path / "costs.json").measured == {"a.cu": Cost(2.5, 100, 2)}


@pytest.mark.parametrize("count", [1, 2, 7, 16])
def test_shards_are_a_balanced_partition_in_any_order(count):
    jobs = real_jobs()
    shares = [share(jobs, Shard(number + 1, count)) for number in range(count)]
    assert sorted(each.name for own in shares for each in own) == sorted(j.name for j in jobs)
    assert share(jobs[::-1], Shard(1, count)) == shares[0]
    loads = [sum(estimate(each).seconds for each in own) for own in shares]
    assert max(loads) < 1.02 * min(loads)


def test_the_time_left_follows_the_pace_so_far(monkeypatch):
    tasks, progress = [job("x.cc") for _ in range(6)], Progress()
    progress.expect(dict.fromkeys(tasks, 100))
    monkeypatch.setattr(time, "monotonic", lambda: 1)
    for task in tasks[:2]:
        progress.start(task, 100)
    assert progress.seconds_left(9) is None
    monkeypatch.setattr(time, "monotonic", lambda: 11)
    for task in tasks[:2]:
        progress.finish(task, compiled=True, again=False)
    assert progress.seconds_left(11) == pytest.approx(20)
