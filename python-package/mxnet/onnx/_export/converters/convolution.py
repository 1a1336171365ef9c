"""Convolutions: plain, transposed and deformable."""

from typing import Any

import numpy as np

from ..node import Node, converts, require
from ..tensor import Size, Tensor
from .resizing import sample_bilinearly

_SHOWN_BY_WEIGHTS = "num_filter no_bias"
_CHANNELS_FIRST = "The channels must be axis 1."


def _geometry(node: Node) -> dict[str, Any]:
    layout = node.text("layout")
    require(layout in ("None", "NCW", "NCHW", "NCDHW"), f"layout={layout} is not supported.")
    kernel = node.integers("kernel")
    return {
        "kernel_shape": kernel,
        "strides": node.integers("stride") or [1] * len(kernel),
        "dilations": node.integers("dilate") or [1] * len(kernel),
        "pads": (node.integers("pad") or [0] * len(kernel)) * 2,
        "group": node.integer("num_group"),
    }


@converts("Convolution Convolution_v1", ignores=_SHOWN_BY_WEIGHTS, limits=_CHANNELS_FIRST)
def convolution(node: Node) -> Tensor:
    return node.data.apply("Conv", *node.inputs[1:], **_geometry(node))


@converts("Deconvolution", ignores=_SHOWN_BY_WEIGHTS, limits=_CHANNELS_FIRST)
def transposed_convolution(node: Node) -> Tensor:
    geometry, target = _geometry(node), node.integers("target_shape")
    axes = range(2, node.data.rank)
    extra = node.integers("adj") or [0] * len(axes)
    if not any(target):
        return node.data.apply("ConvTranspose", *node.inputs[1:], output_padding=extra, **geometry)
    # The target replaces pad and adj. An odd surplus loses one more at the start than at the end.
    del geometry["pads"]
    whole = node.data.apply("ConvTranspose", *node.inputs[1:], **geometry)
    starts = [(whole.size(axis) - size + 1) // 2 for axis, size in zip(axes, target, strict=True)]
    stops = [start + size for start, size in zip(starts, target, strict=True)]
    return whole.apply("Slice", starts, stops, axes)


def _window_places(node: Node, geometry: dict[str, Any], axis: int, count: Size) -> Tensor:
    """Where each element of the kernel lies in each of `count` windows, as a matrix."""
    kernel_places = np.indices(geometry["kernel_shape"])[axis].reshape(-1, 1)
    in_first_window = kernel_places * geometry["dilations"][axis] - geometry["pads"][axis]
    starts: Tensor = node.graph.range(count) * geometry["strides"][axis]
    return (starts + node.graph.constant(in_first_window)).cast(node.dtype)


@converts(
    "_contrib_DeformableConvolution _contrib_ModulatedDeformableConvolution",
    ignores=f"{_SHOWN_BY_WEIGHTS} im2col_step",
)
def deformable_convolution(node: Node) -> Tensor:
    """Sample what each element of the kernel sees, then convolve those channels one by one."""
    modulated = node.op == "_contrib_ModulatedDeformableConvolution"
    data, offsets = node.inputs[:2]
    weight, *bias = node.inputs[3 if modulated else 2 :]
    geometry, groups = _geometry(node), node.integer("num_deformable_group")
    taps = int(np.prod(geometry["kernel_shape"]))
    batch, _, height, width = data.sizes()
    rows, columns = offsets.sizes()[2:]

    shifts = offsets.reshape([batch * groups, taps, 2, rows, columns])
    y = shifts.take(node.graph.constant(0), axis=2)
    x = shifts.take(node.graph.constant(1), axis=2)
    y = (y + _window_places(node, geometry, 0, rows).unsqueeze([2])).reshape([0, -1])
    x = (x + _window_places(node, geometry, 1, columns).unsqueeze([1])).reshape([0, -1])
    if modulated:
        strength = node.inputs[2].reshape([batch * groups, -1])
    else:
        # This version repeats the last row and column, and fades at no border.
        bottom, right = (node.graph.scalar(size).cast(node.dtype) for size in (height, width))
        strength = ((y >= 0) & (y < bottom) & (x >= 0) & (x < right)).cast(node.dtype)
        y, x = y.at_most(bottom - 1), x.at_most(right - 1)

    pictures = data.reshape([batch * groups, -1, height, width])
    seen = sample_bilinearly(pictures, y, x) * strength.unsqueeze([1])
    channels = seen.reshape([batch, -1, rows, columns])
    return channels.apply("Conv", weight.reshape([0, -1, 1, 1]), *bias, group=geometry["group"])
