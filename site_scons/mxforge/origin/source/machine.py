"""The compilers and libraries for one build, and whether they work together."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.origin.source.findings import Findings
from mxforge.support.errors import MxforgeError
from mxforge.support.files import sha256_of, write_if_changed
from mxforge.toolchain import gnu, msvc, nvcc
from mxforge.toolchain.architectures import Architecture, parse_architectures
from mxforge.toolchain.dependencies import (
    BLAS,
    Dependency,
    Requirement,
    locate,
    locate_on_windows,
    requirements,
)
from mxforge.toolchain.preprocessing import Preprocessing
from mxforge.toolchain.programs import output_of

_BLAS_PROBE = """\
#include <{header}>
extern "C" void sgetrf_();
int main(int count, char**) {{ {lapack} return cblas_sdot(count, 0, 1, 0, 1); }}
"""
# nvcc 11.5 accepts GCC 11 by its number, and then fails on its std::function.
_CUDA_PROBE = "#include <functional>\nstd::function<void()> f = [] {};\n__global__ void k() {}\n"


@dataclass(frozen=True)
class Machine:
    compiler: gnu.Compiler
    dependencies: Mapping[Requirement, Dependency]
    """Those that a setting names come first, so that they win over the prefix's copies."""
    toolkit: nvcc.Toolkit | None = None
    architectures: tuple[Architecture, ...] = ()

    @property
    def include_dirs(self) -> tuple[Path, ...]:
        folders = [path for found in self.dependencies.values() for path in found.include_dirs]
        return tuple(dict.fromkeys(folders))

    def headers_digest(self) -> str:
        """Changes with the libraries' versions. Scanning all their headers would take too long."""
        headers = [path for found in self.dependencies.values() for path in found.headers]
        return hashlib.sha256("".join(map(sha256_of, headers)).encode()).hexdigest()


def survey(
    config: BuildConfig, settings: Settings, environment: Mapping[str, str], findings: Findings
) -> Machine | None:
    """Find everything, adding to `findings` what is missing or unfit."""
    compiler = toolkit = None
    architectures: tuple[Architecture, ...] = ()
    with findings.noting():
        compiler = (msvc if config.platform.is_windows else gnu).find_compiler(environment)
    if config.use_cuda:
        with findings.noting():
            toolkit = nvcc.find_toolkit(config, settings)
        with findings.noting():
            architectures = parse_architectures(
                config.cuda_arch, nvcc.wanted_version(config), config.where("cuda_arch")
            )
    dependencies = _locate_all(config, settings, toolkit, findings)
    if config.use_onednn and not shutil.which("cmake"):
        findings.append("use_onednn=true needs cmake, which is not on PATH. Install it.")
    if config.use_f16c and not config.use_sse:
        findings.append(
            f"use_f16c=true ({config.where('use_f16c')}) conflicts with use_sse=false "
            f"({config.where('use_sse')}): F16C implies SSE3. Change one of the two."
        )
    if not compiler:
        return None
    if settings.relocatable and "-march=native" in compiler.compile_flags:
        findings.append(
            "-march=native (in CXXFLAGS) would tie the packages to this machine's processor. "
            "Name a level, such as -march=x86-64-v3."
        )
    machine = Machine(compiler, dependencies, toolkit, architectures)
    with findings.noting():
        _probe_blas(machine, config, settings)
    with findings.noting():
        _probe_nvcc(machine, config, settings)
    return machine


def _locate_all(
    config: BuildConfig, settings: Settings, toolkit: nvcc.Toolkit | None, findings: Findings
) -> dict[Requirement, Dependency]:
    def precedence(requirement: Requirement) -> tuple[bool, bool]:
        return requirement.setting not in settings.where, requirement.setting == "cuda_home"

    home = toolkit.home if toolkit else None
    dependencies = {}
    for requirement in sorted(requirements(config), key=precedence):
        # A missing toolkit is one finding, not one for each of its parts.
        if toolkit or not requirement.part_of_toolkit:
            with findings.noting():
                if config.platform.is_windows:
                    dependencies[requirement] = locate_on_windows(requirement, settings)
                else:
                    dependencies[requirement] = locate(requirement, settings, home)
    return dependencies


def _probe_blas(machine: Machine, config: BuildConfig, settings: Settings) -> None:
    blas = machine.dependencies.get(BLAS[config.blas])
    if not blas:
        return
    code = _BLAS_PROBE.format(
        header="mkl_cblas.h" if config.blas == "mkl" else "cblas.h",
        lapack="sgetrf_();" if config.use_lapack else "",
    )
    compiler, preprocessing = machine.compiler, Preprocessing({}, (), blas.include_dirs)
    if config.platform.is_windows:
        compiling = msvc.compile_command(compiler, config, preprocessing)
        linking = msvc.link_command(compiler, config, [Path("probe.obj"), *blas.libraries], False)
    else:
        compiling = gnu.compile_command(compiler, config, preprocessing)
        linking = gnu.link_command(compiler, config, [Path("probe.o"), *blas.libraries], ())
    _probe(
        settings,
        {"probe.cc": code},
        [[*compiling, "probe.cc"], linking],
        identity=(machine.compiler.version, blas.libraries[0].resolve()),
        explain=lambda reason: (
            f"{machine.compiler.version} cannot build a program with {blas.libraries[0]}: "
            f"{reason}. Check CXXFLAGS and LDFLAGS; if it lacks LAPACK, set use_lapack=false."
        ),
    )


def _probe_nvcc(machine: Machine, config: BuildConfig, settings: Settings) -> None:
    toolkit, compiler = machine.toolkit, machine.compiler
    if not toolkit:
        return
    for folder in (settings.build_dir, toolkit.home, nvcc.UNIT_HEADER, *machine.include_dirs):
        if unsafe := set(str(folder)) & set(nvcc.UNSAFE_IN_PATHS):
            raise MxforgeError(
                f"nvcc cannot handle the {' '.join(sorted(unsafe))} in {folder}. Rename it."
            )
    command = nvcc.compile_command(
        toolkit, machine.architectures[-1:], compiler, config, Preprocessing({}, ())
    )
    _probe(
        settings,
        {"probe.cu": _CUDA_PROBE},
        [[*command, *nvcc.source_words(toolkit, Path("probe.cu"))]],
        identity=(compiler.version, toolkit.build),
        explain=lambda reason: (
            f"nvcc {toolkit.build} does not work with the host compiler {compiler.command[0]}, "
            f"{compiler.version}: {reason}. Set CXX (cxx_compiler_version in a variant file) to "
            "GCC 11 for CUDA 11.8, or to GCC 10 for an earlier CUDA."
        ),
    )


def _probe(
    settings: Settings,
    files: Mapping[str, str],
    commands: list[list[str]],
    identity: object,
    explain: Callable[[MxforgeError], str],
) -> None:
    """Run `commands` beside `files`, unless just this has succeeded before."""
    digest = hashlib.sha256(repr((files, commands, identity)).encode()).hexdigest()
    passed = settings.build_dir / "probes" / digest[:32]
    if passed.exists():
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in files.items():
            Path(scratch, name).write_text(text)
        try:
            for command in commands:
                output_of(command, Path(scratch))
        except MxforgeError as reason:
            raise MxforgeError(explain(reason)) from None
    write_if_changed(passed, "")
