"""Whether a source build will fit on its disk."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from mxforge.config import BuildConfig
from mxforge.origin.source.tree import Sources
from mxforge.support.capacity import MIB
from mxforge.support.console import shown
from mxforge.support.files import files_under

# Each file's code is on the disk three times: in its object, the library and the staged copy. The
# sizes come from Apache's CUDA library, with a margin for the templates that the linker merges.
_BYTES_PER_OBJECT = 4 * MIB
_BYTES_PER_ARCHITECTURE = 2 * MIB
_DEBUG_FACTOR = 5
# conda-build adds ccache's copy, the output's prefix and the package itself.
_PACKAGING_FACTOR = 1.75
# The release's .cc files, roughly, and the .cu files that Apache's library shows.
_RELEASE_CC_FILES, _RELEASE_CU_FILES = 550, 198


def disk_findings(
    config: BuildConfig, sources: Sources | None, build_dir: Path, packaging: bool
) -> Iterator[str]:
    """Yield a sentence if there is too little room. Without `sources`, assume the release's."""
    needed = _needed_bytes(config, sources, packaging)
    existing = next(folder for folder in (build_dir, *build_dir.parents) if folder.exists())
    free = shutil.disk_usage(existing).free
    # A resumed build has part of its space already.
    if free < needed and free < needed - _size_of(build_dir):
        setting = "CONDA_BLD_PATH" if packaging else "build_dir="
        yield (
            f"the disk of {build_dir} has {shown(free)} free, and this build needs about "
            f"{shown(needed)}. Free some, or choose another with {setting} or MXFORGE_CACHE."
        )


def _needed_bytes(config: BuildConfig, sources: Sources | None, packaging: bool) -> int:
    cc_files, cu_files = _RELEASE_CC_FILES, _RELEASE_CU_FILES
    if sources:
        cc_files, cu_files = len(sources.mxnet + sources.nnvm + sources.dmlc), len(sources.cuda)
    if not config.use_cuda:
        cu_files = 0
    needed = (cc_files + cu_files) * _BYTES_PER_OBJECT
    if config.debug:
        needed *= _DEBUG_FACTOR
    needed += cu_files * len(config.architectures) * _BYTES_PER_ARCHITECTURE
    return int(needed * _PACKAGING_FACTOR) if packaging else needed


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_under(folder).values())
