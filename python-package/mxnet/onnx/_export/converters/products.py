"""Products of matrices and tensors."""

import string

from ..node import Node, converts, require
from ..tensor import Tensor, swapped


def _contract(node: Node, axes: list[int], other_axes: list[int]) -> Tensor:
    """Sum the products over pairs of axes. The first input's other axes come first."""
    first, second = (tensor.cast(node.dtype) for tensor in node.inputs)
    if axes == [first.rank - 1] and other_axes == [0] and second.rank <= 2:
        result = first @ second
    elif axes == [first.rank - 1] and other_axes == [1] and second.rank == 2:
        result = first @ second.transpose([1, 0])
    elif not axes:
        result = first.unsqueeze(range(first.rank, first.rank + second.rank)) * second
    else:
        left = list(string.ascii_lowercase[: first.rank])
        right = list(string.ascii_lowercase[first.rank : first.rank + second.rank])
        for axis, other_axis in zip(axes, other_axes, strict=True):
            right[other_axis] = left[axis]
        kept = [letter for letter in left + right if (letter in left) != (letter in right)]
        equation = f"{''.join(left)},{''.join(right)}->{''.join(kept)}"
        result = first.apply("Einsum", second, equation=equation)
    is_single_number = first.rank == second.rank == len(axes)
    return result.reshape(node.shape) if is_single_number else result


@converts("dot", ignores="forward_stype")
def dot(node: Node) -> Tensor:
    first, second = node.inputs
    axis = 0 if node.flag("transpose_a") else first.rank - 1
    other_axis = second.rank - 1 if node.flag("transpose_b") else 0
    return _contract(node, [axis], [other_axis])


@converts("_np_dot")
def numpy_dot(node: Node) -> Tensor:
    first, second = node.inputs
    if not first.rank or not second.rank:
        return first * second
    return _contract(node, [first.rank - 1], [max(second.rank - 2, 0)])


@converts("_npi_tensordot")
def tensor_dot(node: Node) -> Tensor:
    other_axes = [axis % node.inputs[1].rank for axis in node.integers("b_axes_summed")]
    return _contract(node, node.axes("a_axes_summed"), other_axes)


@converts("_npi_tensordot_int_axes")
def tensor_dot_of_inner_axes(node: Node) -> Tensor:
    rank, count = node.data.rank, node.integer("axes")
    return _contract(node, list(range(rank - count, rank)), list(range(count)))


@converts("_npi_matmul")
def matrix_product(node: Node) -> Tensor:
    return node.inputs[0] @ node.inputs[1]


def _transposed_if(condition: bool, tensor: Tensor) -> Tensor:
    return tensor.transpose(swapped(tensor.rank, -1, -2)) if condition else tensor


@converts("batch_dot", ignores="forward_stype")
def batch_product(node: Node) -> Tensor:
    first = _transposed_if(node.flag("transpose_a"), node.inputs[0])
    second = _transposed_if(node.flag("transpose_b"), node.inputs[1])
    return first @ second


@converts("_linalg_gemm _linalg_gemm2", limits="`axis` must be the last but one.")
def scaled_product(node: Node) -> Tensor:
    require(node.axis() == node.data.rank - 2, f"axis={node.axis()} is not supported.")
    result = batch_product(node) * node.number("alpha")
    return result + node.inputs[2] * node.number("beta") if node.op == "_linalg_gemm" else result


@converts("_npi_einsum", ignores="optimize", limits="Subscripts must be in lower case.")
def einstein_sum(node: Node) -> Tensor:
    equation = node.text("subscripts").replace(" ", "")
    require(equation == equation.lower(), f"subscripts={equation} has capital letters.")
    return node.data.apply("Einsum", *node.inputs[1:], equation=equation)
