"""Non-maximum suppression.

A tensor of rows has the shape (batch, boxes, fields), and a column (batch, boxes, 1).
"""

import math

import numpy as np

from ..node import Node, converts, require
from ..tensor import END, Size, Tensor, concat
from .detection import halves, moved_anchors, to_centres, to_corners


def _columns(rows: Tensor, start: int, count: int = 1) -> Tensor:
    return rows.slice(start, start + count, axis=2)


def _places(rows: Tensor) -> Tensor:
    return rows.graph.range(rows.size(1)).reshape([1, -1, 1])


def _best_first(rows: Tensor, keys: Tensor, count: Size) -> Tensor:
    """Rows with equal keys keep their order."""
    _, order = keys.cast("float32").apply_for(2, "TopK", [count], axis=1)
    return rows.apply("GatherND", order, batch_dims=1)


def _survivors(corners: Tensor, valid: Tensor, classes: Tensor | None, overlap: float) -> Tensor:
    """Whether no earlier survivor of its class overlaps a valid box by more than `overlap`."""
    graph = corners.graph
    competes = valid.transpose([0, 2, 1])
    if classes is not None:
        labels = valid.where(classes.cast("int64"), 0)
        present = labels.apply("Unique").reshape([1, -1, 1])
        competes = competes & labels.transpose([0, 2, 1]).equals(present)
    # To MXNet a box with its corners exchanged is empty. ONNX would turn it round.
    first, last = halves(corners)
    boxes = concat([first, last.at_least(first)], axis=2)
    priority = (corners.size(1) - _places(corners)).cast("float32").transpose([0, 2, 1])
    scores = competes.where(priority, 0)
    limit = graph.vector([corners.size(1)])
    thresholds = [graph.constant([value], "float32") for value in (min(overlap, 1), 0.5)]
    chosen = boxes.apply("NonMaxSuppression", scores, limit, *thresholds)
    # Each choice is a picture, a class and a box.
    zeros = graph.constant(0, "float32").expand([corners.size(0), corners.size(1)])
    ones = graph.constant(1, "float32").expand([chosen.size(0)])
    return zeros.apply("ScatterND", chosen.take([0, 2], axis=1), ones).unsqueeze([2]) > 0


def _in_output_format(node: Node, rows: Tensor) -> Tensor:
    if node.text("in_format") == node.text("out_format"):
        return rows
    start = node.integer("coord_start")
    boxes = _columns(rows, start, 4)
    converted = to_corners(boxes) if node.text("out_format") == "corner" else to_centres(boxes)
    # MXNet takes any box that starts with a negative number for a suppressed one.
    converted = (_columns(rows, start) < 0).where(boxes, converted)
    return concat([rows.slice(0, start, axis=2), converted, rows.slice(start + 4, END, axis=2)], 2)


@converts(
    "_contrib_box_nms",
    ignores="background_id force_suppress",
    limits="`overlap_thresh` must not be negative.",
)
def suppress_boxes(node: Node) -> Tensor:
    data, id_index, overlap = node.data, node.integer("id_index"), node.number("overlap_thresh")
    require(overlap >= 0, "overlap_thresh is negative.")
    rows = data.reshape([-1, data.size(-2), data.size(-1)])

    def is_valid(rows: Tensor) -> Tensor:
        valid = _columns(rows, node.integer("score_index")) > node.number("valid_thresh")
        if id_index < 0:
            return valid
        classes = _columns(rows, id_index).cast("int64")
        return valid & ~classes.equals(node.integer("background_id"))

    count = node.graph.vector([data.size(-2)])
    best = count.at_most(node.integer("topk")) if node.integer("topk") > 0 else count
    scores = is_valid(rows).where(_columns(rows, node.integer("score_index")), -math.inf)
    rows = _best_first(rows, scores, best)

    boxes = _columns(rows, node.integer("coord_start"), 4).cast("float32")
    corners = to_corners(boxes) if node.text("in_format") == "center" else boxes
    by_class = id_index >= 0 and not node.flag("force_suppress")
    classes = _columns(rows, id_index) if by_class else None
    kept = _survivors(corners, is_valid(rows), classes, overlap)
    rows = _best_first(kept.where(_in_output_format(node, rows), -1), kept, best)
    return rows.apply("Pad", [0, 0, 0, 0, count - best, 0], -1).reshape_like(data)


@converts("_contrib_MultiBoxDetection", limits="`background_id` must be 0.")
def detect(node: Node) -> Tensor:
    """A row holds a class, a score and four corners. Only the class of a suppressed row is -1."""
    chances, changes, anchors = node.inputs
    count = chances.size(2)
    foreground = chances.slice(1, END, axis=1).transpose([0, 2, 1])
    scores = foreground.reduce("ReduceMax", [2], keepdims=True)
    classes = foreground.apply("ArgMax", axis=2).cast(node.dtype)
    variances = node.graph.constant(node.numbers("variances"), node.dtype)
    boxes = moved_anchors(to_centres(anchors), changes.reshape([0, -1, 4]) * variances)
    if node.flag("clip"):
        boxes = boxes.apply("Clip", 0, 1)
    valid = scores >= node.number("threshold")
    rows = _best_first(valid.where(concat([classes, scores, boxes], axis=2), -1), valid, count)

    overlap, limit = node.number("nms_threshold"), node.integer("nms_topk")
    by_class = not node.flag("force_suppress")
    if not 0 < overlap <= 1:
        return rows
    valid = _columns(rows, 0) >= 0
    ordered = _best_first(rows, valid.where(_columns(rows, 1), -math.inf), count)
    if limit > 0:
        among_best = _places(rows) < limit
        ordered, valid = among_best.where(ordered, rows), valid & among_best
    # This operator also suppresses at exactly the threshold.
    overlap = float(np.nextafter(np.float32(overlap), np.float32(0)))
    classes, corners = _columns(ordered, 0), _columns(ordered, 2, 4).cast("float32")
    kept = _survivors(corners, valid, classes if by_class else None, overlap)
    return concat([kept.where(classes, -1), _columns(ordered, 1, 5)], axis=2)
