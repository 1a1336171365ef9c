"""Operators that take the positions of elements from another tensor."""

from ..node import Node, converts, require
from ..tensor import Size, Tensor, swapped
from .slicing import reverse_axes


def _in_range(indices: Tensor, size: Size, mode: str) -> Tensor:
    indices, graph = indices.cast("int64"), indices.graph
    if mode == "wrap":
        return indices.apply("Mod", graph.scalar(size))
    return indices.apply("Clip", 0, graph.scalar(size - 1)) if mode == "clip" else indices


@converts("Embedding", ignores="input_dim output_dim dtype sparse_grad")
def embedding(node: Node) -> Tensor:
    indices, table = node.inputs
    return table.take(_in_range(indices, table.size(0), "clip"))


@converts("take")
def take(node: Node) -> Tensor:
    data, indices = node.inputs
    return data.take(_in_range(indices, data.size(node.axis()), node.text("mode")), node.axis())


def _pick_along(data: Tensor, indices: Tensor, axis: int, mode: str) -> Tensor:
    """One element of each line along `axis`, which stays with a size of 1."""
    sizes = data.sizes()
    indices = _in_range(indices, sizes[axis], mode)
    sizes[axis] = 1
    return data.apply("GatherElements", indices.reshape(sizes), axis=axis)


@converts("pick", ignores="keepdims", limits="`axis` must not be `None`.")
def pick(node: Node) -> Tensor:
    require(node.has("axis"), "axis=None is not supported.")
    picked = _pick_along(node.data, node.inputs[1], node.axis(), node.text("mode"))
    return picked if len(node.shape) == node.data.rank else picked.squeeze([node.axis()])


@converts("batch_take", limits="The input must be a matrix.")
def pick_from_rows(node: Node) -> Tensor:
    require(node.data.rank == 2, "the input must be a matrix.")
    return _pick_along(node.data, node.inputs[1], 1, "clip").squeeze([1])


@converts("gather_nd")
def gather_by_coordinates(node: Node) -> Tensor:
    data, indices = node.inputs
    coordinates_last = indices.cast("int64").transpose([*range(1, indices.rank), 0])
    return data.apply("GatherND", coordinates_last)


@converts("one_hot", ignores="dtype")
def one_hot(node: Node) -> Tensor:
    hot = node.data.cast("int64").unsqueeze([-1]).equals(node.graph.range(node.integer("depth")))
    on = node.graph.constant(node.number("on_value"), node.dtype)
    return hot.where(on, node.number("off_value"))


@converts("_npi_tril")
def lower_triangle(node: Node) -> Tensor:
    rows = node.graph.range(node.data.size(max(-2, -node.data.rank))).unsqueeze([1])
    columns = node.graph.range(node.data.size(-1))
    return (columns <= rows + node.integer("k")).where(node.data, 0)


@converts("SequenceMask")
def mask_sequences(node: Node) -> Tensor:
    data, axis, value = node.data, node.axis(), node.number("value")
    if not node.flag("use_sequence_length"):
        return data
    steps = node.graph.range(data.size(axis)).unsqueeze([1 - axis])
    lengths = node.inputs[1].cast("int64").unsqueeze([axis])
    return (steps < lengths).unsqueeze(range(2, data.rank)).where(data, value)


@converts("SequenceLast")
def last_steps(node: Node) -> Tensor:
    data, axis = node.data, node.axis()
    if not node.flag("use_sequence_length"):
        return data.take(node.graph.constant(-1), axis)
    last = node.inputs[1].cast("int64").unsqueeze([1]) - 1
    return data.transpose(swapped(data.rank, 0, 1 - axis)).apply("GatherND", last, batch_dims=1)


@converts("SequenceReverse")
def reverse_sequences(node: Node) -> Tensor:
    if not node.flag("use_sequence_length"):
        return reverse_axes(node.data, [0])
    lengths = node.inputs[1].cast("int64")
    return node.data.apply("ReverseSequence", lengths, time_axis=0, batch_axis=1)
