"""oneDNN, built from the source tree's copy by its own CMake project."""

import os
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.origin.source import tree
from mxforge.origin.source.preflight import Build
from mxforge.scheduling.costs import onednn_estimate
from mxforge.scheduling.order import builds_onednn
from mxforge.scheduling.runner import Runner
from mxforge.support import capacity, process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, write_if_changed
from mxforge.toolchain import user_flags
from mxforge.toolchain.gnu import Gnu

_GENERATED_HEADERS = ("oneapi/dnnl/dnnl_config.h", "oneapi/dnnl/dnnl_version.h")
_INPUT_FOLDERS = ("cmake", "include", "src")


@dataclass(frozen=True)
class OneDnn:
    """Where it is built, and with which of CMake's arguments."""

    source: Path
    folder: Path
    configure: tuple[str, ...]
    versions: tuple[str, ...]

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

    def make(self, build: Build, runner: Runner) -> None:
        """Make the generated headers and, unless another shard does so, the archive."""
        # Through the link, every path that the compiler sees is under one folder, which ccache
        # can take out of its key.
        work, link = self.folder / "cmake", self.folder / "source"
        # CMake's cache would keep an earlier compiler or option.
        if write_if_changed(self.folder / "configured-with", repr(self)):
            shutil.rmtree(work, ignore_errors=True)
        link.unlink(missing_ok=True)
        link.symlink_to(self.source)
        # CMake would read these, but `configure` already has what is harmless of them.
        hidden = ("CFLAGS", "CXXFLAGS", "CPPFLAGS")
        variables = {name: value for name, value in os.environ.items() if name not in hidden}
        words = []
        if cache := runner.connect(build.machine.toolchain):
            base = f"base_dir={str(self.folder).replace('$', '$$$$')}"
            names = [path.relative_to(self.source).as_posix() for path in self.inputs()]
            words = cache.launcher((self.versions, names), base, "sloppiness=locale,system_headers")
            variables |= cache.variables(work)
        launchers = [f"-DCMAKE_{kind}_COMPILER_LAUNCHER={';'.join(words)}" for kind in ("C", "CXX")]
        self._cmake(variables, *self.configure, *launchers, "-S", link, "-B", work)
        for name, header in self.generated_headers.items():
            write_if_changed(header, (work / "include" / name).read_bytes())
        if builds_onednn(build.settings.speed.shard):
            most = runner.admission.budget // onednn_estimate().memory
            jobs = max(1, min(runner.admission.slots, capacity.processors(), most))
            self._cmake(variables, "--build", work, "--target", "dnnl", "--parallel", str(jobs))
            write_if_changed(self.archive, (work / "src/libdnnl.a").read_bytes())

    def _cmake(self, variables: Mapping[str, str], *arguments: str | Path) -> None:
        command, lines = ("cmake", *arguments), []
        streams = {"stdout": process.PIPE, "stderr": process.STDOUT}
        with process.start(command, env=variables, **streams) as cmake:
            for line in cmake.stdout or ():
                print(line, end="", flush=True)
                lines.append(line)
        if cmake.returncode != 0:
            error = MxforgeError(
                f"CMake could not build {self.source}; its reason is above. "
                "To do without oneDNN, set use_onednn=false."
            )
            error.add_note(f"{shlex.join(map(str, command))}\n{''.join(lines[-200:])}")
            raise error


def plan_onednn(build: Build, environment: Mapping[str, str]) -> OneDnn:
    config, compiler = build.config, build.machine.toolchain
    assert isinstance(compiler, Gnu)
    source, folder = build.root / tree.ONEDNN, build.settings.build_dir / "onednn"
    flags = [
        *compiler.command[1:],
        *compiler.inherited_flags,
        *compiler.path_flags([folder]),
        # ccache names the sources by the second path, and __FILE__ must not depend on the cache.
        *(f"-ffile-prefix-map={at}={tree.ONEDNN}" for at in (folder / "source", "../source")),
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
        # With any of these it would read doc/, which the release archive leaves out.
        "CMAKE_DISABLE_FIND_PACKAGE_Doxygen": "ON",
        "CMAKE_DISABLE_FIND_PACKAGE_Doxyrest": "ON",
        "CMAKE_DISABLE_FIND_PACKAGE_Sphinx": "ON",
        "DNNL_LIBRARY_TYPE": "STATIC",
        "DNNL_BUILD_TESTS": "OFF",
        "DNNL_BUILD_EXAMPLES": "OFF",
        "DNNL_ARCH_OPT_FLAGS": "",
        "DNNL_ENABLE_JIT_PROFILING": "OFF",
        "DNNL_ENABLE_CONCURRENT_EXEC": "ON",
        "DNNL_CPU_RUNTIME": "OMP" if config.use_openmp else "SEQ",
    }
    if not (platform := config.platform).is_native:
        variables["CMAKE_SYSTEM_NAME"] = platform.system
        variables["CMAKE_SYSTEM_PROCESSOR"] = platform.processors[0]
    configure = (
        "-Wno-deprecated",
        "--no-warn-unused-cli",
        *(["-GNinja"] if shutil.which("ninja") else []),
        *user_flags.words(environment, "CMAKE_ARGS"),
        *(f"-D{name}={value}" for name, value in variables.items()),
    )
    return OneDnn(source, folder, configure, (compiler.version, *compiler.steering))
