"""Anchors, boxes and regions of detectors."""

import math

import numpy as np

from ..node import Node, converts
from ..tensor import Tensor, concat


def halves(boxes: Tensor) -> list[Tensor]:
    """The two corners of each box, or its centre and its size."""
    return [boxes.slice(0, 2, axis=-1), boxes.slice(2, 4, axis=-1)]


def to_corners(boxes: Tensor) -> Tensor:
    centre, size = halves(boxes)
    return concat([centre - size / 2, centre + size / 2], axis=-1)


def to_centres(boxes: Tensor) -> Tensor:
    first, last = halves(boxes)
    return concat([(first + last) / 2, last - first], axis=-1)


def moved_anchors(anchors: Tensor, changes: Tensor, largest_growth: float | None = None) -> Tensor:
    """Shift and scale anchors, given by centre and size. Return the corners."""
    centre, size = halves(anchors)
    shift, growth = halves(changes)
    if largest_growth is not None:
        growth = growth.at_most(largest_growth)
    return to_corners(concat([shift * size + centre, growth.apply("Exp") * size], axis=-1))


@converts("_contrib_box_decode")
def decode_boxes(node: Node) -> Tensor:
    changes, anchors = node.inputs
    scales = node.graph.constant([node.number(f"std{i}") for i in range(4)], node.dtype)
    if node.text("format") == "corner":
        anchors = to_centres(anchors)
    limit = node.number("clip")
    return moved_anchors(anchors, changes * scales, limit if limit > 0 else None)


@converts("_contrib_MultiBoxPrior")
def anchors(node: Node) -> Tensor:
    """At each pixel: every size with the first ratio, then the first size with the other ratios."""
    graph, sizes, ratios = node.graph, node.numbers("sizes"), node.numbers("ratios")
    forms = [(size, ratios[0]) for size in sizes] + [(sizes[0], ratio) for ratio in ratios[1:]]
    extents = [[size * math.sqrt(ratio), size / math.sqrt(ratio)] for size, ratio in forms]
    rows, columns = node.data.size(2), node.data.size(3)
    height, width = (graph.vector([size]).cast("float32") for size in (rows, columns))
    steps = node.numbers("steps")
    y_step, x_step = steps if min(steps) > 0 else (1 / height, 1 / width)
    y_offset, x_offset = node.numbers("offsets")

    y = ((graph.range(rows).cast("float32") + y_offset) * y_step).reshape([-1, 1, 1, 1])
    x = ((graph.range(columns).cast("float32") + x_offset) * x_step).reshape([1, -1, 1, 1])
    grid = [rows, columns, 1, 1]
    centres = concat([x.expand(grid), y.expand(grid)], axis=3)
    # Sizes are fractions of the height, but x is a fraction of the width.
    aspect = concat([height / width, graph.constant([1], "float32")], axis=0)
    reach = graph.constant(np.array(extents) / 2, "float32") * aspect
    boxes = concat([centres - reach, centres + reach], axis=3).reshape([1, -1, 4])
    return boxes.apply("Clip", 0, 1) if node.flag("clip") else boxes


def _zero_unless(valid: Tensor, pooled: Tensor) -> Tensor:
    """A negative picture index marks a region that only fills the batch."""
    return valid.reshape([-1, 1, 1, 1]).where(pooled, 0)


@converts("_contrib_ROIAlign", limits="`aligned` and `position_sensitive` are not supported.")
def align_regions(node: Node) -> Tensor:
    data, regions = node.inputs
    pictures = regions.take(node.graph.constant(0), axis=1).cast("int64")
    height, width = node.integers("pooled_size")
    pooled = data.apply(
        "RoiAlign",
        regions.slice(1, 5, axis=1),
        pictures.at_least(0),
        output_height=height,
        output_width=width,
        sampling_ratio=max(node.integer("sample_ratio"), 0),
        spatial_scale=node.number("spatial_scale"),
    )
    return _zero_unless(pictures >= 0, pooled)


@converts("ROIPooling")
def pool_regions(node: Node) -> Tensor:
    data, regions = node.inputs
    pictures = regions.slice(0, 1, axis=1)
    pooled = data.apply(
        "MaxRoiPool",
        concat([pictures.at_least(0), regions.slice(1, 5, axis=1)], axis=1),
        pooled_shape=node.integers("pooled_size"),
        spatial_scale=node.number("spatial_scale"),
    )
    return _zero_unless(pictures >= 0, pooled)
