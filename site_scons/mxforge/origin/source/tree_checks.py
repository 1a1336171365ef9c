"""What can be wrong with a source tree."""

import os
from collections.abc import Iterator
from pathlib import Path

from mxforge.config import BuildConfig
from mxforge.origin.source import tree
from mxforge.toolchain.dependencies import integer_macro

_VERSION_HEADER = Path("include/mxnet/base.h")
_SUBMODULES = {
    "3rdparty/dlpack": [tree.HEADER_FOLDERS["dlpack"] / "dlpack.h"],
    "3rdparty/dmlc-core": [tree.HEADER_FOLDERS["dmlc"] / "base.h", *tree.DMLC_IO_SOURCES],
    "3rdparty/tvm": [
        tree.HEADER_FOLDERS["nnvm"] / "op.h",
        Path("3rdparty/tvm/include/tvm/runtime/packed_func.h"),
        *tree.NNVM_FOLDERS,
    ],
}
_ALWAYS = ("src/c_api", "3rdparty/mshadow/mshadow/base.h", "python/mxnet/__init__.py", "LICENSE")
_CPP_PACKAGE = ("cpp-package/include/mxnet-cpp/MxNetCpp.h", "cpp-package/example/*.cpp")


def is_mxnet(root: Path) -> bool:
    return (root / _VERSION_HEADER).is_file()


def tree_findings(root: Path, config: BuildConfig, shown: str) -> Iterator[str]:
    """Yield a sentence for each fault. `shown` names the tree and where it came from."""
    if not is_mxnet(root):
        yield f"{shown} is not an MXNet source tree: it has no {_VERSION_HEADER}. Name its top."
        return
    parts = ("MXNET_MAJOR", "MXNET_MINOR", "MXNET_PATCH")
    version = ".".join(str(integer_macro(root / _VERSION_HEADER, part)) for part in parts)
    if version != config.release.version:
        yield (
            f"{shown} is MXNet {version}, but only {config.release.version} and its forks can be "
            "built. Use that version."
        )
    submodules = dict(_SUBMODULES)
    if config.use_onednn:
        submodules[str(tree.ONEDNN)] = [tree.ONEDNN / "CMakeLists.txt"]
    absent = [
        name for name, paths in submodules.items() if not all((root / p).exists() for p in paths)
    ]
    if absent:
        yield (
            f"{shown} lacks all or part of the submodules {', '.join(absent)}, as GitHub's tag "
            "archives do. Use Apache's release archive, or run "
            "`git submodule update --init --recursive` in a clone."
        )
    yield from _missing_files(root, config, shown)
    if broken := [str(link) for link in _broken_links(root, absent)]:
        yield (
            f"{shown} has broken links: {', '.join(broken)}. Unpack it with tar, or clone it with "
            "core.symlinks=true, on a file system that has symbolic links."
        )


def _missing_files(root: Path, config: BuildConfig, shown: str) -> Iterator[str]:
    needs: list[tuple[tuple[str, ...], str]] = [(_ALWAYS, "Use a whole source tree.")]
    if config.use_opencv:
        needs.append(((str(tree.IM2REC),), "Restore it, or set use_opencv=false."))
    if config.cpp_package == "upstream":
        needs.append((_CPP_PACKAGE, "Use a tree with a cpp-package, or set cpp_package=mxforge."))
    for patterns, fix in needs:
        if missing := [pattern for pattern in patterns if not any(root.glob(pattern))]:
            yield f"{shown} has no {', '.join(missing)}. {fix}"


def _broken_links(root: Path, absent_submodules: list[str]) -> Iterator[Path]:
    for parent, folders, names in os.walk(root / "include"):
        # No build reads include/mkldnn, where links may await generated files.
        folders[:] = sorted(set(folders) - {"mkldnn"})
        for name in sorted(names):
            link = Path(parent, name).relative_to(root)
            # Without support for links, git and zip leave a small text file.
            target = tree.HEADER_FOLDERS.get(name) if link.parent == Path("include") else None
            if target and any(target.is_relative_to(folder) for folder in absent_submodules):
                continue
            if target or not (root / link).exists():
                yield link
