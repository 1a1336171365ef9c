"""The files of a cpp-package: its headers, the generated ones, and the examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config.platforms import Platform
from mxforge.support.files import files_under
from mxforge.support.paths import project_root

_GENERATED = ("mxnet-cpp/op.h", "mxnet-cpp/op_nd.h")


@dataclass(frozen=True)
class Frontend:
    """The files of a cpp-package, written and generated."""

    registry: Path
    symbol_header: Path
    ndarray_header: Path | None
    """None with upstream's frontend, whose Operator cannot carry these wrappers."""
    headers: Mapping[str, Path]
    """Each file's name under include/ and where it is, the generated ones too."""
    include_dirs: tuple[Path, ...]
    example_sources: Mapping[str, Path]
    examples: Mapping[Path, Path]
    """Each program and its own source file."""
    shared_source: Path | None
    """The code that all of our examples link. Upstream's have none."""
    predictor_library: Path | None
    """The predictor's definitions, compiled. Windows has no one C++ ABI to compile them for."""

    @property
    def generated_headers(self) -> list[Path]:
        return [path for path in (self.symbol_header, self.ndarray_header) if path]


def describe_frontend(upstream: Path | None, build_dir: Path, platform: Platform) -> Frontend:
    """Describe our cpp-package, or a source tree's if `upstream` names one."""
    package = upstream or project_root() / "cpp-package"
    generated = build_dir / "generated"
    precompiles = not upstream and not platform.is_windows
    names = _GENERATED[:1] if upstream else _GENERATED
    written = _headers_under(package / "include")
    if not upstream:
        # Programs that do not link the compiled predictor include its implementation.
        written |= {
            f"mxnet-cpp/{name}": path for name, path in _headers_under(package / "src").items()
        }
    return Frontend(
        registry=build_dir / "operators.json",
        symbol_header=generated / _GENERATED[0],
        ndarray_header=None if upstream else generated / _GENERATED[1],
        headers={**written, **{name: generated / name for name in names}},
        # First, so that an op.h left in a source tree by another build is never seen.
        include_dirs=(generated, package / "include"),
        example_sources=files_under(package / "example"),
        examples={
            build_dir / "bin" / f"mxnet-example-{source.stem}{platform.program_suffix}": source
            for source in sorted((package / "example").glob("*.cpp"))
        },
        shared_source=None if upstream else package / "example/shared/all.cpp",
        predictor_library=build_dir / "lib/libmxnet-predictor.a" if precompiles else None,
    )


def _headers_under(folder: Path) -> dict[str, Path]:
    return {
        name: path for name, path in files_under(folder).items() if path.suffix in (".h", ".hpp")
    }
