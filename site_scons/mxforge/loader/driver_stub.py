"""A stub of NVIDIA's driver, with which a CUDA libmxnet loads and computes on the CPU."""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from mxforge.binary.elf import imported_symbols
from mxforge.support import process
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
    path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    compiler = _c_compiler(library, path)
    flags = ("-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{DRIVER}", "-x", "c", "-")
    with replacing(folder / DRIVER) as scratch:
        # The compiler looks for its assembler and linker on PATH.
        env = {**os.environ, "PATH": path}
        result = process.run([*compiler, *flags, "-o", scratch], input=source, env=env)
        if result.returncode != 0:
            raise MxforgeError(
                f"{shlex.join(compiler)} could not compile a stub of {DRIVER}. "
                f"Set CC to a working C compiler.\n{result.stderr}".rstrip()
            )
    return folder / DRIVER


def _c_compiler(library: Path, path: str) -> list[str]:
    chosen = os.environ.get("CC", "").strip()
    with suppress(ValueError):  # CC has an unclosed quote.
        for program, *words in [[chosen], shlex.split(chosen)] if chosen else [["cc"], ["gcc"]]:
            if found := shutil.which(program, path=path):
                return [found, *words]
    lack = f"CC names {chosen!r}, which was not found" if chosen else "there is no cc or gcc"
    raise MxforgeError(
        f"{library} needs NVIDIA's driver ({DRIVER}). A stub would do, but making one takes "
        f"a C compiler, and {lack}. Install one, or set CC."
    )
