"""libmxnet-predictor.a, which programs may link in place of compiling the predictor's headers."""

from pathlib import Path

from mxforge.origin.libmxnet import Libmxnet
from mxforge.scheduling.job import Job
from mxforge.staging.frontend import Frontend
from mxforge.support import process
from mxforge.support.files import replacing
from mxforge.support.paths import project_root
from mxforge.toolchain.interface import Toolchain, ask


def compile_job(
    frontend: Frontend, libmxnet: Libmxnet, toolchain: Toolchain, build_dir: Path
) -> Job:
    source, made = project_root() / "cpp-package/src/predictor.cpp", build_dir / "predictor.o"
    include_dirs = (*frontend.include_dirs, *libmxnet.include_dirs)
    command = (*toolchain.compile_example(include_dirs, source), "-fPIC", *toolchain.output(made))
    tracked = (*include_dirs, *toolchain.users_include_dirs)
    versions = (toolchain.version, *toolchain.steering)
    return Job(
        "example", source.name, command, build_dir, (source,), made, toolchain, tracked, versions
    )


def archive(job: Job, library: Path) -> None:
    archiver = ask([*job.toolchain.command, "-print-prog-name=ar"]).strip()
    with replacing(library) as scratch:
        # D leaves out times and owners, so that the same object gives the same bytes.
        process.output_of([archiver, "rcsD", scratch, job.output])
