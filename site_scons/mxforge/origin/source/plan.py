"""Every job that turns a source tree into libmxnet and im2rec."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.source import tree
from mxforge.origin.source.jobs import Job, object_path
from mxforge.origin.source.onednn import OneDnn
from mxforge.origin.source.preflight import Build
from mxforge.toolchain import definitions, gnu, msvc, nvcc
from mxforge.toolchain.dependencies import DRIVER_STUB, OPENCV
from mxforge.toolchain.preprocessing import Preprocessing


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
    return Libmxnet(
        library=build_dir / platform.library,
        import_library=build_dir / platform.import_libraries[0] if platform.is_windows else None,
        checked=build_dir / "features.json",
        library_dirs=_library_dirs(build),
        headers=headers,
        include_dirs=tuple(include_dirs),
        definitions=definitions.header_definitions(build.config),
        python_package=root / "python/mxnet",
        licenses=tree.licenses(root),
        programs=(im2rec,) if build.config.use_opencv else (),
        cpp_package=cpp_package if cpp_package.is_dir() else None,
        julia_package=julia_package if julia_package.is_dir() else None,
    )


def plan_jobs(build: Build, onednn: OneDnn | None, libmxnet: Libmxnet) -> list[Job]:
    config, machine, sources = build.config, build.machine, build.sources
    # nnvm and dmlc-core read none of MXNet's switches, so changing one leaves them alone.
    for_nnvm = Preprocessing(definitions.common_definitions(config), tree.INCLUDE_DIRS)
    for_dmlc = replace(for_nnvm, definitions={**for_nnvm.definitions, **definitions.DMLC_OWN})
    for_mxnet = Preprocessing(
        definitions.mxnet_definitions(config),
        ((tree.ONEDNN / "include",) if onednn else ()) + tree.INCLUDE_DIRS,
        ((onednn.include_dir,) if onednn else ()) + machine.include_dirs,
    )
    dmlc = _compile(build, sources.dmlc, for_dmlc)
    objects = [
        *_compile(build, sources.mxnet, for_mxnet),
        *_compile(build, sources.nnvm, for_nnvm),
        *(_compile(build, sources.cuda, for_mxnet, cuda=True) if config.use_cuda else ()),
        *dmlc,
    ]
    built = [job.output for job in objects] + ([onednn.archive] if onednn else [])
    libraries = [path for found in machine.dependencies.values() for path in found.libraries]
    jobs = [*objects, _link(build, libmxnet.library, built, libraries)]
    for program in libmxnet.programs:
        main = _compile(build, [tree.IM2REC], for_mxnet)
        built = [job.output for job in main + dmlc]
        jobs += [*main, _link(build, program, built, machine.dependencies[OPENCV].libraries)]
    return jobs


def _compile(
    build: Build, sources: Iterable[Path], preprocessing: Preprocessing, cuda: bool = False
) -> list[Job]:
    config, machine, build_dir = build.config, build.machine, build.settings.build_dir
    versions = [machine.compiler.version]
    if preprocessing.outside_dirs:
        versions.append(machine.headers_digest())
    toolkit = machine.toolkit if cuda else None
    if toolkit:
        versions.append(toolkit.build)
        command = nvcc.compile_command(
            toolkit, machine.architectures, machine.compiler, config, preprocessing
        )
    elif config.platform.is_windows:
        command = msvc.compile_command(machine.compiler, config, preprocessing)
    else:
        command = gnu.compile_command(machine.compiler, config, preprocessing)
        if config.debug:
            command.append(f"-fdebug-prefix-map={build.root}=.")
    scanned = (
        *(build.root / folder for folder in preprocessing.include_dirs),
        *(folder for folder in preprocessing.outside_dirs if folder not in machine.include_dirs),
    )
    return [
        Job(
            kind="cuda" if cuda else "c++",
            name=str(source),
            command=(*command, *(nvcc.source_words(toolkit, source) if toolkit else [str(source)])),
            folder=build.root,
            inputs=(build.root / source,),
            output=object_path(build_dir, source),
            include_dirs=scanned,
            versions=tuple(versions),
        )
        for source in sources
    ]


def _link(build: Build, output: Path, built: Sequence[Path], libraries: Sequence[Path]) -> Job:
    build_dir, compiler = build.settings.build_dir, build.machine.compiler
    is_library = output.suffix in (".so", ".dll")
    rpath = [str(folder) for folder in _library_dirs(build)]
    if build.settings.relocatable:
        rpath = ["$ORIGIN" if is_library else "$ORIGIN/../lib"]
    inputs = [*(path.relative_to(build_dir) for path in built), *libraries]
    if build.config.platform.is_windows:
        command = msvc.link_command(compiler, build.config, inputs, is_library)
    else:
        soname = output.name if is_library else None
        command = gnu.link_command(compiler, build.config, inputs, rpath, soname)
    return Job(
        kind="link",
        name=output.name,
        command=tuple(command),
        folder=build_dir,
        inputs=tuple(built),
        output=output,
        versions=(compiler.version, *(path.resolve().name for path in libraries)),
    )


def _library_dirs(build: Build) -> tuple[Path, ...]:
    folders = [
        library.parent
        for requirement, found in build.machine.dependencies.items()
        if requirement is not DRIVER_STUB
        for library in found.libraries
    ]
    if build.config.platform.is_windows:
        # DLLs are in bin/, beside the lib/ of their import libraries.
        folders = [folder.with_name("bin") for folder in folders]
        return tuple(folder for folder in dict.fromkeys(folders) if folder.is_dir())
    runtime = build.machine.compiler.runtime_dir
    return tuple(gnu.without_system_folders([*folders, *([runtime] if runtime else [])]))
