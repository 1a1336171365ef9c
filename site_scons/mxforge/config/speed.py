"""The settings that decide how fast libmxnet compiles. None of them changes its bytes."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from humanfriendly import InvalidSize, parse_size

from mxforge.config.build_config import BuildConfig
from mxforge.config.options import SWITCH_SPELLINGS
from mxforge.config.platforms import host_platform
from mxforge.support.console import warn
from mxforge.support.errors import MxforgeError

MAX_SHARDS = 256
_MIN_MEMORY = 2**28
_HOST = re.compile(
    r"(?P<address>[\w.-]*@[\w.@-]+(?::[^/,]+)?|(?:\[[\da-fA-F:]+\]|\w[\w.-]*)(?::\d{1,5})?)"
    r"(?:/(?P<slots>[1-9]\d{0,2}))?(?P<options>(?:,lzo|,auth)*)"
)
_DISTCC_DEFAULT_SLOTS = 4
_T = TypeVar("_T")


@dataclass(frozen=True)
class Shard:
    """One machine's share of the compilations."""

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
    """The settings for memory, caches and workers."""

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
        return parse_setting(texts[name], where[name], parse) if name in texts else default

    shard = read("shard", parse_shard, None)
    if shard and config.origin != "source":
        raise MxforgeError(
            f"shard {shard} ({where['shard']}) has nothing to compile with origin={config.origin} "
            f"({config.where('origin')}). Name a variant such as cuda11."
        )
    remote = texts.get("ccache_remote", "").strip()
    # conda-build starts each run in a new folder, so only the cache can carry work over.
    is_gnu = config.platform.toolchains[host_platform().name] == "gnu"
    implied = ccache_dir or remote or shard or (in_recipe and is_gnu)
    ccache, pch = read("ccache", parse_switch, bool(implied)), read("pch", parse_switch, False)
    # DISTCC_HOSTS may be meant for other projects, so only a build that compiles reads it.
    hosts: tuple[Host, ...] = ()
    if config.origin == "source":
        hosts = read("distcc_hosts", _parse_hosts, hosts)
    if (ccache or hosts) and not is_gnu and config.origin == "source":
        raise MxforgeError(
            "ccache, shards and distcc work with GCC and nvcc on Linux, but not with MSVC. "
            "Set MXFORGE_CCACHE=false and unset DISTCC_HOSTS."
        )
    if pch and not is_gnu and config.origin == "source":
        warn(f"{where['pch']} asks for a precompiled header, which only GCC builds have")
    if shard and not ccache:
        raise MxforgeError(
            f"shard {shard} ({where['shard']}) compiles into the cache, which {where['ccache']} "
            "turns off. Leave out one of the two."
        )
    return Speed(
        memory=read("memory", _parse_size, None),
        pch=pch and is_gnu,
        nvcc_threads=read("nvcc_threads", _parse_threads, 1),
        ccache=ccache,
        ccache_dir=ccache_dir,
        ccache_remote=remote,
        distcc_hosts=hosts,
        shard=shard,
    )


def parse_setting(text: str, where: str, parse: Callable[[str], _T]) -> _T:
    """Call `parse`, which says how to write the value in a ValueError."""
    try:
        return parse(text.strip())
    except ValueError as fix:
        raise MxforgeError(f"'{text}' ({where}) is not usable. {fix}") from None


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise ValueError(f"Write I/N, such as 2/6, with 1 <= I <= N <= {MAX_SHARDS}.")
    return Shard(int(match[1]), int(match[2]))


def parse_switch(text: str) -> bool:
    if text.lower() not in SWITCH_SPELLINGS:
        raise ValueError("Write true or false.")
    return SWITCH_SPELLINGS[text.lower()] == "true"


def _parse_size(text: str) -> int:
    with suppress(InvalidSize):
        if (size := int(parse_size(text, binary=not text.lower().endswith("b")))) >= _MIN_MEMORY:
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
