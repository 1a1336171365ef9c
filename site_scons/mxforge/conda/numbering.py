"""Choosing the build number, so that new contents get a new name and the same contents do not."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from mxforge.conda.package_info import read_info
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, sha256_of
from mxforge.support.paths import project_root

NUMBERS_PER_RANK = 50
"""A package's build number is its rank, a multiple of this, plus the number that is chosen here."""
RECIPE_SOURCES = (
    "LICENSE",
    "SConstruct",
    "cpp-package",
    "julia-package",
    "mends",
    "python-package",
    "recipe",
    "site_scons",
)


def inputs_digest(source: Path | None) -> str:
    """Return a digest of the files that the recipe copies, and of a source of the user's."""
    roots = {name: project_root() / name for name in RECIPE_SOURCES}
    if source:
        roots["source"] = source
    digest = hashlib.sha256()
    for label, root in roots.items():
        files = files_under(root) if root.is_dir() else {"": root}
        for name, path in files.items():
            digest.update(os.fsencode(f"{label}/{name} {sha256_of(path)}\n"))
    return digest.hexdigest()


def least_build_number(channel: Path, variant: Mapping[str, str], inputs: str) -> int:
    """Return the number for a build of `variant` from `inputs`. The recipe's may be higher."""
    # The other flavours have other ranks, so their numbers do not matter.
    pattern = "{target_platform}/libmxnet-[0-9]*-{device}_{blas}_{origin}_h*_[0-9]*.conda"
    published = [
        (int(path.stem.rpartition("_")[2]) % NUMBERS_PER_RANK, read_info(path))
        for path in channel.glob(pattern.format_map(variant))
    ]
    same_variant = {
        number: info for number, info in published if variant.items() <= info.variant.items()
    }
    if same_variant and same_variant[max(same_variant)].inputs == inputs:
        return max(same_variant)

    newest = max((number for number, _ in published), default=0)
    if all(info.inputs == inputs for number, info in published if number == newest):
        return newest
    if newest + 1 == NUMBERS_PER_RANK:
        raise MxforgeError(
            f"{channel} has used all {newest} build numbers of this flavour. "
            "Start a new channel with --output-folder."
        )
    return newest + 1
