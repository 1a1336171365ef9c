"""Command lines for Microsoft's compiler and linker. Callers add the output."""

import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from mxforge.config import BuildConfig
from mxforge.support.errors import MxforgeError
from mxforge.toolchain.gnu import Compiler
from mxforge.toolchain.preprocessing import Preprocessing

MAX_COMMAND_LINE = 8191
"""What cmd.exe takes, and so any wrapper. Windows itself stops at 32,767 characters."""
# MXNet's templates make more sections than a plain object file holds.
_ALWAYS = ("/nologo", "/EHsc", "/MD", "/bigobj", "/utf-8", "/Gy")
EXAMPLE_FLAGS = (*_ALWAYS, "/std:c++17", "/O2", "/DNOMINMAX")
_DEFINITIONS = (
    *("WIN32_LEAN_AND_MEAN", "NOMINMAX", "MXNET_EXPORTS", "NNVM_EXPORTS", "DMLC_STRICT_CXX11"),
    *("_CRT_SECURE_NO_WARNINGS", "_SCL_SECURE_NO_WARNINGS"),
)
# The first with /sourceDependencies: Visual Studio 2019, 16.7.
_OLDEST = (19, 27)
_FIX = "Install Visual Studio 2022's C++ tools, and use its x64 Native Tools Command Prompt."


def find_compiler(environment: Mapping[str, str]) -> Compiler:
    """Return the cl of PATH. It reads the user's own flags from CL, as link does from LINK."""
    found = shutil.which("cl", path=environment.get("PATH"))
    if not found:
        raise MxforgeError(f"found no cl.exe on PATH. {_FIX}")
    banner = subprocess.run([found], input="", capture_output=True, text=True, errors="replace")
    # The words around the numbers are in the user's language.
    line = banner.stderr.strip().partition("\n")[0].strip()
    version = re.search(r"\b(\d+)\.(\d+)\.\d+", line)
    if not version or (int(version[1]), int(version[2])) < _OLDEST or "x64" not in line:
        raise MxforgeError(
            f"{found} says '{line}', but MXNet needs MSVC 19.27 or later, for x64. {_FIX}"
        )
    return Compiler((str(Path(found).absolute()),), line)


def compile_command(
    compiler: Compiler, config: BuildConfig, preprocessing: Preprocessing
) -> list[str]:
    return [
        *compiler.command,
        *_ALWAYS,
        *("/std:c++14", "/Brepro"),
        # With /Zi, parallel compilers would share one database of debug information.
        *(("/Od", "/Z7") if config.debug else ("/O2",)),
        # Plain /openmp rejects `omp simd`.
        *(["/openmp:experimental"] if config.use_openmp else []),
        *(f"/D{name}" for name in _DEFINITIONS),
        *(f"/D{name}={value}" for name, value in preprocessing.definitions.items()),
        *(f"/I{folder}" for folder in (*preprocessing.include_dirs, *preprocessing.outside_dirs)),
        "/c",
    ]


def link_command(
    compiler: Compiler, config: BuildConfig, inputs: Sequence[Path], is_library: bool
) -> list[str]:
    return [
        # Not PATH's, where Git and MSYS2 put a link.exe that makes hard links.
        str(Path(compiler.command[0]).with_name("link.exe")),
        *("/NOLOGO", "/MACHINE:X64", "/INCREMENTAL:NO", "/Brepro"),
        *(["/DLL"] if is_library else []),
        *(("/DEBUG",) if config.debug else ("/OPT:REF", "/OPT:ICF")),
        *map(str, inputs),
    ]


def shortened(command: Sequence[str], response_file: Path) -> list[str]:
    """Return `command` or, if that is too long, one that reads its arguments from a file."""
    if len(subprocess.list2cmdline(command)) <= MAX_COMMAND_LINE:
        return list(command)
    # The linker limits each line's length, and reads anything but UTF-16 in the local code page.
    lines = "".join(f"{subprocess.list2cmdline([word])}\r\n" for word in command[1:])
    response_file.write_bytes(lines.encode("utf-16"))
    return [command[0], f"@{response_file}"]
