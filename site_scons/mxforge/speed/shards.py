"""Splitting the compilations between machines that cannot talk to each other."""

from collections.abc import Iterable

from mxforge.config.speed import Shard
from mxforge.origin.source.jobs import Job
from mxforge.speed.costs import estimate, onednn_estimate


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
