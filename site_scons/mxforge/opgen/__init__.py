"""The generator of op.h and op_nd.h: registry -> model -> C++ mapping -> templates."""

from mxforge.opgen.registry import Registry, dump_registry, load_registry, read_library
from mxforge.opgen.render import render_ndarray_header, render_symbol_header

__all__ = [
    "Registry",
    "dump_registry",
    "load_registry",
    "read_library",
    "render_ndarray_header",
    "render_symbol_header",
]
