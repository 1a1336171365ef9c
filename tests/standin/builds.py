"""Running the graph on a stand-in."""

import re
import shutil
from contextlib import contextmanager

from support.commands import scons

# The user's own settings must not steer a test.
CLEAN = dict.fromkeys(("MXNET_SOURCE", "CUDA_HOME", "CUDA_PATH", "CUDNN_PATH", "MKLROOT"))


def arguments(tree, build_dir, *words):
    """Always name the source, or the graph would download the release. Later words win."""
    return [f"source={tree}", f"build_dir={build_dir}", "use_opencv=false", *words]


def build(tree, build_dir, *words, env=None, **options):
    return scons(*arguments(tree, build_dir, *words), env={**CLEAN, **(env or {})}, **options)


def compiled(result):
    """Return the tree's files that a run compiled."""
    return set(re.findall(r"^Compiling (\S+) (?:on \S+ )?\[", result.stdout, re.MULTILINE))


def modification_times(tree):
    return {path: path.lstat().st_mtime_ns for path in tree.rglob("*")}


@contextmanager
def restored(folder, scratch):
    """Put `folder` back as it was after the block. SCons knows files by their paths."""
    shutil.copytree(folder, scratch / "saved", symlinks=True)
    try:
        yield
    finally:
        shutil.rmtree(folder)
        shutil.move(scratch / "saved", folder)
