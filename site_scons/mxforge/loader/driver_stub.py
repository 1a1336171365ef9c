"""A stand-in for NVIDIA's driver, with which a CUDA libmxnet loads and computes on the CPU."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from mxforge.binary.elf import imported_symbols
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing

DRIVER = "libcuda.so.1"

_DRIVER_FUNCTION = re.compile(r"cu[A-Z][A-Za-z0-9_]*")
_CUDA_ERROR_STUB_LIBRARY = 34


def write_driver_stub(library: Path, folder: Path) -> Path:
    """Write a libcuda.so.1 into `folder`, in which each function that `library` imports fails.

    It would hide a real driver, so it belongs in a scratch folder and never in a package.
    """
    source = "".join(
        f"int {name}(void) {{ return {_CUDA_ERROR_STUB_LIBRARY}; }}\n"
        for name in sorted(set(imported_symbols(library)))
        if _DRIVER_FUNCTION.fullmatch(name)
    )
    compiler = _c_compiler(library)
    stub = folder / DRIVER
    flags = ("-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{DRIVER}")
    with replacing(stub) as scratch:
        result = subprocess.run(
            [*compiler, *flags, "-o", scratch, "-x", "c", "-"],
            # The compiler looks for its assembler and linker on PATH.
            env={**os.environ, "PATH": _search_path()},
            input=source,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode != 0:
            raise MxforgeError(
                f"{shlex.join(compiler)} could not compile a stand-in for {DRIVER}. "
                f"Set CC to a working C compiler.\n{result.stderr}".rstrip()
            )
    return stub


def _search_path() -> str:
    return os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])


def _c_compiler(library: Path) -> list[str]:
    chosen = os.environ.get("CC", "").strip()
    candidates = [["cc"], ["gcc"]]
    if chosen:
        try:
            candidates = [[chosen], shlex.split(chosen)]
        except ValueError:
            candidates = [[chosen]]
    for program, *arguments in candidates:
        if found := shutil.which(program, path=_search_path()):
            return [found, *arguments]
    lack = f"CC names {chosen!r}, which was not found" if chosen else "there is no cc or gcc"
    raise MxforgeError(
        f"{library} needs NVIDIA's driver ({DRIVER}). A stand-in would do, but making one takes "
        f"a C compiler, and {lack}. Install one, or set CC."
    )
