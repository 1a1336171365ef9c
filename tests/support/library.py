"""libmxnet as the packages have it: Apache's binary, relinked and mended by the build graph."""

import functools
import hashlib

from mxforge.support.paths import cache_root, project_root
from support.commands import scons


@functools.cache
def mended_library(*settings):
    """Return lib/libmxnet.so of `cpu prebuilt`, or of other SCons `settings`. Never write there.

    It finds what it needs by itself. The folder is kept between runs, and SCons keeps it current.
    """
    name = hashlib.sha256(repr((project_root(), settings)).encode()).hexdigest()[:12]
    folder = cache_root() / "test-data" / f"library-{name}"
    library = folder / "lib/libmxnet.so"
    scons("variant=prebuilt", *settings, f"build_dir={folder}", library)
    return library
