"""How much memory and how many processors a build may use, containers included."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

from mxforge.support.console import shown
from mxforge.support.errors import MxforgeError

MIB, GIB = 2**20, 2**30
_SHARE_OF_AVAILABLE = 0.9


def budget(asked: int | None, where: str, root: Path = Path("/")) -> int:
    """Return the bytes that the build, SCons included, may keep resident."""
    machine = psutil.virtual_memory()
    limits = [(machine.total, machine.total - machine.available), *_cgroup_memory(root)]
    if asked is None:
        available = min(limit - used for limit, used in limits)
        return int(available * _SHARE_OF_AVAILABLE) + psutil.Process().memory_info().rss
    if asked > (most := min(limit for limit, _ in limits)):
        raise MxforgeError(
            f"the memory budget of {shown(asked)} ({where}) is more than the {shown(most)} that "
            "this machine or container has. Lower it, or leave it out."
        )
    return asked


def processors(root: Path = Path("/")) -> int:
    counts = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1]
    for folder in _cgroup_folders("cpu", root):
        words = _words(folder / "cpu.max") or [
            *_words(folder / "cpu.cfs_quota_us"),
            *_words(folder / "cpu.cfs_period_us"),
        ]
        if len(words) == 2 and words[0].isdigit():
            counts.append(math.ceil(int(words[0]) / int(words[1])))
    return min(counts)


def _cgroup_memory(root: Path) -> Iterator[tuple[int, int]]:
    """Yield each limit on this process, with the part in use that cannot be reclaimed."""
    for folder in _cgroup_folders("memory", root):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            words = _words(folder / name)
            if words and words[0].isdigit():
                rows = _words(folder / "memory.stat")
                usage = dict(zip(rows[::2], rows[1::2], strict=False))
                yield int(words[0]), int(usage.get("anon") or usage.get("total_rss") or 0)


def _cgroup_folders(controller: str, root: Path) -> Iterator[Path]:
    """Yield this process's group and all above it, in both versions of cgroups."""
    for line in _words(root / "proc/self/cgroup", "\n"):
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            # A container sees its own group at the top, whatever the path says.
            path = PurePosixPath(group.lstrip("/"))
            yield from (mount / folder for folder in (path, *path.parents))


def _words(path: Path, separator: str | None = None) -> list[str]:
    try:
        return [word for word in path.read_text().split(separator) if word]
    except OSError:
        return []
