"""The pip wheel: the staged Python package, with the library, its headers and its needs inside."""

import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mxforge.staging.dist_info import write_dist_info
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, replacing
from mxforge.support.paths import project_root

# The libraries that recipe/runtime-licenses covers.
_LICENSED = ("libopenblas", "libgfortran", "libgomp", "libquadmath")
# The terms of all that the two NOTICE files list: Apache's library, and those four.
_LICENSE = (
    "Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND BSL-1.0 AND IJG AND Libpng AND libtiff "
    "AND Zlib AND MPL-2.0 AND LGPL-2.1-or-later AND LGPL-3.0-or-later "
    "AND GPL-3.0-or-later WITH GCC-exception-3.1"
)


@dataclass(frozen=True)
class PipWheel:
    """One wheel of MXNet. `manylinux` is a policy such as manylinux_2_17."""

    mxnet_version: str
    manylinux: str
    architecture: str

    @property
    def version(self) -> str:
        """The name `mxnet` on PyPI is Apache's, so a local version marks this as another build."""
        return f"{self.mxnet_version}+mxforge"

    @property
    def platform_tag(self) -> str:
        return f"{self.manylinux}_{self.architecture}"

    @property
    def file_name(self) -> str:
        return f"mxnet-{self.version}-py3-none-{self.platform_tag}.whl"


def runtime_licenses() -> dict[str, Path]:
    return files_under(project_root() / "recipe/runtime-licenses")


def libraries_to_bundle(library_dirs: Sequence[Path]) -> list[Path]:
    patterns = [f"{name}.so.[0-9]" for name in _LICENSED]
    return [path for folder in library_dirs for each in patterns for path in folder.glob(each)]


def write_wheel(wheel: PipWheel, stage: Path, library_dirs: Sequence[Path], folder: Path) -> Path:
    """Make the wheel in `folder`, from the staged packages and the libraries in `library_dirs`."""
    with replacing(folder / wheel.file_name) as result, tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        _assemble(wheel, stage, scratch / "contents")
        with zipfile.ZipFile(scratch / wheel.file_name, "w", strict_timestamps=False) as archive:
            for member, path in files_under(scratch / "contents").items():
                archive.write(path, member)
        repaired = _repair(scratch / wheel.file_name, library_dirs)
        _check_tag(wheel, repaired)
        _check_licensed(repaired)
        shutil.move(repaired, result)
    return folder / wheel.file_name


def _assemble(wheel: PipWheel, stage: Path, contents: Path) -> None:
    shutil.copytree(stage / "mxnet/site-packages/mxnet", contents / "mxnet")
    shutil.copytree(stage / "mxnet-cpp-dev/include", contents / "mxnet/include")
    for library in (stage / "libmxnet/lib").glob("*.so"):
        shutil.copy(library, contents / "mxnet")
    licenses = files_under(stage / "licenses")
    licenses |= {f"runtime/{name}": path for name, path in runtime_licenses().items()}
    texts = {f"licenses/{name}": path.read_bytes() for name, path in licenses.items()}
    write_dist_info(contents, wheel.version, f"py3-none-{wheel.platform_tag}", texts, _LICENSE)


def _repair(plain: Path, library_dirs: Sequence[Path]) -> Path:
    """Have auditwheel bring in the libraries that manylinux does not promise."""
    folder = plain.with_name("repaired")
    # --plat would also check the tag, but it takes only those of the machine that it runs on.
    process.output_of(
        ["auditwheel", "repair", "--no-update-tags", "--wheel-dir", folder, plain],
        env={**os.environ, "LD_LIBRARY_PATH": os.pathsep.join(map(str, library_dirs))},
    )
    return folder / plain.name


def _check_tag(wheel: PipWheel, repaired: Path) -> None:
    report = " ".join(process.output_of(["auditwheel", "show", repaired]).split())
    met = re.search(rf'platform tag: "manylinux_2_(\d+)_{wheel.architecture}"', report)
    if not met or int(met[1]) > int(wheel.manylinux.removeprefix("manylinux_2_")):
        raise MxforgeError(
            f"the wheel does not meet {wheel.platform_tag}. Build against older libraries, or "
            f"raise `manylinux` in recipe/platforms.yaml. auditwheel says: {report}"
        )


def _check_licensed(repaired: Path) -> None:
    with zipfile.ZipFile(repaired) as archive:
        bundled = [path.name for path in zipfile.Path(archive, "mxnet.libs/").iterdir()]
    if unknown := [name for name in bundled if not name.startswith(_LICENSED)]:
        raise MxforgeError(
            f"the wheel would hold {', '.join(unknown)}, for which recipe/runtime-licenses has no "
            "licence. Build against conda-forge's libopenblas and libgomp."
        )
