"""Compiling the examples and libmxnet-predictor.a."""

from collections.abc import Iterator
from pathlib import Path

from mxforge.frontend.files import Frontend
from mxforge.origin.libmxnet import Libmxnet
from mxforge.scheduling.job import Job
from mxforge.support import process
from mxforge.support.files import replacing
from mxforge.support.paths import project_root
from mxforge.toolchain.compiler import Toolchain, ask

PREDICTOR_OBJECT = "examples/predictor.cpp.o"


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
        return Job(
            "example",
            source.name,
            command,
            build_dir,
            (source,),
            made,
            toolchain,
            tracked,
            versions,
        )

    def linking(program: Path, *compiled: Job) -> Job:
        inputs = (*(job.output for job in compiled), libmxnet.import_library or libmxnet.library)
        linker = toolchain.link_example(inputs, libmxnet.library_dirs)
        command = (*linker, *toolchain.output(program, linked=True))
        return Job(
            "link", program.name, command, build_dir, inputs, program, toolchain, versions=versions
        )

    if frontend.predictor_library:
        yield compiling(project_root() / "cpp-package/src/predictor.cpp", "-fPIC")
    shared = [compiling(frontend.shared_source)] if frontend.shared_source else []
    yield from shared
    flags = ["-DMXNET_EXAMPLE_LINKS_SHARED"] if shared else []
    for program, source in frontend.examples.items():
        own = compiling(source, *flags, light=bool(shared))
        yield own
        # The shared code comes first, so that its optimised copies of inline functions are kept.
        yield linking(program, *shared, own)


def archive(toolchain: Toolchain, member: Path, library: Path) -> None:
    archiver = ask([*toolchain.command, "-print-prog-name=ar"]).strip()
    with replacing(library) as scratch:
        # D leaves out times and owners, so that the same object gives the same bytes.
        process.output_of([archiver, "rcsD", scratch, member])
