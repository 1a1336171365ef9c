"""The codes of NDArray.reshape. After -2 or -4, the library's method puts -1 on the wrong axis."""

import functools
from collections.abc import Sequence

import mxnet as mx

_INFER, _KEEP_REST, _SPLIT = -1, -2, -4


def resolve(codes: Sequence[int], array: "mx.nd.NDArray", reverse: bool) -> Sequence[int]:
    """Return plain sizes where the method could go wrong, and otherwise the codes."""
    if _INFER not in codes or (_KEEP_REST not in codes and _SPLIT not in codes):
        return codes
    sizes = _by_the_operator(tuple(codes), array.shape, reverse)
    # A size of 0 would be taken for a code.
    return sizes if sizes and 0 not in sizes else codes


@functools.lru_cache(maxsize=1024)
def _by_the_operator(
    codes: tuple[int, ...], shape: tuple[int, ...], reverse: bool
) -> tuple[int, ...]:
    """The operator Reshape is mended in the library."""
    reshaped = mx.sym.reshape(mx.sym.var("data"), codes, reverse, name="reshaped")
    _, (sizes,), _ = reshaped.infer_shape_partial(data=shape)
    return tuple(sizes or ())
