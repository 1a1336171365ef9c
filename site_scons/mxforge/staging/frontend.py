"""The C++ frontend of a build: its headers, the generated ones, and the examples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config.platforms import Platform
from mxforge.origin.libmxnet import Libmxnet
from mxforge.scheduling.job import Job
from mxforge.support import process
from mxforge.support.files import files_under, replacing
from mxforge.support.paths import project_root
from mxforge.toolchain.compiler import Toolchain, ask

PREDICTOR_OBJECT = "examples/predictor.cpp.o"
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
    written = {
        name: path
        for name, path in files_under(package / "include").items()
        if path.suffix in (".h", ".hpp")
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


def frontend_jobs(
    frontend: Frontend, libmxnet: Libmxnet, toolchain: Toolchain, build_dir: Path
) -> Iterator[Job]:
    include_dirs = (*frontend.include_dirs, *libmxnet.include_dirs)
    tracked = (*include_dirs, *toolchain.users_include_dirs)
    versions = (toolchain.version, *toolchain.steering)

    def compiling(source: Path, *flags: str, light: bool = False) -> Job:
        made = build_dir / "examples" / f"{source.name}.o"
        compiler = toolchain.compile_example(include_dirs, source, light)
        command = (*compiler, *flags, *toolchain.output(made))
        place = (build_dir, (source,), made)
        return Job("example", source.name, command, *place, toolchain, tracked, versions)

    if frontend.predictor_library:
        yield compiling(project_root() / "cpp-package/src/predictor.cpp", "-fPIC")
    # Linked first, so that its optimised copies of inline functions are the ones kept.
    shared = [compiling(frontend.shared_source)] if frontend.shared_source else []
    yield from shared
    flags = ["-DMXNET_EXAMPLE_LINKS_SHARED"] if shared else []
    for program, source in frontend.examples.items():
        yield (own := compiling(source, *flags, light=bool(shared)))
        objects = (job.output for job in (*shared, own))
        inputs = (*objects, libmxnet.import_library or libmxnet.library)
        linker = toolchain.link_example(inputs, libmxnet.library_dirs)
        command, place = (*linker, *toolchain.output(program, True)), (build_dir, inputs, program)
        yield Job("link", program.name, command, *place, toolchain, versions=versions)


def archive(toolchain: Toolchain, member: Path, library: Path) -> None:
    archiver = ask([*toolchain.command, "-print-prog-name=ar"]).strip()
    with replacing(library) as scratch:
        # D leaves out times and owners, so that the same object gives the same bytes.
        process.output_of([archiver, "rcsD", scratch, member])
