"""The settings that decide how fast libmxnet compiles. None of them changes its bytes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mxforge.config.build_config import BuildConfig
from mxforge.support.errors import MxforgeError

MAX_SHARDS = 256
_MIN_MEMORY = 2**28
_SWITCH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_SIZE = re.compile(r"(\d{1,9}(?:\.\d+)?) *([mgt])(i?b)?")
_HOST = re.compile(
    r"(?P<address>[\w.-]*@[\w.@-]+(?::[^/,]+)?|(?:\[[\da-fA-F:]+\]|\w[\w.-]*)(?::\d{1,5})?)"
    r"(?:/(?P<slots>[1-9]\d{0,2}))?(?P<options>(?:,lzo|,auth)*)"
)
_DISTCC_DEFAULT_SLOTS = 4
_T = TypeVar("_T")


@dataclass(frozen=True)
class Shard:
    number: int
    """From 1 to `count`."""
    count: int

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"


@dataclass(frozen=True)
class Host:
    """A machine that runs distccd."""

    address: str
    slots: int
    options: str = ""


@dataclass(frozen=True)
class Speed:
    memory: int | None
    """The budget in bytes, if the user chose one."""
    pch: bool
    nvcc_threads: int
    ccache: bool
    ccache_dir: Path | None
    ccache_remote: str
    distcc_hosts: tuple[Host, ...]
    shard: Shard | None


def parse_speed(
    config: BuildConfig,
    texts: Mapping[str, str],
    where: Mapping[str, str],
    ccache_dir: Path | None,
    in_recipe: bool,
) -> Speed:
    def read(name: str, parse: Callable[[str], _T], default: _T) -> _T:
        try:
            return parse(texts[name].strip()) if name in texts else default
        except ValueError as fix:
            raise MxforgeError(f"'{texts[name]}' ({where[name]}) is not usable. {fix}") from None

    shard = read("shard", parse_shard, None)
    if shard and config.origin != "source":
        raise MxforgeError(
            f"shard {shard} ({where['shard']}) has nothing to compile with origin={config.origin} "
            f"({config.where('origin')}). Name a variant such as cuda11."
        )
    remote = texts.get("ccache_remote", "").strip()
    # conda-build starts each run in a new folder, so only the cache can carry work over.
    implied = ccache_dir or remote or shard or (in_recipe and not config.platform.is_windows)
    ccache = read("ccache", _parse_switch, bool(implied))
    # DISTCC_HOSTS may be meant for other projects, so only a build that compiles reads it.
    hosts: tuple[Host, ...] = ()
    if config.origin == "source":
        hosts = read("distcc_hosts", _parse_hosts, hosts)
    if (ccache or hosts) and config.platform.is_windows and config.origin == "source":
        raise MxforgeError(
            "ccache, shards and distcc work with GCC and nvcc on Linux, but not with MSVC. "
            "Set MXFORGE_CCACHE=false and unset DISTCC_HOSTS."
        )
    if shard and not ccache:
        raise MxforgeError(
            f"shard {shard} ({where['shard']}) compiles into the cache, which {where['ccache']} "
            "turns off. Leave out one of the two."
        )
    return Speed(
        memory=read("memory", _parse_size, None),
        pch=read("pch", _parse_switch, True),
        nvcc_threads=read("nvcc_threads", _parse_threads, 1),
        ccache=ccache,
        ccache_dir=ccache_dir,
        ccache_remote=remote,
        distcc_hosts=hosts,
        shard=shard,
    )


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise ValueError(f"Write I/N, such as 2/6, with 1 <= I <= N <= {MAX_SHARDS}.")
    return Shard(int(match[1]), int(match[2]))


def _parse_switch(text: str) -> bool:
    if text.lower() not in _SWITCH:
        raise ValueError("Write true or false.")
    return _SWITCH[text.lower()]


def _parse_size(text: str) -> int:
    match = _SIZE.fullmatch(text.lower())
    if match:
        base = 1000 if match[3] == "b" else 1024
        size = int(float(match[1]) * base ** ("mgt".index(match[2]) + 2))
        if size >= _MIN_MEMORY:
            return size
    raise ValueError("Write a size of 256M or more with its unit, such as 4G or 1500M.")


def _parse_threads(text: str) -> int:
    # To nvcc, 0 means one for every core, in each of the parallel jobs.
    if not re.fullmatch(r"[1-9]\d?", text):
        raise ValueError("Write a number from 1 to 99.")
    return int(text)


def _parse_hosts(text: str) -> tuple[Host, ...]:
    hosts = []
    for word in re.sub(r"#.*", "", text).split():
        # This machine always takes part, and the scheduler places the jobs.
        if re.fullmatch(r"localhost(/\d+)?|--(randomize|localslots\S*)", word):
            continue
        if not (match := _HOST.fullmatch(word)):
            raise ValueError(f"Write '{word}' as HOST[:PORT][/SLOTS][,lzo] or @SSH_HOST[/SLOTS].")
        slots = int(match["slots"] or _DISTCC_DEFAULT_SLOTS)
        hosts.append(Host(match["address"], slots, match["options"]))
    return tuple(dict.fromkeys(hosts))
