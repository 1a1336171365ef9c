"""Which file goes to which package."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from mxforge.config.platforms import Platform
from mxforge.fetch import patches
from mxforge.frontend import Frontend
from mxforge.origin.libmxnet import Libmxnet
from mxforge.support.files import files_under, replacing_folder
from mxforge.support.paths import project_root

Files = Mapping[str, Path]
"""Each file's name in the prefix, and where it is now."""


def native_packages(
    libmxnet: Libmxnet, frontend: Frontend, consumer_files: Files, platform: Platform
) -> dict[str, Files]:
    """The files of each package but `mxnet`, which is the Python package and nothing else."""
    julia = files_under(libmxnet.julia_package) if libmxnet.julia_package else {}
    importing, lib_api = libmxnet.import_library, libmxnet.lib_api_source
    predictor = frontend.predictor_library
    packages = {
        "libmxnet": {
            platform.library: libmxnet.library,
            **{f"lib/{library.name}": library for library in libmxnet.companions},
            **{f"bin/{program.name}": program for program in libmxnet.programs},
            **_within("share/licenses/libmxnet", license_files(libmxnet)),
        },
        "mxnet-cpp-dev": {
            **_within("include", {**libmxnet.headers, **frontend.headers}),
            **(dict.fromkeys(platform.import_libraries, importing) if importing else {}),
            **({f"lib/{predictor.name}": predictor} if predictor else {}),
            **consumer_files,
            **({"share/mxnet/src/lib_api.cc": lib_api} if lib_api else {}),
            **_within("share/mxnet/examples", frontend.example_sources),
            **_within("share/mxnet/julia", julia),
            "share/mxnet/operators.json": frontend.registry,
        },
        "mxnet-cpp-examples": {f"bin/{program.name}": program for program in frontend.examples},
    }
    return {
        package: {platform.root + name: path for name, path in files.items()}
        for package, files in packages.items()
    }


def license_files(libmxnet: Libmxnet) -> Files:
    """What each package carries under info/licenses, and libmxnet also installs."""
    files = {"mxforge/LICENSE": project_root() / "LICENSE"}
    for path in libmxnet.licenses:
        # Bundled projects all call theirs LICENSE.
        clashes = sum(other.name == path.name for other in libmxnet.licenses) > 1
        files[f"mxnet/{path.parent.name}/{path.name}" if clashes else f"mxnet/{path.name}"] = path
    return files


def stage(files: Files, folder: Path) -> None:
    """Replace `folder` with one that holds exactly `files`, with MXNet's headers patched."""
    with replacing_folder(folder) as scratch:
        for name, source in files.items():
            copy = scratch / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
        for name in files:
            if name.endswith("include/mxnet/c_api.h"):
                patches.apply(
                    patches.header_patches(), (scratch / name).parents[1], files[name].parents[1]
                )


def _within(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": path for name, path in files.items()}
