"""The browsable reference of the C++ interface."""

import os
import shutil
import tempfile
from pathlib import Path

from mxforge import opgen
from mxforge.config.releases import releases
from mxforge.fetch.wheels import unpacked
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed


def released_registry() -> opgen.Registry:
    wheel = releases()["linux-64", "prebuilt", "cpu", "openblas"].wheel
    assert wheel
    return opgen.read_library(unpacked(wheel) / "mxnet/libmxnet.so")


def render(package: Path, registry: opgen.Registry, output: Path) -> Path:
    """Write the pages for a cpp-package, unless Doxygen has a complaint. Return the first page."""
    # Doxygen passes over the functions of a file that has no comment of its own.
    for header in sorted(package.glob("include/mxnet-cpp/*.h")):
        if "/// \\file\n" not in header.read_text(encoding="utf-8"):
            raise MxforgeError(f"{header} is not documented. Begin it with a `/// \\file` comment.")
    with tempfile.TemporaryDirectory() as scratch:
        generated, pages = Path(scratch, "include"), Path(scratch, "pages")
        write_if_changed(generated / "mxnet-cpp/op.h", opgen.render_symbol_header(registry))
        write_if_changed(generated / "mxnet-cpp/op_nd.h", opgen.render_ndarray_header(registry))
        variables = {"REFERENCE_GENERATED": str(generated), "REFERENCE_OUTPUT": str(pages)}
        doxygen = process.run(["doxygen"], cwd=package, env={**os.environ, **variables})
        if doxygen.returncode != 0:
            raise MxforgeError(f"Doxygen found faults in the comments:\n{doxygen.stderr.strip()}")
        try:
            shutil.copytree(pages, output, dirs_exist_ok=True)
        except OSError as error:
            raise MxforgeError(f"cannot write the pages to {output}: {error}") from None
    return output / "index.html"
