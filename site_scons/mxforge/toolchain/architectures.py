"""GPU architectures: what users write, and what each toolkit can compile for."""

import re
from dataclasses import dataclass

from mxforge.support.errors import MxforgeError

Version = tuple[int, int]

FIRST_TOOLKIT: dict[int, Version] = {
    **dict.fromkeys((35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80), (11, 0)),
    86: (11, 1),
    87: (11, 4),
    89: (11, 8),
    90: (11, 8),
}
"""Each compute capability, and the first release of CUDA 11 that has it."""

_WORD = re.compile(r"(?:sm_?)?([0-9]{1,2})\.?([0-9])(\+ptx)?", re.IGNORECASE)


@dataclass(frozen=True)
class Architecture:
    number: int
    ptx: bool = False
    """Whether to keep PTX too, which drivers compile for later GPUs."""


def dotted(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def parse_architectures(text: str, toolkit: Version, where: str) -> tuple[Architecture, ...]:
    """Read a list such as "7.0 sm_80 86+PTX", in ascending order and without repeats."""
    offered = [number for number, first in FIRST_TOOLKIT.items() if first <= toolkit]
    ptx: dict[int, bool] = {}
    faults = []
    for word in re.findall(r"[^\s,;]+", text):
        match = _WORD.fullmatch(word)
        number = int(match[1] + match[2]) if match else 0
        if match and number in offered:
            ptx[number] = ptx.get(number, False) or bool(match[3])
        elif number in FIRST_TOOLKIT:
            faults.append(f"'{word}' needs CUDA {dotted(FIRST_TOOLKIT[number])}")
        else:
            faults.append(f"'{word}' is not an architecture of CUDA 11")
    if faults or not ptx:
        raise MxforgeError(
            f"in cuda_arch ({where}), {', and '.join(faults) or 'no architecture is named'}. "
            f"CUDA {dotted(toolkit)} has: {' '.join(dotted(divmod(n, 10)) for n in offered)}. "
            "Write each as 80, 8.0 or sm_80, with +PTX after it to serve later GPUs too."
        )
    return tuple(Architecture(number, ptx[number]) for number in sorted(ptx))
