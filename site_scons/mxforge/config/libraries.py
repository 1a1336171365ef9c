"""The libraries that a source build needs: recipe/libraries.yaml, and those of its toolkit."""

from collections.abc import Iterator

from mxforge.config.build_config import BuildConfig
from mxforge.config.options import check_values
from mxforge.config.tables import Row, named_rows


class Library(Row, frozen=True):
    """A library to look for, and what to tell the user who lacks it."""

    fix: str
    name: str = ""
    when: dict[str, str] = {}
    """The values of options with which it is needed."""
    headers: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """File names. A later version, such as libx.so.2 for libx.so, serves too."""
    optional_libraries: tuple[str, ...] = ()
    import_libraries: tuple[str, ...] = ()
    """What stands for `libraries` on a platform that has import libraries, if they differ."""
    setting: str = ""
    """The setting that, when given, is the only place to look."""
    part_of_toolkit: bool = False
    """Looked for in the CUDA toolkit, and then in the prefix."""
    maybe_in_toolkit: bool = False
    """Looked for in the prefix, and then in the CUDA toolkit."""
    is_stub: bool = False
    """Linked to, but never loaded from where it was found."""
    major_version: tuple[str, int] | None = None
    """A macro of the first header, and the value that it must have."""


LIBRARIES: dict[str, Library] = named_rows("libraries.yaml", Library)


def needed_libraries(config: BuildConfig) -> Iterator[Library]:
    for row in LIBRARIES.values():
        check_values("libraries.yaml", row.when.items())
        if row.when.items() <= config.values.items():
            yield row
    if config.use_cuda:
        cuda, fix = config.toolkit, "Point CUDA_HOME at a whole toolkit, or leave it unset."
        yield Library(fix, "CUDA", headers=cuda.headers, setting="cuda_home", part_of_toolkit=True)
        packages = ", ".join((*cuda.packages, *cuda.development_packages))
        fix = f"Install conda-forge's {packages.replace('VERSION', config.cuda_version)} there"
        if cuda.compiler == "nvidia":
            fix = "Point CUDA_PATH at a whole toolkit"
        yield Library(f"{fix}.", "CUDA's runtime", libraries=cuda.libraries, part_of_toolkit=True)
        if config.use_cuda_rtc:
            fix += ", or set use_cuda_rtc=false."
            yield Library(fix, "NVRTC", {}, ("nvrtc.h",), (cuda.nvrtc,), part_of_toolkit=True)
