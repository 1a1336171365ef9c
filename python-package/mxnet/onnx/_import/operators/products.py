"""Products of matrices."""

from typing import Any

from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, fixed, require
from .common import MOST_AXES, with_rank, without_axes


@converts("Gemm", ignores=["broadcast"], limits="Its inputs must be matrices.")
def gemm(
    node: Node,
    a: Tensor,
    b: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float,
    beta: float,
    transA: int,
    transB: int,
) -> Tensor:
    is_matrix = a.known_shape is not None and a.rank == 2
    is_early = node.opset < 13 and not transA
    require(b.rank == 2 and (is_matrix or is_early or a.known_shape is None), "a rank other than 2")
    rows = a.symbol if is_matrix else sym.flatten(a.symbol)
    has_weights = b.value is not None and c and c.value is not None and c.shape == b.shape[:1]
    if c and has_weights and (alpha, beta, transA, transB) == (1, 1, 0, 1):
        result = sym.FullyConnected(rows, b.symbol, c.symbol, num_hidden=b.shape[0])
    else:
        result = sym.linalg_gemm2(rows, b.symbol, bool(transA), bool(transB), alpha)
        if c and beta:
            result = sym.broadcast_add(result, beta * c.symbol)
    return node.result(result, [a.shape[transA] if a.known_shape else None, b.shape[1 - transB]])


@converts("FC", limits="`axis` and `axis_w` must be 1.")
def dense(node: Node, x: Tensor, w: Tensor, b: Tensor, *, axis: int = 1, axis_w: int = 1) -> Any:
    require((axis, axis_w) == (1, 1), f"axis={axis} with axis_w={axis_w}")
    (units,) = fixed(w.shape[:1], "the weight")
    result = sym.FullyConnected(x.symbol, w.symbol, b.symbol, num_hidden=units)
    return node.result(result, [x.shape[0], units])


@converts("MatMul", limits="Integers are exact up to 2^53.")
def matrix_product(node: Node, a: Tensor, b: Tensor) -> Symbol:
    if b.rank == 2 and (a.known_shape is None or a.rank > 1):
        return sym.dot(a.symbol, b.symbol)

    # A vector counts as one row on the left and one column on the right.
    rank = max(a.rank, b.rank, 2)
    left, right = with_rank(a, rank), with_rank(b, rank)
    if b.rank == 1:
        right = sym.swapaxes(right, rank - 2, rank - 1)
    if a.shape[:-2] != b.shape[:-2]:
        require(rank <= MOST_AXES + 1, f"broadcasting more than {MOST_AXES - 1} axes of batches")
        batches = sym.broadcast_add(_blank_batches(left, rank), _blank_batches(right, rank))
        left, right = sym.broadcast_add(left, batches), sym.broadcast_add(right, batches)
    added = [axis for axis, x in ((rank - 2, a), (rank - 1, b)) if x.rank == 1]
    return without_axes(sym.linalg_gemm2(left, right), added, rank)


def _blank_batches(matrices: Symbol, rank: int) -> Symbol:
    """Return one zero for each matrix."""
    row = sym.slice_axis(matrices, rank - 2, 0, 1)
    return sym.zeros_like(sym.slice_axis(row, rank - 1, 0, 1))


@converts("Einsum", limits="Its inputs and its result must not be scalars.")
def einsum(node: Node, *xs: Tensor, equation: str) -> Symbol:
    shapes = [node.outputs[0].shape, *(x.shape for x in xs)]
    require(all(shapes), "a scalar, or a result of unknown rank,")
    operands = [x.symbol.as_np_ndarray() for x in xs]
    return sym.np.einsum(equation.replace(" ", ""), *operands).as_nd_ndarray()
