# mypy: ignore-errors
"""Converters for detectors and their labels."""

import numpy as np

from . import lazy_onnx as onnx
from .builder import converts


@converts("one_hot")
def convert_one_hot(b):
    depth = b.constant(int(b.attrs["depth"]))
    indices = b.add("Cast", b.inputs[0], to=onnx.TensorProto.INT64)
    indices = b.add("Where", b.add("Less", indices, b.constant(0)), depth, indices)
    values = [float(b.attrs.get("off_value", 0)), float(b.attrs.get("on_value", 1))]
    return b.add("OneHot", indices, depth, b.constant(values, b.attrs.get("dtype", "float32")))


@converts("repeat")
def convert_repeat(b):
    data = b.inputs[0] if "axis" in b.attrs else b.add("Reshape", b.inputs[0], [-1])
    axis, repeats = int(b.attrs.get("axis", 0)), b.constant(int(b.attrs["repeats"]))
    size = b.add("Mul", b.add("Gather", b.add("Shape", data), b.constant(axis)), repeats)
    places = b.add("Range", b.constant(0), size, b.constant(1))
    return b.add("Gather", data, b.add("Div", places, repeats), axis=axis)


@converts("slice_like")
def convert_slice_like(b):
    axes = [axis % b.rank for axis in b.ints("axes") or range(b.rank)]
    return b.add(
        "Slice",
        b.inputs[0],
        [0] * len(axes),
        b.add("Gather", b.add("Shape", b.inputs[1]), axes),
        axes,
    )


@converts("_contrib_box_nms")
def convert_box_nms(b):
    def number(key, default):
        return type(default)(b.attrs.get(key, default))

    def floats(value):
        return b.constant(value, "float32")

    def columns(start, count=1):
        return b.add("Slice", rows, [start], [start + count], [2])

    def sort_rows(keys):
        keys, order = b.add("TopK", keys, count, axis=1, outputs=2)
        return keys, b.add("GatherND", rows, order, batch_dims=1)

    centered = b.attrs.get("in_format") == "center"
    if centered != (b.attrs.get("out_format") == "center"):
        raise NotImplementedError("in_format and out_format must be the same.")
    shape, id_index, never = b.add("Shape", b.inputs[0]), number("id_index", -1), floats(-np.inf)
    count = b.add("Gather", shape, [-2])
    rows = b.add(
        "Reshape",
        b.add("Cast", b.inputs[0], to=onnx.TensorProto.FLOAT),
        b.add("Concat", [-1], count, b.add("Gather", shape, [-1]), axis=0),
    )
    scores = columns(number("score_index", 1))
    if id_index >= 0:
        background = b.add("Equal", columns(id_index), floats(number("background_id", -1)))
        scores = b.add("Where", background, never, scores)
    scores, rows = sort_rows(scores)
    scores = b.swap(scores, 3, 1, 2)
    if number("topk", -1) > 0:
        places = b.add(
            "Range", b.constant(0), b.add("Gather", shape, b.constant(-2)), b.constant(1)
        )
        scores = b.add("Where", b.add("Less", places, [number("topk", -1)]), scores, never)
    boxes = columns(number("coord_start", 2), 4)
    if id_index >= 0 and not b.flag("force_suppress"):
        # Move each class so far from the others that their boxes cannot overlap.
        reach = b.add("ReduceMax", b.add("Abs", boxes))
        step = b.add("Mul", reach, floats([3, 3, 0, 0] if centered else [3] * 4))
        boxes = b.add("Add", boxes, b.add("Mul", columns(id_index), step))
    chosen = b.add(
        "NonMaxSuppression",
        boxes,
        scores,
        count,
        floats([number("overlap_thresh", 0.5)]),
        floats([number("valid_thresh", 0.0)]),
        center_point_box=int(centered),
    )
    ones = b.add("Expand", floats(1), b.add("Gather", b.add("Shape", chosen), [0]))
    kept = b.add("ScatterND", b.add("Expand", floats(0), b.add("Shape", scores)), chosen, ones)
    kept, rows = sort_rows(b.swap(kept, 3, 1, 2))
    rows = b.add("Where", b.add("Greater", kept, floats(0)), rows, floats(-1))
    return b.add(
        "Cast", b.add("Reshape", rows, shape), to=onnx.mapping.NP_TYPE_TO_TENSOR_TYPE[b.dtype]
    )
