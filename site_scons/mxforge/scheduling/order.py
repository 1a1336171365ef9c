"""The order in which jobs start, and the split between machines that cannot talk to each other."""

import heapq
from collections.abc import Iterable, Mapping

from mxforge.config.speed import Shard
from mxforge.scheduling.costs import Cost, estimate, onednn_estimate
from mxforge.scheduling.job import Job


def longest_first(costs: Mapping[Job, Cost], slots: int, budget: int) -> list[Job]:
    """Play the build through, always starting the longest job that fits in memory.

    Sorting alone would give each of SCons' threads a large file, and most of them would wait.
    """
    # Differences under a second are noise, and a steady order is easier to follow.
    waiting = sorted(costs, key=lambda job: (-int(costs[job].seconds), job.name))
    least = min((cost.memory for cost in costs.values()), default=0)
    running: list[tuple[float, int]] = []
    order, now = [], 0.0
    while waiting:
        free = budget - sum(memory for _, memory in running)
        has_room = len(running) < slots and free >= least
        fitting = (job for job in waiting if has_room and costs[job].memory <= free)
        if job := next(fitting, None) if running else waiting[0]:
            waiting.remove(job)
            order.append(job)
            heapq.heappush(running, (now + costs[job].seconds, costs[job].memory))
        else:
            now, _ = heapq.heappop(running)
    return order


def builds_onednn(shard: Shard | None) -> bool:
    return not shard or shard.number == 1


def share(jobs: Iterable[Job], shard: Shard, with_onednn: bool = False) -> list[Job]:
    """Deal the longest job left to the lightest shard, and return what `shard` gets.

    Measured times stay out of it: shards with different histories would disagree.
    """
    loads = [onednn_estimate().seconds * with_onednn] + [0.0] * (shard.count - 1)
    own = []
    for job in sorted(jobs, key=lambda job: (-estimate(job).seconds, job.name)):
        lightest = loads.index(min(loads))
        loads[lightest] += estimate(job).seconds
        if lightest == shard.number - 1:
            own.append(job)
    return own
