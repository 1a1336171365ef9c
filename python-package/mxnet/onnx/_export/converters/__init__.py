"""The converters. Importing a module registers those in it."""

from . import (  # noqa: F401
    arithmetic,
    attention,
    convolution,
    creation,
    detection,
    functions,
    indexing,
    layers,
    normalization,
    pooling,
    products,
    recurrent,
    reductions,
    reshaping,
    resizing,
    slicing,
    suppression,
)
