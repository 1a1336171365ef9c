"""Operators that cut, reverse or pad along axes."""

from ..node import Node, converts, require
from ..tensor import END, Size, Tensor, concat


@converts("slice")
def slice_by_bounds(node: Node) -> Tensor:
    begins, ends = node.bounds("begin"), node.bounds("end")
    steps = [step or 1 for step in node.bounds("step")] or [1] * len(begins)
    starts, stops = [], []
    for begin, end, step in zip(begins, ends, steps, strict=True):
        first, beyond_last = (0, END) if step > 0 else (-1, -END)
        starts.append(first if begin is None else begin)
        stops.append(beyond_last if end is None else end)
    return node.data.apply("Slice", starts, stops, range(len(steps)), steps)


@converts("slice_axis")
def slice_axis(node: Node) -> Tensor:
    end = node.integer("end") if node.has("end") else END
    return node.data.slice(node.integer("begin"), end, node.axis())


@converts("slice_like")
def slice_like(node: Node) -> Tensor:
    data, like = node.inputs
    axes = node.axes("axes") or range(data.rank)
    return data.apply("Slice", [0] * len(axes), [like.size(axis) for axis in axes], axes)


@converts("Crop")
def crop(node: Node) -> Tensor:
    data, *like = node.inputs
    sizes: list[Size] = [*node.integers("h_w")]
    starts: list[Size] = [*node.integers("offset")]
    if like:
        sizes = like[0].sizes()[2:]
    if node.flag("center_crop"):
        starts = [(whole - size) // 2 for whole, size in zip(data.sizes()[2:], sizes, strict=True)]
    stops = [start + size for start, size in zip(starts, sizes, strict=True)]
    return data.apply("Slice", starts, stops, [2, 3])


def _squeezed(node: Node, parts: list[Tensor]) -> list[Tensor]:
    if node.flag("squeeze_axis") and len(node.shape) < node.data.rank:
        return [part.squeeze([node.axis()]) for part in parts]
    return parts


@converts("SliceChannel")
def split_evenly(node: Node) -> list[Tensor]:
    parts = node.data.apply_for(node.integer("num_outputs"), "Split", axis=node.axis())
    return _squeezed(node, parts)


@converts("_split_v2")
def split(node: Node) -> list[Tensor]:
    data, axis, sections = node.data, node.axis(), node.integer("sections")
    starts: list[Size] = [*node.integers("indices")]
    if sections:
        # If the size does not divide, the first parts have one element more.
        size = node.graph.vector([data.size(axis)])
        least, rest = size // sections, size.apply("Mod", sections)
        starts = [least * part + rest.at_most(part) for part in range(sections)]
    stops = [*starts[1:], END]
    return _squeezed(node, [data.slice(*ends, axis) for ends in zip(starts, stops, strict=True)])


def reverse_axes(data: Tensor, axes: list[int]) -> Tensor:
    count = len(axes)
    return data.apply("Slice", [-1] * count, [-END] * count, axes, [-1] * count) if axes else data


@converts("reverse _npi_flip")
def reverse(node: Node) -> Tensor:
    everything = list(range(node.data.rank))
    return reverse_axes(node.data, everything if node.text("axis") == "None" else node.axes())


def _roll_axis(data: Tensor, shift: int, axis: int) -> Tensor:
    cut = data.graph.constant([-shift]).apply("Mod", data.graph.vector([data.size(axis)]))
    return concat([data.slice(cut, END, axis), data.slice(0, cut, axis)], axis)


@converts("_np_roll")
def roll(node: Node) -> Tensor:
    data, shifts, axes = node.data, node.integers("shift"), node.axes()
    if not axes:
        return _roll_axis(data.reshape([-1]), shifts[0], 0).reshape_like(data)
    # One shift serves all axes.
    for axis, shift in zip(axes, shifts * len(axes), strict=False):
        data = _roll_axis(data, shift, axis)
    return data


@converts("Pad")
@converts("_npi_pad", limits="`mode` must be `constant`.")
def pad(node: Node) -> Tensor:
    widths, mode = node.integers("pad_width"), node.text("mode")
    require(node.op == "Pad" or mode == "constant", f"mode={mode} is not supported.")
    return node.data.apply(
        "Pad", widths[::2] + widths[1::2], node.number("constant_value"), mode=mode
    )
