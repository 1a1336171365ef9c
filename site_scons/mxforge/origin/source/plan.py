"""Every job that turns a source tree into libmxnet and im2rec."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mxforge.origin import features
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.source import prelude, tree
from mxforge.origin.source.onednn import OneDnn
from mxforge.origin.source.preflight import Build
from mxforge.scheduling.job import Job
from mxforge.support.console import warn
from mxforge.support.paths import project_root
from mxforge.toolchain.compiler import OWN_HEADERS, Preprocessing

_PRELUDE, _LENDER = "mxforge_prelude.h", "mxforge_lender.cuh"
# mxforge_lender.cuh includes the file to compile, so nvcc needs a main file that adds nothing. Its
# path is part of ccache's key, so it is a header of the tree, which its include guard empties.
_EMPTY_MAIN = Path("include/mxnet/base.h")
_INSTANTIATED = re.compile(rb"template\s+void\s+[\w:]*DnsCsrDnsOp")
# A precompiled header changes the debug information.
_DEBUG_FLAG = re.compile(r"-g(?!0)")


def describe(build: Build, onednn: OneDnn | None) -> Libmxnet:
    """Return what the jobs will have made."""
    root, build_dir = build.root, build.settings.build_dir
    headers = tree.public_headers(root)
    include_dirs = [root / folder.parent for folder in tree.HEADER_FOLDERS.values()]
    if onednn:
        own = {**tree.headers_under(onednn.source / "include"), **onednn.generated_headers}
        headers |= {f"mkldnn/{name}": path for name, path in own.items()}
        include_dirs += [onednn.source / "include", onednn.include_dir]
    platform = build.config.platform
    im2rec = build_dir / f"bin/im2rec{platform.program_suffix}"
    cpp_package, julia_package = root / "cpp-package", root / "julia"
    lib_api = root / "src/lib_api.cc"
    return Libmxnet(
        library=build_dir / platform.library,
        import_library=next((build_dir / name for name in platform.import_libraries), None),
        checked=build_dir / "features.json",
        library_dirs=_library_dirs(build),
        headers=headers,
        include_dirs=tuple(include_dirs),
        definitions=features.header_definitions(build.config),
        python_package=root / "python/mxnet",
        licenses=tree.licenses(root),
        programs=(im2rec,) if build.config.use_opencv else (),
        lib_api_source=lib_api if lib_api.is_file() else None,
        cpp_package=cpp_package if cpp_package.is_dir() else None,
        julia_package=julia_package if julia_package.is_dir() else None,
    )


def plan_jobs(build: Build, onednn: OneDnn | None, libmxnet: Libmxnet) -> list[Job]:
    config, machine, sources = build.config, build.machine, build.sources
    for_nnvm = Preprocessing(features.common_definitions(config), tree.INCLUDE_DIRS)
    for_dmlc = replace(for_nnvm, definitions={**for_nnvm.definitions, **features.DMLC_OWN})
    for_mxnet = Preprocessing(
        features.mxnet_definitions(config),
        ((tree.ONEDNN / "include",) if onednn else ()) + tree.INCLUDE_DIRS,
        ((onednn.include_dir,) if onednn else ()) + machine.include_dirs,
    )
    if config.use_cuda and config.toolkit.forced_headers:
        for_mxnet = _forcing(for_mxnet, *config.toolkit.forced_headers)
    header, own = _mxnets_own(build, for_mxnet)
    dmlc = [_compile(build, source, for_dmlc) for source in sources.dmlc]
    objects = [
        *own,
        *(_compile(build, source, for_nnvm) for source in sources.nnvm),
        *(_compile_cuda(build, source, for_mxnet) for source in sources.cuda if config.use_cuda),
        *dmlc,
        # Last, so that every operator has registered by the time that the mends wrap it.
        *_compile_mends(build, for_mxnet),
    ]
    built = [job.output for job in objects]
    if onednn:
        built.append(onednn.archive)
    if script := linker_script(build):
        built.append(script)
    libraries = [path for found in machine.dependencies.values() for path in found.libraries]
    jobs = [*header, *objects, _link(build, libmxnet, libmxnet.library, built, libraries)]
    for program in libmxnet.programs:
        main = _compile(build, tree.IM2REC, for_mxnet)
        built = [job.output for job in (main, *dmlc)]
        opencv = machine.dependencies["OpenCV"].libraries
        jobs += [main, _link(build, libmxnet, program, built, opencv)]
    return jobs


def object_path(build_dir: Path, source: Path) -> Path:
    """Keep folder and extension: x.cc sits beside x.cu, and base names repeat."""
    return build_dir / "objects" / f"{source}.o"


def linker_script(build: Build) -> Path | None:
    """Return where the version script goes. A DLL needs none, as it exports only what is marked."""
    is_elf = build.config.platform.binary_format == "elf"
    return build.settings.build_dir / "objects/exports.ld" if is_elf else None


def _mxnets_own(build: Build, plain: Preprocessing) -> tuple[list[Job], list[Job]]:
    """Return the job for the precompiled header if there is one, and those of the .cc files."""
    jobs = {source: _compile(build, source, plain) for source in build.sources.mxnet}
    flags = build.machine.toolchain.compile_flags
    is_debug = build.config.debug or any(map(_DEBUG_FLAG.match, flags))
    if build.settings.speed.pch and is_debug:
        warn(f"{build.settings.where['pch']} asks for a precompiled header, but -g rules it out")
    if is_debug or not build.settings.speed.pch:
        return [], list(jobs.values())
    output = build.settings.build_dir / "pch" / f"{_PRELUDE}.gch"
    # GCC takes a precompiled header only if it comes first.
    bare = replace(plain, forced_headers=())
    first = replace(bare, outside_dirs=(output.parent, *plain.outside_dirs))
    for source in jobs:
        if prelude.suits(source, build.root, plain):
            job = _compile(build, source, _forcing(first, _PRELUDE, *plain.forced_headers))
            jobs[source] = replace(job, precompiled=output)
    header = _compile(build, OWN_HEADERS / _PRELUDE, bare, output)
    return [replace(header, kind="header", name=prelude.HEADER)], list(jobs.values())


def _compile(
    build: Build, source: Path, preprocessing: Preprocessing, output: Path | None = None
) -> Job:
    command = build.machine.toolchain.compile(preprocessing, source, build.root)
    return _job(build, source, preprocessing, command, output)


def _compile_mends(build: Build, for_mxnet: Preprocessing) -> list[Job]:
    """Return the job for our corrections of MXNet's operators, which exist for Linux only."""
    if build.config.platform.is_windows or tree.REGISTRY not in build.sources.nnvm:
        return []
    source = project_root() / "mends/mends.cc"
    preprocessing = replace(for_mxnet, outside_dirs=(*for_mxnet.outside_dirs, source.parent))
    output = object_path(build.settings.build_dir, Path("mends", source.name))
    # Its path differs between checkouts, so it is not cached as the tree's files are.
    return [replace(_compile(build, source, preprocessing, output), kind="other", name=source.name)]


def _compile_cuda(build: Build, source: Path, preprocessing: Preprocessing) -> Job:
    toolkit, host, main = build.machine.toolkit, build.machine.toolchain, source
    assert toolkit
    preprocessing = toolkit.prepare(preprocessing)
    if source == tree.LENDER and not _INSTANTIATED.search((build.root / source).read_bytes()):
        preprocessing, main = _forcing(preprocessing, _LENDER), _EMPTY_MAIN
    command = toolkit.compile(host, preprocessing, main, build.config.architectures)
    job = _job(build, source, preprocessing, command)
    versions = (*job.versions, toolkit.version, *toolkit.steering)
    return replace(job, kind="cuda", command=(*command, "-o", str(job.output)), versions=versions)


def _job(
    build: Build,
    source: Path,
    preprocessing: Preprocessing,
    command: Sequence[str],
    output: Path | None = None,
) -> Job:
    machine, toolchain = build.machine, build.machine.toolchain
    output = output or object_path(build.settings.build_dir, source)
    outside = [
        folder for folder in preprocessing.outside_dirs if folder not in machine.include_dirs
    ]
    folders = (*preprocessing.include_dirs, *outside, *toolchain.users_include_dirs)
    return Job(
        kind="c++",
        name=str(source),
        command=(*command, *toolchain.output(output)),
        folder=build.root,
        inputs=(build.root / source, *(OWN_HEADERS / at for at in preprocessing.forced_headers)),
        output=output,
        toolchain=toolchain,
        include_dirs=folders,
        versions=(toolchain.version, *toolchain.steering, machine.headers_digest),
    )


def _forcing(given: Preprocessing, *headers: str) -> Preprocessing:
    folders = tuple(dict.fromkeys((*given.outside_dirs, OWN_HEADERS)))
    return replace(given, outside_dirs=folders, forced_headers=(*given.forced_headers, *headers))


def _link(
    build: Build, libmxnet: Libmxnet, output: Path, built: Sequence[Path], libraries: Sequence[Path]
) -> Job:
    build_dir, toolchain = build.settings.build_dir, build.machine.toolchain
    library = output.name if output == libmxnet.library else ""
    search_path = [str(folder) for folder in libmxnet.library_dirs]
    if build.settings.relocatable:
        search_path = ["$ORIGIN" if library else "$ORIGIN/../lib"]
    inputs = [*(path.relative_to(build_dir) for path in built), *libraries]
    return Job(
        kind="link",
        name=output.name,
        command=(*toolchain.link(inputs, search_path, library), *toolchain.output(output, True)),
        folder=build_dir,
        inputs=tuple(built),
        output=output,
        toolchain=toolchain,
        versions=(toolchain.version, *toolchain.steering, *(p.resolve().name for p in libraries)),
    )


def _library_dirs(build: Build) -> tuple[Path, ...]:
    loaded = (found for found in build.machine.dependencies.values() if not found.row.is_stub)
    folders = [library.parent for found in loaded for library in found.libraries]
    return tuple(build.machine.toolchain.run_time_dirs(folders))
