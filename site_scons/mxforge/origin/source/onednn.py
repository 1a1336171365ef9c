"""oneDNN, built from the source tree's copy by its own CMake project."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.origin.source import tree
from mxforge.origin.source.preflight import Build
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, write_if_changed
from mxforge.toolchain import gnu
from mxforge.toolchain.preprocessing import Preprocessing

_GENERATED_HEADERS = ("oneapi/dnnl/dnnl_config.h", "oneapi/dnnl/dnnl_version.h")
_INPUT_FOLDERS = ("cmake", "include", "src")


@dataclass(frozen=True)
class OneDnn:
    source: Path
    folder: Path
    configure: tuple[str, ...]
    compiler_version: str

    @property
    def include_dir(self) -> Path:
        return self.folder / "include"

    @property
    def archive(self) -> Path:
        return self.folder / "libdnnl.a"

    @property
    def generated_headers(self) -> dict[str, Path]:
        return {name: self.include_dir / name for name in _GENERATED_HEADERS}

    def inputs(self) -> list[Path]:
        folders = [files_under(self.source / name) for name in _INPUT_FOLDERS]
        return [self.source / "CMakeLists.txt", *(p for files in folders for p in files.values())]

    def generate_headers(self) -> None:
        work = self._configured()
        # An edit to a template takes effect only when CMake configures again.
        self._cmake(str(work))
        for name, header in self.generated_headers.items():
            write_if_changed(header, (work / "include" / name).read_bytes())

    def make_archive(self, jobs: int) -> None:
        work = self._configured()
        self._cmake("--build", str(work), "--target", "dnnl", "--parallel", str(jobs))
        write_if_changed(self.archive, (work / "src/libdnnl.a").read_bytes())

    def _configured(self) -> Path:
        work = self.folder / "cmake"
        # CMake's cache would keep an earlier source folder, compiler or option.
        stamp, wanted = work / "configured-with", repr(self)
        if not stamp.is_file() or stamp.read_text() != wanted:
            shutil.rmtree(work, ignore_errors=True)
            self._cmake(*self.configure, "-S", str(self.source), "-B", str(work))
            write_if_changed(stamp, wanted)
        return work

    def _cmake(self, *arguments: str) -> None:
        # The flags that matter are in `configure`, already sifted.
        hidden = ("CFLAGS", "CXXFLAGS", "CPPFLAGS")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        if subprocess.call(["cmake", *arguments], env=environment) != 0:
            raise MxforgeError(
                f"CMake could not build {self.source}; its reason is above. "
                "To do without oneDNN, set use_onednn=false."
            )


def plan_onednn(build: Build, environment: Mapping[str, str]) -> OneDnn:
    config, compiler = build.config, build.machine.compiler
    source, folder = build.root / tree.ONEDNN, build.settings.build_dir / "onednn"
    flags = [
        *compiler.command[1:],
        *gnu.inherited_flags(compiler, config),
        *gnu.path_flags(compiler, Preprocessing({}, (), (folder,))),
        f"-ffile-prefix-map={source}={tree.ONEDNN}",
        # Its own -Werror trips over the warnings of newer compilers.
        "-w",
    ]
    # CMake copies these into a build file, where both Make and Ninja expand dollar signs.
    quoted_flags = shlex.join(flags).replace("$", "$$")
    variables = {
        "CMAKE_BUILD_TYPE": "Debug" if config.debug else "Release",
        "CMAKE_CXX_COMPILER": compiler.command[0],
        "CMAKE_C_FLAGS": quoted_flags,
        "CMAKE_CXX_FLAGS": quoted_flags,
        "CMAKE_POSITION_INDEPENDENT_CODE": "ON",
        # CMake 4 refuses the old minimum version that oneDNN 2 declares.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        # It would otherwise record the commit of whichever repository lies above the tree.
        "CMAKE_DISABLE_FIND_PACKAGE_Git": "ON",
        "DNNL_LIBRARY_TYPE": "STATIC",
        "DNNL_BUILD_TESTS": "OFF",
        "DNNL_BUILD_EXAMPLES": "OFF",
        "DNNL_ARCH_OPT_FLAGS": "",
        "DNNL_ENABLE_JIT_PROFILING": "OFF",
        "DNNL_ENABLE_CONCURRENT_EXEC": "ON",
        "DNNL_CPU_RUNTIME": "OMP" if config.use_openmp else "SEQ",
    }
    configure = (
        *("-Wno-deprecated", "--no-warn-unused-cli"),
        *(["-GNinja"] if shutil.which("ninja") else []),
        *gnu.words(environment, "CMAKE_ARGS"),
        *(f"-D{name}={value}" for name, value in variables.items()),
    )
    return OneDnn(source, folder, configure, compiler.version)
