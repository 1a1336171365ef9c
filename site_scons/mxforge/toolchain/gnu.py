"""Command lines for GCC and compilers that take its flags. Callers add `-o FILE`."""

import re
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxforge.config import BuildConfig
from mxforge.support.errors import MxforgeError
from mxforge.toolchain.preprocessing import Preprocessing
from mxforge.toolchain.programs import output_of

# The standard of the makers' wheels and of every known build that needed no patch.
STANDARD = "11"
# The options decide these, whatever conda's activation says. Hidden visibility would also hide
# the C API, which has no export attribute on Linux.
_OVERRULED = re.compile(r"-std=.*|-O.?|-Ofast|-fvisibility.*|-[DU]NDEBUG(=.*)?|-fopenmp")
# conda's maps hold the package's name and version, and ours cover the same folders.
_PREFIX_MAP = re.compile(r"-f(debug|file|macro)-prefix-map=.*")
_RPATH = re.compile(r"-Wl,-rpath[,=].*")
_SYSTEM_FOLDERS = re.compile(r"/usr/include|(/usr)?/lib(64|/x86_64-linux-gnu)?")


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    """The compiler's path, and any words that CXX has after it."""
    version: str
    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    runtime_dir: Path | None = None
    """Where its libstdc++ is."""
    plain_specs: Path | None = None
    """conda's GCC adds its own folder to every RPATH, unless it is given this file."""


def find_compiler(environment: Mapping[str, str]) -> Compiler:
    name, *arguments = words(environment, "CXX") or ["g++"]
    where = "CXX" if environment.get("CXX") else "the default for CXX"
    command = (str(Path(shutil.which(name) or name).absolute()), *arguments)
    try:
        version = output_of([*command, "--version"]).partition("\n")[0]
        runtime, specs = (
            Path(output_of([*command, f"-print-file-name={file}"]).strip())
            for file in ("libstdc++.so", "builtin.specs")
        )
    except MxforgeError as error:
        raise MxforgeError(
            f"the C++ compiler '{name}' ({where}) does not run: {error}. "
            "Run this through ./run, or set CXX to GCC 11."
        ) from None
    return Compiler(
        command,
        version,
        compile_flags=(*words(environment, "CPPFLAGS"), *words(environment, "CXXFLAGS")),
        link_flags=tuple(words(environment, "LDFLAGS")),
        runtime_dir=runtime.resolve().parent if runtime.is_absolute() else None,
        plain_specs=specs.resolve() if specs.is_absolute() else None,
    )


def compile_command(
    compiler: Compiler, config: BuildConfig, preprocessing: Preprocessing
) -> list[str]:
    return [
        *compiler.command,
        f"-std=gnu++{STANDARD}",
        *preprocessor_flags(preprocessing),
        *code_flags(compiler, config),
        *path_flags(compiler, preprocessing),
        *("-Wall", "-Wno-unknown-pragmas", "-Wno-sign-compare"),
        *(["-Wno-braced-scalar-init"] if "clang" in compiler.version else []),
        "-c",
    ]


def preprocessor_flags(preprocessing: Preprocessing) -> list[str]:
    outside = without_system_folders(preprocessing.outside_dirs)
    return [
        *(f"-D{name}={value}" for name, value in preprocessing.definitions.items()),
        *(f"-I{folder}" for folder in preprocessing.include_dirs),
        *(word for folder in outside for word in ("-isystem", str(folder))),
    ]


def code_flags(compiler: Compiler, config: BuildConfig) -> list[str]:
    return [
        *inherited_flags(compiler, config),
        *(("-O0", "-g") if config.debug else ("-O3",)),
        *("-fPIC", "-pthread"),
        *(["-fopenmp"] if config.use_openmp else []),
        # conda's -march implies SSE3, so leaving the flag out would not be enough.
        "-msse3" if config.use_sse else "-mno-sse3",
        *(["-mf16c"] if config.use_f16c else []),
    ]


def inherited_flags(compiler: Compiler, config: BuildConfig) -> list[str]:
    """Return what is harmless of CPPFLAGS and CXXFLAGS: hardening, tuning, the user's own."""
    return [
        flag
        for flag in compiler.compile_flags
        if not (_OVERRULED.fullmatch(flag) or _PREFIX_MAP.fullmatch(flag))
        # Without optimisation, glibc warns about this in every file.
        and not (config.debug and flag.startswith("-D_FORTIFY_SOURCE"))
    ]


def path_flags(compiler: Compiler, preprocessing: Preprocessing) -> list[str]:
    """Keep this machine's folders out of __FILE__ and of debug information."""
    installation = Path(compiler.command[0]).resolve().parent.parent
    maps = {installation: "compiler", **dict.fromkeys(preprocessing.outside_dirs, "include")}
    return [f"-ffile-prefix-map={folder}={name}" for folder, name in maps.items()]


def link_command(
    compiler: Compiler,
    config: BuildConfig,
    inputs: Sequence[Path],
    rpath: Sequence[str],
    soname: str | None = None,
) -> list[str]:
    """Link a program or, given `soname`, a library.

    Objects go straight to the linker: from an archive it would drop the self-registering ones.
    """
    return [
        *compiler.command,
        *([f"-specs={compiler.plain_specs}"] if compiler.plain_specs else []),
        *(flag for flag in compiler.link_flags if not _RPATH.fullmatch(flag)),
        *(("-shared", f"-Wl,-soname,{soname}") if soname else ("-Wl,--allow-shlib-undefined",)),
        *([] if config.debug else ["-Wl,--strip-all"]),
        # The local symbols name nvcc's temporary files.
        *(["-Wl,--discard-all"] if config.debug and config.use_cuda else []),
        *("-Wl,--as-needed", "-Wl,--disable-new-dtags"),
        # -Wl would split a path at its commas.
        *(("-Xlinker", f"-rpath={':'.join(rpath)}") if rpath else ()),
        *map(str, inputs),
        *(["-fopenmp"] if config.use_openmp else []),
        *("-pthread", "-ldl", "-lrt", "-lm"),
    ]


def without_system_folders(folders: Iterable[Path]) -> list[Path]:
    """Drop repeats, and the folders that are searched anyway: naming those upsets the order."""
    return [path for path in dict.fromkeys(folders) if not _SYSTEM_FOLDERS.fullmatch(str(path))]


def words(environment: Mapping[str, str], variable: str) -> list[str]:
    try:
        return shlex.split(environment.get(variable, ""))
    except ValueError:
        raise MxforgeError(f"{variable} has an unclosed quote: {environment[variable]}") from None
