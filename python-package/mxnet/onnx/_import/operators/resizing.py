"""Resize and Upsample, one axis at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mxnet import symbol as sym

from ..converters import Node, converts
from ..sizes import Size, divide, product
from ..tensors import Symbol, Tensor, constant_of, fixed, require, sizes_of
from .common import MOST_AXES, along

_ROUNDINGS: dict[str, Callable[[Symbol], Symbol]] = {
    "floor": sym.floor,
    "ceil": sym.ceil,
    "round_prefer_floor": lambda x: sym.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: sym.floor(x + 0.5),
}

# With a whole scale, these repeat each element.
_REPEATING = {
    ("nearest", "asymmetric", "floor"),
    ("nearest", "half_pixel", "round_prefer_floor"),
    ("nearest", "half_pixel", "round_prefer_ceil"),
}


@dataclass(frozen=True)
class _Axis:
    place: int
    old: Size
    new: Size
    scale: float | None
    """As the model gives it. With sizes in place of scales, it is their ratio."""


@converts(
    "Resize",
    "Upsample",
    ignores=["extrapolation_value"],  # Only tf_crop_and_resize reads it.
    limits="Scales must be constants, and whole numbers on open axes. Sizes may be those of other "
    "tensors. `antialias`, `keep_aspect_ratio_policy` and `tf_crop_and_resize` are refused.",
)
def resize(
    node: Node,
    x: Tensor,
    *settings: Tensor | None,
    mode: str,
    axes: tuple[int, ...] = (),
    coordinate_transformation_mode: str = "asymmetric",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    nearest_mode: str | None = None,
    scales: Any = None,
) -> Tensor:
    sizes = None
    if node.opset >= 11:
        _, scales, sizes = (*settings, None, None, None)[:3]
    elif settings:
        scales = settings[0]
    require(mode in ("nearest", "linear", "cubic"), f"mode='{mode}'")
    require(mode == "nearest" or node.outputs[0].dtype.kind == "f", f"{mode} resizing of integers")

    result, shape = x.symbol, list(x.shape)
    for axis in _changed_axes(x, axes, scales, sizes):
        # Before operator set 11 the rounding had no name, and depended on the direction.
        rounding = nearest_mode or ("floor" if (axis.scale or 1) >= 1 else "ceil")
        shape[axis.place] = axis.new
        copies = divide(axis.new, axis.old)
        is_whole = isinstance(copies, int) and axis.scale in (None, copies)
        method = (mode, coordinate_transformation_mode, rounding)
        if is_whole and method in _REPEATING and x.rank < MOST_AXES:
            result = sym.repeat(result, copies, axis.place)
            continue

        if isinstance(axis.old, int):
            # What follows holds for this size alone, so binding to another should fail.
            result = sym.reshape(result, (0,) * axis.place + (axis.old, -2))
        sources = _sources(node, axis, coordinate_transformation_mode)
        if mode == "nearest":
            result = sym.take(result, _ROUNDINGS[rounding](sources), axis=axis.place, mode="clip")
        else:
            taps = (
                _linear_taps(sources) if mode == "linear" else _cubic_taps(sources, cubic_coeff_a)
            )
            if exclude_outside:
                taps = _inside_only(taps, node.number(axis.old))
            result = _blended(result, x, axis.place, taps)
    return node.result(result, shape)


def _changed_axes(x: Tensor, axes: tuple[int, ...], scales: Any, sizes: Any) -> list[_Axis]:
    places = [x.axis(axis) for axis in axes] or range(x.rank)
    targets = sizes_of(sizes)
    factors = () if targets else constant_of(scales).tolist()
    require(len(targets or factors) == len(places), "a resizing without one number for each axis")
    changed = [
        _Axis(place, x.shape[place], new, None) for place, new in zip(places, targets, strict=False)
    ]
    for place, scale in zip(places, factors, strict=False):
        old = x.shape[place]
        if scale == int(scale):
            new = product([old, int(scale)])
        else:
            (size,) = fixed([old], f"the scale {scale:g}")
            new = math.floor(np.float32(size) * np.float32(scale))
        changed.append(_Axis(place, old, new, scale))
    return [axis for axis in changed if axis.old != axis.new or axis.scale not in (None, 1)]


def _sources(node: Node, axis: _Axis, transformation: str) -> Symbol:
    """Return where each element of the result lies on the input's axis."""
    positions, old, new = node.positions(axis.new), node.number(axis.old), node.number(axis.new)
    scale = new / old if axis.scale is None else node.constant(axis.scale, np.float32)
    centres = sym.broadcast_div(positions + 0.5, scale)
    match transformation:
        case "half_pixel":
            return centres - 0.5
        case "pytorch_half_pixel":
            return sym.broadcast_mul(centres - 0.5, new > 1)
        case "half_pixel_symmetric":
            return sym.broadcast_add(centres - 0.5, (old - new / scale) / 2)
        case "tf_half_pixel_for_nn":
            return centres
        case "asymmetric":
            return sym.broadcast_div(positions, scale)
        case "align_corners":
            if axis.scale is not None and axis.scale != int(axis.scale):
                # The standard then divides by the unrounded length, and runtimes by the rounded.
                (size,) = fixed([axis.old], "the scale")
                require(size * axis.scale == axis.new, "align_corners with a fractional length")
            return sym.broadcast_div(sym.broadcast_mul(positions, old - 1), sym.maximum(new - 1, 1))
    raise NotImplementedError(
        f"coordinate_transformation_mode='{transformation}' is not supported."
    )


Taps = list[tuple[Symbol, Symbol]]  # Indices into the input's axis, each with its weights.


def _linear_taps(sources: Symbol) -> Taps:
    left = sym.floor(sources)
    return [(left, 1 - (sources - left)), (left + 1, sources - left)]


def _cubic_taps(sources: Symbol, a: float) -> Taps:
    taps = []
    for offset in (-1, 0, 1, 2):
        indices = sym.floor(sources) + offset
        distance = sym.abs(sources - indices)
        if offset in (0, 1):
            weights = ((a + 2) * distance - (a + 3)) * distance * distance + 1
        else:
            weights = a * (((distance - 5) * distance + 8) * distance - 4)
        taps.append((indices, weights))
    return taps


def _inside_only(taps: Taps, length: Symbol) -> Taps:
    kept = [weights * (at >= 0) * sym.broadcast_lesser(at, length) for at, weights in taps]
    total = sym.add_n(*kept)
    return [(at, weights / total) for (at, _), weights in zip(taps, kept, strict=True)]


def _blended(values: Symbol, x: Tensor, axis: int, taps: Taps) -> Symbol:
    terms = [
        sym.broadcast_mul(
            sym.take(values, indices, axis=axis, mode="clip"),
            along(sym.cast(weights, x.dtype), axis, x.rank),
        )
        for indices, weights in taps
    ]
    return sym.add_n(*terms)
