"""Microsoft's compiler and linker."""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from subprocess import list2cmdline
from typing import Self

from mxforge.config import BuildConfig
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.toolchain.compiler import Preprocessing, Toolchain, variables

MAX_COMMAND_LINE = 8191
"""What cmd.exe takes, and so any wrapper. Windows itself stops at 32,767 characters."""
# MXNet's templates make more sections than a plain object file holds.
_ALWAYS = ("/nologo", "/EHsc", "/MD", "/bigobj", "/utf-8", "/Gy")
_DEFINITIONS = (
    *("WIN32_LEAN_AND_MEAN", "NOMINMAX", "MXNET_EXPORTS", "NNVM_EXPORTS", "DMLC_STRICT_CXX11"),
    *("_CRT_SECURE_NO_WARNINGS", "_SCL_SECURE_NO_WARNINGS"),
)
_STANDARD = "c++14"
# So that the DLL loads where there is no GPU driver, as on the machine that builds it.
_LATE_DRIVER = ("/DELAYLOAD:nvcuda.dll", "delayimp.lib")
# The first with /openmp:experimental: Visual Studio 2019.
_OLDEST = (19, 20)
_FIX = "Install Visual Studio 2022's C++ tools, and use its x64 Native Tools Command Prompt."


class Msvc(Toolchain):
    """The cl of PATH. It reads the user's own flags from CL, as link does from LINK."""

    @classmethod
    def find(cls, config: BuildConfig, prefix: Path | None, environment: Mapping[str, str]) -> Self:
        found = shutil.which("cl", path=environment.get("PATH"))
        if not found:
            raise MxforgeError(f"found no cl.exe on PATH. {_FIX}")
        # The words around the numbers are in the user's language.
        line = process.run([found]).stderr.strip().partition("\n")[0].strip()
        version = re.search(r"\b(\d+)\.(\d+)\.\d+", line)
        if not version or (int(version[1]), int(version[2])) < _OLDEST or "x64" not in line:
            raise MxforgeError(
                f"{found} says '{line}', but MXNet needs MSVC 19.20 or later, for x64. {_FIX}"
            )
        if config.use_cuda and (how := config.toolkit.unfit_hosts.get(".".join(version.groups()))):
            raise MxforgeError(
                f"{found} is version {version[0]}, which cannot build {config.shown('device')}: "
                f"{how}. {config.toolkit.host_compiler}"
            )
        steering = variables(environment, "CL", "_CL_", "INCLUDE", "LINK", "_LINK_", "LIB")
        return cls(config, (str(Path(found).absolute()),), line, steering)

    def compile(self, preprocessing: Preprocessing, source: Path, root: Path) -> list[str]:
        return [
            *(*self.command, *_ALWAYS, f"/std:{_STANDARD}", "/Brepro", *self._openmp),
            # With /Zi, parallel compilers would share one database of debug information.
            *(("/Od", "/Z7") if self.config.debug else ("/O2",)),
            *_preprocessor_flags(preprocessing, "/", "/FI"),
            *("/c", str(source)),
        ]

    def under_nvcc(self, preprocessing: Preprocessing, toolkit: Path) -> list[str]:
        return [
            # nvcc would otherwise run vcvars, which picks Visual Studio's newest compiler.
            *("--use-local-env", "-ccbin", self.command[0], f"-std={_STANDARD}"),
            *_preprocessor_flags(preprocessing, "-", "--pre-include="),
            *(f"-Xcompiler={flag}" for flag in (*_ALWAYS, *self._openmp)),
        ]

    def link(
        self, inputs: Sequence[Path], search_path: Sequence[str] = (), library: str = ""
    ) -> list[str]:
        return [
            # Not PATH's, where Git and MSYS2 put a link.exe that makes hard links.
            str(Path(self.command[0]).with_name("link.exe")),
            *("/NOLOGO", "/MACHINE:X64", "/INCREMENTAL:NO", "/Brepro"),
            *(["/DLL"] if library else []),
            *(("/DEBUG",) if self.config.debug else ("/OPT:REF", "/OPT:ICF")),
            *(_LATE_DRIVER if library and self.config.use_cuda_rtc else ()),
            *map(str, inputs),
        ]

    def compile_example(
        self, include_dirs: Sequence[Path], source: Path, light: bool = False
    ) -> list[str]:
        return [
            *(*self.command, *_ALWAYS, "/std:c++17", "/Od" if light else "/O2", "/DNOMINMAX"),
            *(*(f"/I{folder}" for folder in include_dirs), "/c", str(source)),
        ]

    def output(self, path: Path, linked: bool = False) -> list[str]:
        return [f"/OUT:{path}" if linked else f"/Fo{path}"]

    def shortened(self, command: Sequence[str], scratch: Path) -> Sequence[str]:
        # nvcc reads no such file, and starts without cmd.exe.
        if len(list2cmdline(command)) <= MAX_COMMAND_LINE or Path(command[0]).stem == "nvcc":
            return command
        # The linker limits each line's length, and reads all but UTF-16 in the local code page.
        lines = "".join(f"{list2cmdline([word])}\r\n" for word in command[1:])
        (scratch / "arguments.rsp").write_bytes(lines.encode("utf-16"))
        return [command[0], f"@{scratch / 'arguments.rsp'}"]

    def run_time_dirs(self, library_dirs: Iterable[Path]) -> list[Path]:
        """DLLs are in bin/, beside the lib/ or lib/x64/ of their import libraries."""
        tops = (folder.parent if folder.name == "x64" else folder for folder in library_dirs)
        folders = dict.fromkeys(folder.with_name("bin") for folder in tops)
        return [folder for folder in folders if folder.is_dir()]

    @property
    def _openmp(self) -> list[str]:
        """Plain /openmp rejects `omp simd`."""
        return ["/openmp:experimental"] if self.config.use_openmp else []


def _preprocessor_flags(preprocessing: Preprocessing, dash: str, forcing: str) -> list[str]:
    return [
        *(f"{dash}D{name}" for name in _DEFINITIONS),
        *(f"{dash}D{name}={value}" for name, value in preprocessing.definitions.items()),
        *(f"{dash}I{at}" for at in (*preprocessing.include_dirs, *preprocessing.outside_dirs)),
        *(f"{forcing}{header}" for header in preprocessing.forced_headers),
    ]
