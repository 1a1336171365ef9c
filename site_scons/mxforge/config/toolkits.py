"""The table of CUDA toolkits, recipe/toolkits.yaml, and their GPU architectures."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import msgspec

from mxforge.config.tables import Row, named_rows
from mxforge.support.errors import MxforgeError

_WORD = re.compile(r"(?:sm_?)?([0-9]{1,2})\.?([0-9])(\+ptx)?", re.IGNORECASE)


@dataclass(frozen=True)
class Architecture:
    """A compute capability, such as 86."""

    number: int
    ptx: bool = False
    """Whether to keep PTX too, which drivers compile for later GPUs."""

    def __str__(self) -> str:
        version = str(self.number / 10)
        return f"{version}+PTX" if self.ptx else version


class Toolkit(Row, frozen=True):
    """One major version of CUDA."""

    versions: tuple[str, ...]
    """Oldest first."""
    default_version: str
    compiler: Literal["conda", "debian", "nvidia"]
    """Who packages its nvcc."""
    host_compiler: str
    """Advice for when nvcc refuses the C++ compiler."""
    packages: tuple[str, ...]
    """What the library needs from conda. VERSION stands for cuda_version."""
    headers: tuple[str, ...]
    macros: dict[str, int]
    """Those of MXNet's that depend on what the toolkit includes."""
    libraries: tuple[str, ...]
    nvrtc: str
    architectures: tuple[int, ...]
    default_architectures: tuple[int, ...]
    added_in: dict[int, str] = {}
    """The architectures that not all versions have."""
    development_packages: tuple[str, ...] = ()
    forced_headers: tuple[str, ...] = ()
    """Files of toolchain/include that adapt MXNet's sources to it."""
    stable_names_in: tuple[str, ...] = ()
    """The versions on which nvcc's undocumented way to keep paths out of its names is tested."""
    unfit_hosts: dict[str, str] = {}
    """The versions of the C++ compiler that nvcc accepts but that are known to fail, and how."""
    platforms: dict[str, dict[str, Any]] = {}
    """For a platform, the keys that have other values there."""
    experimental: bool = False
    name: str = ""

    def on(self, platform: str) -> "Toolkit":
        changes = self.platforms.get(platform)
        return msgspec.convert(msgspec.structs.asdict(self) | changes, Toolkit) if changes else self

    def offered(self, version: str) -> list[int]:
        later = self.versions[self.versions.index(version) + 1 :]
        return [number for number in self.architectures if self.added_in.get(number) not in later]

    def default_cuda_arch(self, version: str) -> str:
        numbers = [n for n in self.default_architectures if n in self.offered(version)]
        return " ".join(str(Architecture(number, number == numbers[-1])) for number in numbers)

    def parse(self, text: str, version: str, where: str) -> tuple[Architecture, ...]:
        """Read a list such as "7.0 sm_80 86+PTX", in ascending order and without repeats."""
        offered = self.offered(version)
        ptx: dict[int, bool] = {}
        faults = []
        for word in re.findall(r"[^\s,;]+", text):
            match = _WORD.fullmatch(word)
            number = int(match[1] + match[2]) if match else 0
            if match and number in offered:
                ptx[number] = ptx.get(number, False) or bool(match[3])
            elif number in self.added_in:
                faults.append(f"'{word}' needs CUDA {self.added_in[number]}")
            else:
                faults.append(f"'{word}' is not an architecture of CUDA {version.split('.')[0]}")
        if faults or not ptx:
            raise MxforgeError(
                f"in cuda_arch ({where}), {', and '.join(faults) or 'no architecture is named'}. "
                f"CUDA {version} has: {' '.join(str(Architecture(n)) for n in offered)}. "
                "Write each as 80, 8.0 or sm_80, with +PTX after it to serve later GPUs too."
            )
        return tuple(Architecture(number, ptx[number]) for number in sorted(ptx))


@cache
def toolkits() -> Mapping[str, Toolkit]:
    return dict(named_rows("toolkits.yaml", Toolkit))


def usual_name_of_device(word: str) -> str:
    """Turn "cuda" or "gpu" into the name of the toolkit that is not experimental, for a hint."""
    if word.lower() not in ("cuda", "gpu"):
        return word
    return next(name for name, toolkit in toolkits().items() if not toolkit.experimental)
