"""Command lines for Microsoft's compiler and linker."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from mxforge.errors import MxforgeError
from mxforge.toolchain.gnu import Compiler

# op.h alone has more sections than a plain object file holds.
_ALWAYS = ("/nologo", "/EHsc", "/MD", "/bigobj", "/utf-8", "/Gy")
EXAMPLE_FLAGS = (*_ALWAYS, "/std:c++17", "/O2", "/DNOMINMAX")
# /openmp:experimental came with Visual Studio 2019.
_OLDEST = (19, 20)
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
            f"{found} says '{line}', but MXNet needs MSVC 19.20 or later, for x64. {_FIX}"
        )
    return Compiler((str(Path(found).absolute()),), line)
