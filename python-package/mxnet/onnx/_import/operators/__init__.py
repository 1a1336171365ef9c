"""The converters, by family. Importing this package registers them all."""

from . import (
    arithmetic,
    indexing,
    normalization,
    products,
    random,
    recurrent,
    reductions,
    resizing,
    shaping,
    windows,
)

__all__ = [
    "arithmetic",
    "indexing",
    "normalization",
    "products",
    "random",
    "recurrent",
    "reductions",
    "resizing",
    "shaping",
    "windows",
]
