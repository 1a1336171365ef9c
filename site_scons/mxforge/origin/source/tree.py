"""The layout of an MXNet 1.9 source tree. Nothing writes there."""

from dataclasses import dataclass
from pathlib import Path

from mxforge.support.files import files_under

ONEDNN = Path("3rdparty/mkldnn")
LENDER = Path("src/operator/tensor/elemwise_binary_op_basic.cu")
"""The file whose template another one borrows; see toolchain/include/mxforge_lender.cuh."""
REGISTRY = Path("3rdparty/tvm/nnvm/src/core/op.cc")
"""The file that defines nnvm's registry. A tree without it can have no operators."""
IM2REC = Path("tools/im2rec.cc")
HEADER_FOLDERS = {
    "mxnet": Path("include/mxnet"),
    "nnvm": Path("3rdparty/tvm/nnvm/include/nnvm"),
    "dmlc": Path("3rdparty/dmlc-core/include/dmlc"),
    "dlpack": Path("3rdparty/dlpack/include/dlpack"),
    "mshadow": Path("3rdparty/mshadow/mshadow"),
}
"""Where the public headers really are; the rest of include/ is links."""
# In upstream's order. 3rdparty/mshadow looks redundant, but cast_storage-inl.h includes
# "../../src/..." through it. 3rdparty/nvidia_cub must stay out: it clashes with CUDA 11's copy.
INCLUDE_DIRS = (
    Path("include"),
    Path("src"),
    Path("3rdparty/tvm/nnvm/include"),
    Path("3rdparty/tvm/include"),
    Path("3rdparty/dmlc-core/include"),
    Path("3rdparty/dlpack/include"),
    Path("3rdparty/mshadow"),
)
NNVM_FOLDERS = tuple(Path("3rdparty/tvm/nnvm/src", name) for name in ("c_api", "core", "pass"))
_DMLC = Path("3rdparty/dmlc-core/src")
# The other files of io/ are for HDFS, S3 and Azure.
DMLC_IO_SOURCES = (
    _DMLC / "io/filesys.cc",
    _DMLC / "io/indexed_recordio_split.cc",
    _DMLC / "io/input_split_base.cc",
    _DMLC / "io/line_split.cc",
    _DMLC / "io/local_filesys.cc",
    _DMLC / "io/recordio_split.cc",
)
_INTGEMM_OPERATORS = Path("src/operator/contrib/intgemm")
_HEADER_SUFFIXES = (".h", ".hpp", ".cuh")
_UNREAD_SUFFIXES = (".c", ".cpp", ".cxx", ".c++", ".C", ".CC", ".CPP", ".CU")


@dataclass(frozen=True)
class Sources:
    """A tree's files, as sorted paths relative to `root`."""

    root: Path
    mxnet: tuple[Path, ...]
    cuda: tuple[Path, ...]
    nnvm: tuple[Path, ...]
    dmlc: tuple[Path, ...]
    skipped: tuple[Path, ...]
    """What a fork may expect to be compiled, though upstream's build would not read it either."""


def discover(root: Path) -> Sources:
    own = [path for path in _files(root, Path("src")) if path.parent != _INTGEMM_OPERATORS]
    nnvm = [path for folder in NNVM_FOLDERS for path in _files(root, folder)]
    dmlc = [path for path in _files(root, _DMLC) if path.parent == _DMLC]
    return Sources(
        root=root,
        mxnet=tuple(path for path in own if path.suffix == ".cc"),
        cuda=tuple(path for path in own if path.suffix == ".cu"),
        nnvm=tuple(path for path in nnvm if path.suffix == ".cc"),
        dmlc=(*(path for path in dmlc if path.suffix == ".cc"), *DMLC_IO_SOURCES),
        skipped=(
            *(path for path in (*own, *nnvm, *dmlc) if path.suffix in _UNREAD_SUFFIXES),
            *_linked_folders(root, Path("src")),
        ),
    )


def public_headers(root: Path) -> dict[str, Path]:
    return {
        f"{name}/{header}": path
        for name, folder in HEADER_FOLDERS.items()
        for header, path in headers_under(root / folder).items()
    }


def headers_under(folder: Path) -> dict[str, Path]:
    files = files_under(folder)
    return {name: path for name, path in files.items() if path.suffix in _HEADER_SUFFIXES}


def licenses(root: Path) -> tuple[Path, ...]:
    paths = [root / name for name in ("LICENSE", "NOTICE", "DISCLAIMER", "DISCLAIMER-WIP")]
    return (*(path for path in paths if path.is_file()), *files_under(root / "licenses").values())


def _files(root: Path, folder: Path) -> list[Path]:
    # Hidden files stay out: they are editors' locks, or the ._x.cc that macOS puts in archives.
    return [folder / name for name in files_under(root / folder)]


def _linked_folders(root: Path, folder: Path) -> list[Path]:
    links = (path for path in (root / folder).rglob("*") if path.is_symlink() and path.is_dir())
    return sorted(link.relative_to(root) for link in links)
