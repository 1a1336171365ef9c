"""What an origin hands to the rest of the graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Libmxnet:
    """The library and what goes with it. Nothing after this knows where they came from."""

    library: Path
    """A target of the graph."""
    checked: Path
    """A target that is made once the library has loaded and shown the features asked for."""
    library_dirs: tuple[Path, ...]
    """Where the libraries that it needs are, the GPU driver aside."""
    headers: Mapping[str, Path]
    """Each file's name under include/, such as dmlc/base.h, and where it is. Some are targets."""
    include_dirs: tuple[Path, ...]
    """Folders in which a compiler finds the headers by those names."""
    definitions: Mapping[str, str]
    """The macros with which the library was compiled, as far as its headers read them."""
    python_package: Path
    licenses: tuple[Path, ...]
    companions: tuple[Path, ...] = ()
    """Targets that the library loads from its own folder."""
    programs: tuple[Path, ...] = ()
    """Targets that belong in bin/."""
    import_library: Path | None = None
    """What Windows programs link to."""
    saved_registry: Path | None = None
    """The library's operators, if this machine cannot load it to ask."""
    lib_api_source: Path | None = None
    """What libraries of custom operators compile in. Before 1.8, the header has it all."""
    cpp_package: Path | None = None
    julia_package: Path | None = None
