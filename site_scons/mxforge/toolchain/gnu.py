"""GCC, and compilers that take its flags."""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from mxforge.config import BuildConfig
from mxforge.support.errors import MxforgeError
from mxforge.toolchain import user_flags
from mxforge.toolchain.compiler import Preprocessing, Toolchain, ask, variables

# The standard of Apache's wheels and of every known build that needed no patch.
_STANDARD = "11"
# The options decide these, whatever conda's activation says. Hidden visibility would also hide
# the C API, which has no export attribute on Linux. conda's prefix maps hold the package's name
# and version, and ours cover the same folders.
_OVERRULED = re.compile(
    r"-std=.*|-O.?|-Ofast|-fvisibility.*|-[DU]NDEBUG(=.*)?|-fopenmp|-f\w+-prefix-map=.*"
)
_RPATH = re.compile(r"-Wl,-rpath[,=].*")
_SYSTEM_FOLDERS = re.compile(r"/usr/include|(/usr)?/lib(64|/\w+-linux-gnu)?")
_STEERING = (*user_flags.INCLUDE_VARIABLES, "LIBRARY_PATH", "COMPILER_PATH", "SOURCE_DATE_EPOCH")


@dataclass(frozen=True)
class Gnu(Toolchain):
    """The compiler of CXX, with what is harmless of CPPFLAGS, CXXFLAGS and LDFLAGS."""

    link_flags: tuple[str, ...] = ()

    @classmethod
    def find(cls, config: BuildConfig, prefix: Path | None, environment: Mapping[str, str]) -> Self:
        default, fix = "g++", "Run this through ./run, or set CXX to GCC 11."
        if not config.platform.is_native:
            default = config.platform.cross_compiler
            fix = f"Install conda-forge's gxx_{config.platform.name}, and set CXX to its {default}."
        name, *arguments = user_flags.words(environment, "CXX") or [default]
        shown = f"'{name}' ({'CXX' if environment.get('CXX') else 'the default for CXX'})"
        command = (str(Path(shutil.which(name) or name).absolute()), *arguments)
        try:
            version, target = (ask([*command, flag]) for flag in ("--version", "-dumpmachine"))
        except MxforgeError as error:
            reason = str(error).partition(". ")[0]
            raise MxforgeError(f"the compiler {shown} does not run: {reason}. {fix}") from None
        if not re.fullmatch(config.platform.gnu_target, target.strip()):
            raise MxforgeError(
                f"the compiler {shown} is for {target.strip()}, not for {config.platform.system} "
                f"on {config.platform.processors[0]}. {fix}"
            )
        roots = [Path(root) for root in (prefix, environment.get("BUILD_PREFIX")) if root]
        folders = ("include", *config.platform.include_dirs)
        library_dirs = without_system_folders(root / name for root in roots for name in folders)
        return cls(
            config,
            command,
            version.partition("\n")[0],
            steering=variables(environment, *_STEERING),
            compile_flags=tuple(user_flags.compile_flags(environment, library_dirs)),
            users_include_dirs=tuple(user_flags.include_dirs(environment, library_dirs)),
            users_headers=tuple(user_flags.forced_headers(environment)),
            link_flags=tuple(user_flags.words(environment, "LDFLAGS")),
        )

    def compile(self, preprocessing: Preprocessing, source: Path, root: Path) -> list[str]:
        command = [*self.command, f"-std=gnu++{_STANDARD}"]
        command += _preprocessor_flags(preprocessing, "")
        command += self.inherited_flags
        command += ["-O0", "-g", f"-fdebug-prefix-map={root}=."] if self.config.debug else ["-O3"]
        command += ["-fPIC", "-pthread", *self._openmp]
        for option, flag_by_value in self.config.platform.flags.items():
            if flag := flag_by_value.get(self.config.values[option]):
                command.append(flag)
        command += self.path_flags(preprocessing.outside_dirs)
        command += ["-Wall", "-Wno-unknown-pragmas", "-Wno-sign-compare"]
        if self._is_clang:
            command.append("-Wno-braced-scalar-init")
        return [*command, "-c", str(source)]

    def under_nvcc(self, preprocessing: Preprocessing, toolkit: Path) -> list[str]:
        host_flags = list(self.command[1:])
        if not self._is_clang:
            # MXNet's CUDA files call templates that only another file instantiates, and this
            # optimisation leaves a local clone in place of such a function.
            host_flags.append("-fno-ipa-sra")
        # Without OpenMP, dmlc/omp.h defines omp_* functions that clash with the real ones.
        host_flags += [*self.inherited_flags, "-fPIC", *self._openmp]
        sse_flags = self.config.platform.flags.get("use_sse")
        if sse_flags and not self.config.use_sse:
            host_flags.append(sse_flags["false"])
        host_flags += self.path_flags(preprocessing.outside_dirs)
        host_flags.append(f"-ffile-prefix-map={toolkit}=cuda")

        flags = ["-ccbin", self.command[0], f"-std=c++{_STANDARD}"]
        flags += _preprocessor_flags(preprocessing, "=")
        return flags + [f"-Xcompiler={_through_nvcc(flag)}" for flag in host_flags]

    def link(
        self, inputs: Sequence[Path], search_path: Sequence[str] = (), library: str = ""
    ) -> list[str]:
        command = [*self.command, *self._link_flags_without_search_path]
        if library:
            command += ["-shared", f"-Wl,-soname,{library}", "-Wl,-z,defs"]
            # It exports nothing of static libraries, and calls its own dmlc even in a program
            # that has another version.
            command += ["-Wl,--exclude-libs,ALL", "-Wl,-Bsymbolic-functions"]
        else:
            command.append("-Wl,--allow-shlib-undefined")
        if not self.config.debug:
            command.append("-Wl,--strip-all")
        elif self.config.use_cuda:
            # The local symbols name nvcc's temporary files.
            command.append("-Wl,--discard-all")
        command += ["-Wl,--as-needed", "-Wl,--disable-new-dtags"]
        if search_path:
            # -Wl would split a path at its commas.
            command += ["-Xlinker", f"-rpath={':'.join(search_path)}"]
        # The objects are named one by one. From an archive, the linker would drop those that only
        # register an operator.
        command += map(str, inputs)
        return [*command, *self._openmp, "-pthread", "-ldl", "-lrt", "-lm"]

    def compile_example(
        self, include_dirs: Sequence[Path], source: Path, light: bool = False
    ) -> list[str]:
        return [
            *self.command,
            *self.compile_flags,
            "-std=c++17",
            "-pthread",
            "-Og" if light else "-O2",
            *(f"-I{folder}" for folder in include_dirs),
            # __FILE__ would carry each of these folders into the programs.
            *(f"-ffile-prefix-map={folder}=." for folder in (*include_dirs, source.parent)),
            "-c",
            str(source),
        ]

    def link_example(self, inputs: Sequence[Path], library_dirs: Sequence[Path]) -> list[str]:
        command = list(self.command)
        command += self._link_flags_without_search_path if self.relocatable else self.link_flags
        command += ["-pthread", "-Wl,-rpath,$ORIGIN/../lib"]
        for folder in library_dirs:
            command += ["-Xlinker", f"-rpath-link={folder}"]
        if self.config.use_cuda:
            # The driver is on the user's machine, not on this one.
            command.append("-Wl,--allow-shlib-undefined")
        return [*command, *map(str, inputs)]

    def run_time_dirs(self, library_dirs: Iterable[Path]) -> list[Path]:
        runtime = self._own_file("libstdc++.so")
        return without_system_folders([*library_dirs, *([runtime.parent] if runtime else [])])

    @cached_property
    def inherited_flags(self) -> list[str]:
        """What is harmless of CPPFLAGS and CXXFLAGS: hardening, tuning, the user's own."""
        return [
            flag
            for flag in self.compile_flags
            if not _OVERRULED.fullmatch(flag)
            # Without optimisation, glibc warns about this in every file.
            and not (self.config.debug and flag.startswith("-D_FORTIFY_SOURCE"))
        ]

    def path_flags(self, outside_dirs: Iterable[Path]) -> list[str]:
        """Keep this machine's folders out of __FILE__ and of debug information."""
        maps = {self._installation: "compiler", **dict.fromkeys(outside_dirs, "include")}
        return [f"-ffile-prefix-map={folder}={name}" for folder, name in maps.items()]

    @cached_property
    def _link_flags_without_search_path(self) -> list[str]:
        flags = [flag for flag in self.link_flags if not _RPATH.fullmatch(flag)]
        # conda's GCC adds its own folder to every RPATH, unless it is given this file.
        plain_specs = self._own_file("builtin.specs")
        return [f"-specs={plain_specs}", *flags] if plain_specs else flags

    @cached_property
    def _installation(self) -> Path:
        return Path(self.command[0]).resolve().parent.parent

    @property
    def _is_clang(self) -> bool:
        return "clang" in self.version

    @property
    def _openmp(self) -> list[str]:
        return ["-fopenmp"] if self.config.use_openmp else []

    def _own_file(self, name: str) -> Path | None:
        path = Path(ask([*self.command, f"-print-file-name={name}"]).strip())
        return path.resolve() if path.is_absolute() else None


def without_system_folders(folders: Iterable[Path]) -> list[Path]:
    """Drop repeats, and the folders that are searched anyway: naming those upsets the order."""
    return [path for path in dict.fromkeys(folders) if not _SYSTEM_FOLDERS.fullmatch(str(path))]


def _preprocessor_flags(preprocessing: Preprocessing, joint: str) -> list[str]:
    return [
        *(f"-D{name}={value}" for name, value in preprocessing.definitions.items()),
        *(f"-I{folder}" for folder in preprocessing.include_dirs),
        *(f"-isystem{joint}{at}" for at in without_system_folders(preprocessing.outside_dirs)),
        *(word for header in preprocessing.forced_headers for word in ("-include", header)),
    ]


def _through_nvcc(flag: str) -> str:
    """Escape a word twice: for the shell that nvcc starts, and for nvcc's own list syntax."""
    for_shell = re.sub(r"([^\w@%+=:,./-])", r"\\\1", flag)
    return re.sub(r'([\\,"])', r"\\\1", for_shell)
