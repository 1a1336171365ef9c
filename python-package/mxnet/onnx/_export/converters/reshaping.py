"""Operators that rearrange, join or repeat elements."""

from collections.abc import Iterator

from ..node import Node, converts, require
from ..tensor import Size, Tensor, concat, product, swapped

_ROW_MAJOR = "`order` must be `C`."
# What the special sizes of each operator mean.
_CLASSIC_CODES = {0: "copy", -2: "copy the rest", -3: "merge", -4: "split"}
_NUMPY_CODES = {-2: "copy", -3: "drop", -4: "copy the rest", -5: "merge", -6: "split"}


def _decode(codes: Iterator[int], sizes: Iterator[Size], meanings: dict[int, str]) -> list[Size]:
    target: list[Size] = []
    for code in codes:
        match meanings.get(code):
            case "copy":
                target.append(next(sizes))
            case "copy the rest":
                target.extend(sizes)
            case "drop":
                next(sizes)
            case "merge":
                target.append(next(sizes) * next(sizes))
            case "split":
                size, parts = next(sizes), [next(codes), next(codes)]
                target += [size // max(parts) if part == -1 else part for part in parts]
            case _:
                target.append(code)
                next(sizes, None)
    return target


def _reshape_by_codes(node: Node, codes: list[int], meanings: dict[int, str]) -> Tensor:
    order = -1 if node.flag("reverse") else 1
    target = _decode(iter(codes[::order]), iter(node.data.sizes()[::order]), meanings)
    return node.data.reshape(target[::order])


@converts("Reshape", ignores="target_shape keep_highest")
def reshape(node: Node) -> Tensor:
    codes = node.integers("shape")
    if not codes:
        # The form of old checkpoints, in which 0 is the size to infer.
        target = [size or -1 for size in node.integers("target_shape")]
        return node.data.reshape([0, *target[1:]] if node.flag("keep_highest") else target)
    if min(codes) >= -1 and not node.flag("reverse"):
        return node.data.reshape(codes)
    return _reshape_by_codes(node, codes, _CLASSIC_CODES)


@converts("_np_reshape _npx_reshape", limits=f"{_ROW_MAJOR} No size may be 0.")
def numpy_reshape(node: Node) -> Tensor:
    codes = node.integers("newshape")
    require(0 not in codes, "newshape has a size of 0.")
    return _reshape_by_codes(node, codes, _NUMPY_CODES)


@converts("reshape_like")
def reshape_like(node: Node) -> Tensor:
    data, like = node.inputs
    (begin,), (end,) = node.bounds("lhs_begin"), node.bounds("lhs_end")
    (like_begin,), (like_end,) = node.bounds("rhs_begin"), node.bounds("rhs_end")
    before = data.sizes()[: begin or 0]
    after = [] if end is None else data.sizes()[end:]
    return data.reshape([*before, *like.sizes()[like_begin:like_end], *after])


@converts("Flatten")
def flatten(node: Node) -> Tensor:
    return node.data.apply("Flatten", axis=1)


@converts("expand_dims")
def expand_dims(node: Node) -> Tensor:
    return node.data.unsqueeze([node.integer("axis") % len(node.shape)])


@converts(
    "squeeze _np_squeeze",
    limits="Without `axis`, the model fails at sizes that would give the result another rank.",
)
def squeeze(node: Node) -> Tensor:
    data = node.data
    axes = node.axes() or [axis for axis, size in enumerate(data.shape) if size == 1]
    if len(axes) == data.rank:
        return data.reshape(node.shape)
    if node.has("axis") or data.fixed:
        return data.squeeze(axes)
    if not node.readers:
        return data.apply("Squeeze")
    # The next converters rely on the rank. At any other, one of these steps fails.
    sizes = data.apply("Squeeze").apply("Shape").take(range(len(node.shape)))
    return data.reshape(sizes)


@converts("transpose _np_transpose")
def transpose(node: Node) -> Tensor:
    return node.data.transpose(node.axes("axes") or range(node.data.rank)[::-1])


@converts("SwapAxis")
def swap_axes(node: Node) -> Tensor:
    return node.data.transpose(swapped(node.data.rank, node.axis("dim1"), node.axis("dim2")))


@converts("_np_moveaxis")
def move_axes(node: Node) -> Tensor:
    sources = node.axes("source")
    order = [axis for axis in range(node.data.rank) if axis not in sources]
    for destination, source in sorted(zip(node.axes("destination"), sources, strict=True)):
        order.insert(destination, source)
    return node.data.transpose(order)


@converts("Concat _rnn_param_concat")
def concatenate(node: Node) -> Tensor:
    return concat(node.inputs, node.axis("dim"))


@converts("_npi_concatenate")
def numpy_concatenate(node: Node) -> Tensor:
    if node.has("axis"):
        return concat(node.inputs, node.axis())
    return concat([tensor.reshape([-1]) for tensor in node.inputs], 0)


@converts("stack _npi_stack")
def stack(node: Node) -> Tensor:
    axis = node.integer("axis") % len(node.shape)
    return concat([tensor.unsqueeze([axis]) for tensor in node.inputs], axis)


@converts("_npi_vstack")
def stack_rows(node: Node) -> Tensor:
    return concat([tensor.unsqueeze(range(2 - tensor.rank)) for tensor in node.inputs], 0)


@converts("tile")
def tile(node: Node) -> Tensor:
    rank, counts = len(node.shape), node.integers("reps")
    data = node.data.unsqueeze(range(rank - node.data.rank))
    return data.apply("Tile", [1] * (rank - len(counts)) + counts) if rank else data


@converts("repeat")
def repeat(node: Node) -> Tensor:
    count = node.integer("repeats")
    if not node.has("axis"):
        return node.data.reshape([-1, 1]).expand([1, count]).reshape([-1])
    places = node.graph.range(node.data.size(node.axis()) * count)
    return node.data.take(places // count, node.axis())


@converts("broadcast_to _npi_broadcast_to")
def broadcast_to(node: Node) -> Tensor:
    # A size that is not positive keeps the input's.
    return node.data.expand([max(size, 1) for size in node.integers("shape")])


@converts("broadcast_axis")
def broadcast_axes(node: Node) -> Tensor:
    sizes = dict(zip(node.axes(), node.integers("size"), strict=True))
    return node.data.expand([sizes.get(axis, 1) for axis in range(node.data.rank)])


@converts("broadcast_like")
def broadcast_like(node: Node) -> Tensor:
    data, like = node.inputs
    axes = node.axes("lhs_axes") or range(data.rank)
    like_axes = dict(zip(axes, node.integers("rhs_axes") or axes, strict=True))
    sizes = [like.size(like_axes[axis]) if axis in like_axes else 1 for axis in range(data.rank)]
    return data.expand(sizes)


@converts("depth_to_space space_to_depth")
def move_blocks(node: Node) -> Tensor:
    op = "DepthToSpace" if node.op == "depth_to_space" else "SpaceToDepth"
    return node.data.apply(op, blocksize=node.integer("block_size"))


@converts("shape_array")
def shape(node: Node) -> Tensor:
    return node.data.apply("Shape")


@converts("size_array")
def size(node: Node) -> Tensor:
    return node.graph.vector([product(node.data.sizes())])
