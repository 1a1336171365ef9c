"""Running another processor's Python under qemu, so that it can load that processor's libmxnet."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mxforge.binary.elf import read_linkage
from mxforge.binary.formats import Format, format_of
from mxforge.support.errors import MxforgeError


def python_for(library: Path, library_dirs: Sequence[Path]) -> list[str | Path]:
    """Return a command for the Python of the prefix that holds `library` or its dependencies."""
    machine = read_linkage(library).machine
    processor = machine.split()[-1].lower().replace("x64", "x86_64")

    def lacking(what: str, fix: str) -> MxforgeError:
        return MxforgeError(
            f"{library} is a {machine} Linux library, and loading it here takes {what}. {fix}. "
            f"Or run `mxforge op-header --save-registry` on {machine} Linux and use that registry."
        )

    pythons = (folder.parent / "bin/python" for folder in (library.parent, *library_dirs))
    python = next((path for path in pythons if _machine_of(path) == machine), None)
    if not python:
        raise lacking("a Python for that processor", "Install python in the library's prefix")
    names = (f"qemu-execve-{processor}", f"qemu-{processor}")
    qemu = next(filter(None, map(shutil.which, names)), None)
    if not qemu:
        raise lacking("qemu", f"Put conda-forge's {names[0]}, or Debian's qemu-user, on PATH")
    # conda-forge and Debian each keep the other processor's glibc in qemu's own prefix.
    folders = (f"{processor}-conda-linux-gnu/sysroot", f"{processor}-linux-gnu")
    roots = [os.environ.get("QEMU_LD_PREFIX"), *(Path(qemu).parents[1] / at for at in folders)]
    loader = read_linkage(python).program_loader
    root = next((root for root in roots if root and Path(f"{root}{loader}").exists()), None)
    if not root:
        raise lacking("that processor's glibc", f"Set QEMU_LD_PREFIX to a folder with {loader}")
    return [qemu, "-L", root, python]


def _machine_of(file: Path) -> str | None:
    return read_linkage(file).machine if file.is_file() and format_of(file) is Format.ELF else None
