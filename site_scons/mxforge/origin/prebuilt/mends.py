"""The library that corrects the faults of Apache's binary, built from mends/."""

from pathlib import Path

from mxforge.origin.libmxnet import Libmxnet
from mxforge.scheduling.job import Job
from mxforge.support.paths import project_root
from mxforge.toolchain.compiler import Preprocessing, Toolchain

LIBRARY = "libmxnet-mends.so"
ENTRY_POINT = "mxforge_after_mxnet"

_DEFINITIONS = {
    "MXFORGE_SEPARATE_LIBRARY": "1",
    # The mends call neither BLAS nor CUDA, and no class that they touch depends on these.
    **dict.fromkeys(("MSHADOW_USE_CBLAS", "MSHADOW_USE_MKL", "MSHADOW_USE_CUDA"), "0"),
    **dict.fromkeys(("MSHADOW_USE_CUDNN", "MXNET_USE_CUDA", "MXNET_USE_CUDNN"), "0"),
}
# Apache's wheel for Arm comes from GCC 10, whose classes are laid out as today's.
_BUILT_WITH_GCC48 = ("linux-64",)


def jobs(libmxnet: Libmxnet, toolchain: Toolchain, build_dir: Path) -> list[Job]:
    folder, (headers,) = project_root() / "mends", libmxnet.include_dirs
    source, exports = folder / "mends.cc", folder / "exports.map"
    compiled, library = build_dir / "mends/mends.o", libmxnet.library.with_name(LIBRARY)
    versions = (toolchain.version, *toolchain.steering)

    definitions = {**libmxnet.definitions, **_DEFINITIONS}
    if toolchain.config.target_platform in _BUILT_WITH_GCC48:
        definitions["MXFORGE_GCC48_LAYOUT"] = "1"
    preprocessing = Preprocessing(definitions, (), (headers, headers / "mkldnn"))
    compiler = toolchain.compile(preprocessing, Path(source.name), folder)
    # The mends only choose among the library's kernels, so they need little optimisation.
    compiling = (*compiler, "-O1", *toolchain.output(compiled))

    linking = (
        *toolchain.link([compiled], ["$ORIGIN"], LIBRARY),
        # libmxnet needs this library and provides the rest, all of which must be there at load.
        *("-Wl,-z,undefs", "-Wl,-z,now"),
        *("-Xlinker", f"--version-script={exports}"),
        *toolchain.output(library, True),
    )
    return [
        Job(
            "other",
            source.name,
            compiling,
            folder,
            (source,),
            compiled,
            toolchain,
            (folder,),
            versions,
        ),
        Job(
            "link",
            LIBRARY,
            linking,
            build_dir,
            (compiled, exports),
            library,
            toolchain,
            (),
            versions,
        ),
    ]
