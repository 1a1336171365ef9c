"""The scheduler's rules and the costs that feed it, on jobs that run nothing."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mxforge.config.speed import Shard
from mxforge.origin.source.jobs import Job
from mxforge.speed.costs import Cost, History, estimate
from mxforge.speed.memory import GIB
from mxforge.speed.progress import Progress
from mxforge.speed.scheduler import Scheduler, Task
from mxforge.speed.shards import share
from mxforge.support.paths import project_root


def job(name, *command):
    kind = "cuda" if name.endswith(".cu") else "c++"
    return Job(kind, name, command, Path(), (), Path(name))


def real_jobs():
    listing = (project_root() / "tests/source/source-paths-1.9.1.txt").read_text().splitlines()
    return [job(line) for line in listing if line.startswith("src/")]


def run_all(scheduler, tasks, threads):
    scheduler.expect(tasks)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(scheduler.complete, tasks, timeout=30))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 12), st.integers(1, 3)), max_size=20), st.integers(3, 6))
def test_each_job_runs_once_within_memory_and_slots(needs, slots):
    tasks = [Task(job("x.cc"), Cost(1, size, threads)) for size, threads in needs]
    ran, running, lock = [], [], threading.Lock()

    def perform(grant):
        with lock:
            ran.append(grant.task)
            running.append(grant.task.cost)
            assert len(running) == 1 or sum(cost.memory for cost in running) <= 10
            assert sum(cost.threads for cost in running) <= slots
        time.sleep(0.001)
        with lock:
            running.remove(grant.task.cost)

    run_all(Scheduler(perform, slots, budget=10), tasks, slots)
    assert sorted(map(id, ran)) == sorted(map(id, tasks))


def test_small_jobs_fill_the_wait_of_a_large_one_but_never_prolong_it():
    sizes = {"first": 6, "second": 9, "medium": 4, "small": 1}
    tasks = [Task(job(name), Cost(1, size)) for name, size in sizes.items()]
    started, small_ran = [], threading.Event()

    def perform(grant):
        started.append(grant.task.job.name)
        if started[-1] == "small":
            small_ran.set()
        assert small_ran.wait(10)

    run_all(Scheduler(perform, slots=2, budget=10), tasks, threads=2)
    assert started == ["first", "small", "second", "medium"]


def test_nvcc_pays_for_each_architecture_and_thread(tmp_path):
    flags = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in (70, 80)]
    one, two, history = job("src/x.cu", flags[0]), job("src/x.cu", *flags), History(tmp_path / "h")
    assert estimate(two).seconds == 2 * estimate(one).seconds
    assert history.predict(two, threads=2).memory == 2 * history.predict(two, threads=1).memory


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "files": {"a": 3}}', '{"format": 9}'])
def test_measurements_replace_estimates_unless_their_file_is_damaged(tmp_path, damage):
    heavy, path = job("src/operator/tensor/indexing_op.cc"), tmp_path / "costs.json"
    history = History(path)
    history.record(heavy, Cost(7, GIB))
    history.save()
    assert History(path).predict(heavy, 1) == Cost(7, int(1.15 * GIB))
    path.write_text(damage)
    assert History(path).predict(heavy, 1).memory == 11 * GIB


@pytest.mark.parametrize("count", [1, 2, 7, 16])
def test_shards_are_a_balanced_partition_in_any_order(count):
    jobs = real_jobs()
    shares = [share(jobs, Shard(number + 1, count)) for number in range(count)]
    assert sorted(each.name for own in shares for each in own) == sorted(j.name for j in jobs)
    assert share(jobs[::-1], Shard(1, count)) == shares[0]
    loads = [sum(estimate(each).seconds for each in own) for own in shares]
    assert max(loads) < 1.02 * min(loads)


def test_the_time_left_follows_the_pace_so_far(monkeypatch):
    tasks = [Task(job("x.cc"), Cost(100, 1)) for _ in range(6)]
    progress = Progress(tasks)
    monkeypatch.setattr(time, "monotonic", lambda: 1)
    for task in tasks[:2]:
        progress.start(task)
    assert progress.seconds_left(9) is None
    monkeypatch.setattr(time, "monotonic", lambda: 11)
    for task in tasks[:2]:
        progress.finish(task, compiled=True, again=False)
    assert progress.seconds_left(11) == pytest.approx(20)
