"""Compiling C++ against the frontend and the real 1.9.1 library."""

import atexit
import functools
import shutil
import sys
import tempfile
from pathlib import Path

from mxforge.opgen import read_library, render_ndarray_header, render_symbol_header
from mxforge.support.files import write_if_changed
from mxforge.support.paths import project_root
from support.apache import apache_package
from support.commands import run
from support.library import mended_library

WARNINGS = ("-Wall", "-Wextra", "-Werror")


@functools.cache
def apache_registry(key="1.9.1"):
    return read_library(apache_package(key) / "libmxnet.so")


def write_headers(registry, folder):
    """Write mxnet-cpp/op.h and op_nd.h under the include folder `folder`, and return it."""
    write_if_changed(folder / "mxnet-cpp/op.h", render_symbol_header(registry))
    write_if_changed(folder / "mxnet-cpp/op_nd.h", render_ndarray_header(registry))
    return folder


@functools.cache
def generated_headers():
    """Return an include folder with mxnet-cpp/op.h and op_nd.h, made once per process."""
    folder = Path(tempfile.mkdtemp(prefix="mxforge-headers-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return write_headers(apache_registry(), folder)


def include_flags(generated=None):
    """The library's own headers count as system headers: their warnings are not ours to mend."""
    return [
        f"-I{generated or generated_headers()}",
        f"-I{project_root() / 'cpp-package/include'}",
        *("-isystem", apache_package() / "include"),
    ]


def link_flags(unmended=False):
    """Link the library of our packages or, if `unmended`, the one in Apache's wheel."""
    folder = apache_package() if unmended else mended_library().parent
    # The wheel expects libgomp and libquadmath of the system; the tool environment has both.
    folders = f"{folder}:{Path(sys.prefix, 'lib')}"
    search = f"-Wl,-rpath,{folders},-rpath-link,{folders},--disable-new-dtags"
    return [f"-L{folder}", "-lmxnet", search, "-pthread"]


def compile_program(sources, output, *flags, compiler="g++"):
    """Build one source or several, as C++11 at -O0 unless `flags` differ; return `output`."""
    sources = [sources] if isinstance(sources, str | Path) else sources
    options = ("-std=c++11", "-O0", *flags, *include_flags())
    run(compiler, *options, *sources, "-o", output, *link_flags())
    return output


def check_syntax(code, generated=None, *flags, compiler="g++"):
    """Check that `code` compiles without a warning."""
    options = ("-std=c++11", "-fsyntax-only", *WARNINGS, *flags, *include_flags(generated))
    run(compiler, *options, "-x", "c++", "-", input=code)
