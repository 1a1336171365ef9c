"""The compilers and libraries for one build, and whether they work together."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.libraries import Library, needed_libraries
from mxforge.support.errors import Findings, MxforgeError
from mxforge.support.files import sha256_of, write_if_changed
from mxforge.toolchain import debian_toolkit, find_toolchain, nvcc
from mxforge.toolchain.compiler import OWN_HEADERS, Preprocessing, Toolchain, ask
from mxforge.toolchain.dependencies import Dependency, locate

_BLAS_PROBE = """\
#include <{header}>
extern "C" void sgetrf_();
int main(int count, char**) {{ {lapack} return cblas_sdot(count, 0, 1, 0, 1); }}
"""
# nvcc 11.5 accepts GCC 11 by its number, and then fails on its std::function.
_CUDA_PROBE = "#include <functional>\nstd::function<void()> f = [] {};\n__global__ void k() {}\n"


@dataclass(frozen=True)
class Machine:
    """What `survey` found."""

    toolchain: Toolchain
    dependencies: Mapping[str, Dependency]
    """Those that a setting names come first, so that they win over the prefix's copies."""
    toolkit: nvcc.Nvcc | None = None

    @property
    def include_dirs(self) -> tuple[Path, ...]:
        folders = [path for found in self.dependencies.values() for path in found.include_dirs]
        return tuple(dict.fromkeys(folders))

    @cached_property
    def headers_digest(self) -> str:
        """Changes with the libraries' versions. Scanning all their headers would take too long."""
        headers = [path for found in self.dependencies.values() for path in found.headers]
        return hashlib.sha256("".join(map(sha256_of, headers)).encode()).hexdigest()


def survey(
    config: BuildConfig, settings: Settings, environment: Mapping[str, str], findings: Findings
) -> Machine | None:
    """Find everything, adding to `findings` what is missing or unfit.

    A toolkit that only awaits its download is no finding. The result then has none.
    """
    toolchain = toolkit = None
    with findings.noting():
        toolchain = find_toolchain(config, settings, environment)
    if config.use_onednn and not shutil.which("cmake"):
        findings.append("use_onednn=true needs cmake, which is not on PATH. Install it.")
    if toolchain and settings.relocatable:
        findings += [
            f"{flag} (in CXXFLAGS) would tie the packages to this machine's processor. "
            "Name a level, such as -march=x86-64-v3 or -march=armv8.2-a."
            for flag in toolchain.compile_flags
            if flag in ("-march=native", "-mcpu=native")
        ]
    if config.use_cuda:
        with findings.noting():
            toolkit = _find_toolkit(config, settings, environment)
    dependencies = _locate_all(config, settings, toolkit.home if toolkit else None, findings)
    if not toolchain:
        return None
    machine = Machine(toolchain, dependencies, toolkit)
    with findings.noting():
        _probe_blas(machine, config, settings)
    with findings.noting():
        _probe_nvcc(machine, config, settings)
    return machine


def _find_toolkit(
    config: BuildConfig, settings: Settings, environment: Mapping[str, str]
) -> nvcc.Nvcc | None:
    if installed := nvcc.installed_home(settings, environment):
        return nvcc.examine(config, *installed, environment)
    nvcc.check_obtainable(config, settings)
    if debian_toolkit.folder().is_dir():
        return nvcc.examine(config, debian_toolkit.folder(), "the cache", environment)
    return None


def _locate_all(
    config: BuildConfig, settings: Settings, toolkit: Path | None, findings: Findings
) -> dict[str, Dependency]:
    def precedence(row: Library) -> tuple[bool, bool]:
        return row.setting not in settings.where, row.setting == "cuda_home"

    dependencies = {}
    for row in sorted(needed_libraries(config), key=precedence):
        # A missing toolkit is one finding, not one for each of its parts.
        if toolkit or not row.part_of_toolkit:
            with findings.noting():
                dependencies[row.name] = locate(row, config.platform, settings, toolkit)
    return dependencies


def _probe_blas(machine: Machine, config: BuildConfig, settings: Settings) -> None:
    blas = next((each for each in machine.dependencies.values() if "blas" in each.row.when), None)
    if not blas:
        return
    code = _BLAS_PROBE.format(
        header="mkl_cblas.h" if config.blas == "mkl" else "cblas.h",
        lapack="sgetrf_();" if config.use_lapack else "",
    )
    toolchain, source, made = machine.toolchain, Path("probe.cc"), Path("probe.o")
    compiling = toolchain.compile(Preprocessing({}, (), blas.include_dirs), source, Path())
    commands = [[*compiling, *toolchain.output(made)], toolchain.link([made, *blas.libraries])]
    identity = (toolchain.version, toolchain.steering, blas.libraries[0].resolve())
    if reason := _probe(settings, source, code, commands, identity):
        raise MxforgeError(
            f"{toolchain.version} cannot build a program with {blas.libraries[0]}: "
            f"{reason}. Check CXXFLAGS and LDFLAGS; if it lacks LAPACK, set use_lapack=false."
        )


def _probe_nvcc(machine: Machine, config: BuildConfig, settings: Settings) -> None:
    toolkit, host, source = machine.toolkit, machine.toolchain, Path("probe.cu")
    if not toolkit:
        return
    for folder in (settings.build_dir, toolkit.home, OWN_HEADERS, *machine.include_dirs):
        if unsafe := set(folder.as_posix()) & set(nvcc.UNSAFE_IN_PATHS):
            raise MxforgeError(
                f"nvcc cannot handle the {' '.join(sorted(unsafe))} in {folder}. Rename it."
            )
    preprocessing = toolkit.prepare(Preprocessing({}, ()))
    command = toolkit.compile(host, preprocessing, source, config.architectures[-1:])
    if reason := _probe(settings, source, _CUDA_PROBE, [command], (host.version, toolkit)):
        raise MxforgeError(
            f"nvcc {toolkit.version} does not work with the host compiler {host.command[0]}, "
            f"{host.version}: {reason}. {config.toolkit.host_compiler}"
        )


def _probe(
    settings: Settings, source: Path, code: str, commands: Sequence[list[str]], identity: object
) -> str:
    """Return why `commands` fail on `code`. They are not run if just this has succeeded before."""
    digest = hashlib.sha256(repr((code, commands, identity)).encode()).hexdigest()
    passed = settings.build_dir / "probes" / digest[:32]
    if passed.exists() or settings.dry_run:
        return ""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, source).write_text(code)
        try:
            for command in commands:
                ask(command, Path(scratch))
        except MxforgeError as reason:
            return str(reason)
    write_if_changed(passed, "")
    return ""
