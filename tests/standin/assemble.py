"""Laying out the stand-in as the release archive is, links included."""

import hashlib
import re
import shutil
from pathlib import Path

from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root
from standin import generated
from standin.debian_sources import debian_source
from support.apache import apache_package

FILES = Path(__file__).with_name("files")
REGISTRY_FILES = Path(__file__).with_name("registry_files")
# Spelt out, not imported: the stand-in must not agree with the product by construction.
LINKED_HEADERS = {
    "dlpack": "3rdparty/dlpack/include/dlpack",
    "dmlc": "3rdparty/dmlc-core/include/dmlc",
    "mshadow": "3rdparty/mshadow/mshadow",
    "nnvm": "3rdparty/tvm/nnvm/include/nnvm",
}
DMLC_SOURCES = [
    "config",
    "data",
    "io",
    "recordio",
    "io/filesys",
    "io/indexed_recordio_split",
    "io/input_split_base",
    "io/line_split",
    "io/local_filesys",
    "io/recordio_split",
]
# Base names repeat, and one file lies deeper than upstream's Makefile looks.
SELF_REGISTERING = [
    "src/nnvm/gradient.cc",
    "3rdparty/tvm/nnvm/src/pass/gradient.cc",
    "3rdparty/tvm/nnvm/src/core/node.cc",
    "3rdparty/tvm/nnvm/src/c_api/c_api_graph.cc",
    "src/operator/crop.cc",
    "src/operator/image/crop.cc",
    "src/api/operator/numpy/linalg/deep/np_norm.cc",
]
NEVER_COMPILED = [
    "src/operator/contrib/intgemm/max_absolute_op.cc",
    "src/operator/._crop.cc",
    "plugin/caffe/caffe_op.cc",
    "3rdparty/dmlc-core/src/io/s3_filesys.cc",
    "3rdparty/dmlc-core/src/io/hdfs_filesys.cc",
    "3rdparty/dmlc-core/src/io/azure_filesys.cc",
    "3rdparty/dmlc-core/test/stream_test.cc",
    "3rdparty/tvm/nnvm/src/compiler/graph_fuse.cc",
    "3rdparty/tvm/src/runtime/registry.cc",
    "3rdparty/ps-lite/src/van.cc",
    "3rdparty/openmp/runtime/src/kmp_runtime.cpp",
    "3rdparty/nvidia_cub/cub/block/block_reduce.cuh",
    "tests/cpp/test_main.cc",
]


def assemble(root, *, real_sources=False):
    """Make a stand-in at `root`, which the caller may change.

    `real_sources` adds the wheel's lib_api.cc, Debian's dmlc-core, which im2rec needs, and a
    working registry, so that the mends are compiled. That takes apt, and makes a build several
    times as long.
    """
    shutil.copytree(FILES, root, dirs_exist_ok=True)
    _add_wheel(root)
    if real_sources:
        add_registry(root)
        shutil.copy(apache_package() / "src/lib_api.cc", root / "src")
        shutil.copytree(debian_source("dmlc-core") / "src", root / "3rdparty/dmlc-core/src")
    else:
        for name in DMLC_SOURCES:
            _write(root / f"3rdparty/dmlc-core/src/{name}.cc", "")
    for path in SELF_REGISTERING:
        check = f"STANDIN_CHECK({check_name(path)}) {{ return 0; }}"
        _write(root / path, f'{generated.BANNER}#include "standin.h"\n{check}\n')
    for path in NEVER_COMPILED:
        _write(root / path, '#error "no build of libmxnet reads this file"\n')
    written = "".join(path.read_text() for path in (FILES / "src").rglob("*.cc"))
    _write(root / "src/c_api/c_api.cc", generated.failing_functions_source(written))
    _write(root / "src/c_api/registry.cc", generated.registry_source())
    return root


def add_registry(root):
    shutil.copytree(REGISTRY_FILES, root, dirs_exist_ok=True)


def shared_tree(*, real_sources=False):
    """Return a stand-in that is kept between runs. Never write there."""
    recipe = sorted([*FILES.rglob("*"), *REGISTRY_FILES.rglob("*"), *FILES.parent.glob("*.py")])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in recipe if path.is_file()))
    name = f"standin-{'real' if real_sources else 'lean'}-{digest.hexdigest()[:12]}"
    return cached_folder(
        cache_root() / "test-data" / name, lambda into: assemble(into, real_sources=real_sources)
    )


def check_name(path):
    return re.sub(r"\W", "_", path)


def _add_wheel(root):
    package = apache_package()
    shutil.copytree(package / "include/mxnet", root / "include/mxnet")
    for name, folder in LINKED_HEADERS.items():
        shutil.copytree(package / "include" / name, root / folder)
        (root / "include" / name).symlink_to(f"../{folder}")
    onednn = root / "3rdparty/mkldnn/include"
    shutil.copytree(package / "include/mkldnn", onednn, dirs_exist_ok=True)
    for header in [path.relative_to(onednn) for path in onednn.rglob("*.h*")]:
        link = root / "include/mkldnn" / header
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(Path("../" * (len(header.parts) + 1), "3rdparty/mkldnn/include", header))
    # CMake generates these two, so their links dangle in a fresh tree.
    for name in ("dnnl_config.h", "dnnl_version.h"):
        (onednn / "oneapi/dnnl" / name).rename(onednn / "oneapi/dnnl" / f"{name}.in")
    wheel_only = {"include", "src", "tools"}
    shutil.copytree(
        package,
        root / "python/mxnet",
        ignore=lambda folder, names: [
            name
            for name in names
            if ".so" in name
            or name == "__pycache__"
            or (Path(folder) == package and name in wheel_only)
        ],
    )


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
