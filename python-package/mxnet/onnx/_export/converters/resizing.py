"""Operators that resize pictures, or sample them between their pixels."""

import functools
import operator

from ..node import Node, converts
from ..tensor import Size, Tensor, concat


def _resize(data: Tensor, height: Size, width: Size, **attributes: str) -> Tensor:
    # Operator set 12 wants the region and the scales even when they are empty.
    unused = data.graph.constant([], "float32") if data.graph.opset < 13 else None
    sizes = data.graph.vector([data.size(0), data.size(1), height, width])
    return data.apply("Resize", unused, unused, sizes, **attributes)


def _scaled(size: Tensor, scale: float) -> Tensor:
    return (size.cast("float32") * scale).cast("int64")


def _target_size(node: Node, axis: int, name: str) -> Size:
    mode, given = node.text("mode"), node.integer(name)
    scale = node.number(f"scale_{name}") if node.has(f"scale_{name}") else None
    if mode == "like":
        return node.inputs[1].size(axis)
    if mode == "size" and scale is None:
        return given
    if node.data.fixed:
        return node.shape[axis]
    size = node.graph.vector([node.data.size(axis)])
    odd = size.apply("Mod", 2)
    if mode == "size":
        return _scaled(size, scale or 1)
    if mode == "odd_scale":
        return _scaled(size - odd, scale or 1) + odd
    changes = {
        "to_even_down": -odd,
        "to_even_up": odd,
        "to_odd_down": odd - 1,
        "to_odd_up": 1 - odd,
    }
    return size + changes[mode]


@converts("_contrib_BilinearResize2D")
def bilinear_resize(node: Node) -> Tensor:
    alignment = "align_corners" if node.flag("align_corners") else "pytorch_half_pixel"
    height, width = _target_size(node, 2, "height"), _target_size(node, 3, "width")
    return _resize(
        node.data, height, width, mode="linear", coordinate_transformation_mode=alignment
    )


@converts("UpSampling", ignores="num_filter multi_input_mode")
def upsampling(node: Node) -> Tensor:
    data, scale = node.data, node.integer("scale")
    if node.text("sample_type") == "bilinear":
        weight = node.inputs[1]
        pads = [scale // 2] * 4
        return data.apply(
            "ConvTranspose", weight, strides=[scale] * 2, pads=pads, group=weight.shape[0]
        )
    # Pixel centres never fall between two pixels, so rounding errors cannot pick the wrong one.
    nearest = {"mode": "nearest", "coordinate_transformation_mode": "half_pixel"}
    unused = node.graph.constant([], "float32")
    first = data.apply("Resize", unused, node.graph.constant([1, 1, scale, scale], "f4"), **nearest)
    height, width = data.size(2) * scale, data.size(3) * scale
    enlarged = [first, *(_resize(other, height, width, **nearest) for other in node.inputs[1:])]
    if node.text("multi_input_mode") == "sum":
        return functools.reduce(operator.add, enlarged)
    return concat(enlarged, axis=1)


def _neighbours(places: Tensor, size: Size) -> list[tuple[Tensor, Tensor]]:
    """The pixel before and the pixel after each place, with weights that are 0 outside."""
    before, last = places.apply("Floor"), places.graph.scalar(size - 1).cast(places.dtype)
    neighbours = []
    for pixel in (before, before + 1):
        inside = (pixel >= 0) & (pixel <= last)
        weight = inside.where(1 - abs(places - pixel), 0)
        neighbours.append((inside.where(pixel, 0).cast("int64"), weight))
    return neighbours


def sample_bilinearly(pictures: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """From places of the shape (batch, count), return values of (batch, channels, count)."""
    height, width = pictures.size(2), pictures.size(3)
    pixels = pictures.reshape([0, 0, -1]).transpose([0, 2, 1])
    columns = _neighbours(x, width)
    terms = []
    for row, row_weight in _neighbours(y, height):
        for column, column_weight in columns:
            values = pixels.apply("GatherND", (row * width + column).unsqueeze([2]), batch_dims=1)
            terms.append(values * (row_weight * column_weight).unsqueeze([2]))
    return functools.reduce(operator.add, terms).transpose([0, 2, 1])


@converts("BilinearSampler")
def sample_by_grid(node: Node) -> Tensor:
    """The grid holds x and then y, each from -1 to 1."""
    data, grid = node.inputs
    x, y = ((grid.slice(part, part + 1, axis=1).reshape([0, -1]) + 1) / 2 for part in (0, 1))
    bottom, right = (node.graph.scalar(size - 1).cast(data.dtype) for size in data.sizes()[2:])
    return sample_bilinearly(data, y * bottom, x * right).reshape([0, 0, *grid.sizes()[2:]])
