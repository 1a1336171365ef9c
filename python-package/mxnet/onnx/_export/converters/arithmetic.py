"""Operations on two tensors, or on a tensor and a number, element by element."""

import functools
import operator
from collections.abc import Callable

import numpy as np

from ..node import Node, converts
from ..tensor import Tensor
from .functions import as_floats

Formula = Callable[[Tensor, Tensor], Tensor]


def _power(base: Tensor, exponent: Tensor) -> Tensor:
    return base.apply("Pow", exponent)


def _modulo(dividend: Tensor, divisor: Tensor) -> Tensor:
    """The result has the divisor's sign, as in Python, and is 0 if the divisor is."""
    by_zero = divisor.equals(0)
    safe_divisor = by_zero.where(1, divisor)
    if dividend.dtype.kind != "f":
        return dividend.apply("Mod", safe_divisor)
    rest = dividend.apply("Mod", safe_divisor, fmod=1)
    wrong_sign = rest.apply("Sign") * divisor.apply("Sign") < 0
    return by_zero.where(0, wrong_sign.where(rest + divisor, rest))


def _hypotenuse(first: Tensor, second: Tensor) -> Tensor:
    first, second = as_floats(first), as_floats(second)
    return (first * first + second * second).apply("Sqrt")


# The operators of two tensors, of a tensor and a number, and of a number and a tensor.
_OPERATORS: dict[Formula, tuple[str, str, str]] = {
    operator.add: ("elemwise_add broadcast_add _npi_add", "_plus_scalar _npi_add_scalar", ""),
    operator.sub: (
        "elemwise_sub broadcast_sub _npi_subtract",
        "_minus_scalar _npi_subtract_scalar",
        "_rminus_scalar _npi_rsubtract_scalar",
    ),
    operator.mul: (
        "elemwise_mul broadcast_mul _npi_multiply",
        "_mul_scalar _npi_multiply_scalar",
        "",
    ),
    operator.truediv: (
        "elemwise_div broadcast_div _npi_true_divide",
        "_div_scalar _npi_true_divide_scalar",
        "_rdiv_scalar _npi_rtrue_divide_scalar",
    ),
    _power: (
        "_power broadcast_power _npi_power",
        "_power_scalar _npi_power_scalar",
        "_rpower_scalar _npi_rpower_scalar",
    ),
    _modulo: (
        "_mod broadcast_mod _npi_mod",
        "_mod_scalar _npi_mod_scalar",
        "_rmod_scalar _npi_rmod_scalar",
    ),
    _hypotenuse: ("_hypot broadcast_hypot _npi_hypot", "_hypot_scalar", ""),
    Tensor.at_least: ("_maximum broadcast_maximum", "_maximum_scalar", ""),
    Tensor.at_most: ("_minimum broadcast_minimum", "_minimum_scalar", ""),
    Tensor.equals: ("_equal broadcast_equal _npi_equal", "_equal_scalar _npi_equal_scalar", ""),
    lambda first, second: ~first.equals(second): (
        "_not_equal broadcast_not_equal _npi_not_equal",
        "_not_equal_scalar _npi_not_equal_scalar",
        "",
    ),
    operator.gt: (
        "_greater broadcast_greater _npi_greater",
        "_greater_scalar _npi_greater_scalar",
        "",
    ),
    operator.ge: (
        "_greater_equal broadcast_greater_equal _npi_greater_equal",
        "_greater_equal_scalar _npi_greater_equal_scalar",
        "",
    ),
    operator.lt: ("_lesser broadcast_lesser _npi_less", "_lesser_scalar _npi_less_scalar", ""),
    operator.le: (
        "_lesser_equal broadcast_lesser_equal _npi_less_equal",
        "_lesser_equal_scalar _npi_less_equal_scalar",
        "",
    ),
    operator.and_: ("_logical_and broadcast_logical_and", "_logical_and_scalar", ""),
    operator.or_: ("_logical_or broadcast_logical_or", "_logical_or_scalar", ""),
    operator.xor: ("_logical_xor broadcast_logical_xor", "_logical_xor_scalar", ""),
}


def _tensors(node: Node) -> list[Tensor]:
    """Both inputs in one type. That is the result's, unless `mx.np` makes it a truth value."""
    dtype = node.dtype
    if dtype.kind == "b":
        dtype = np.result_type(*(tensor.dtype for tensor in node.inputs))
    return [tensor.cast(dtype) for tensor in node.inputs]


def _tensor_and_number(node: Node) -> list[Tensor]:
    (tensor,) = _tensors(node)
    number = node.number("scalar")
    if node.dtype.kind == "b" and tensor.dtype.kind in "iu" and not node.flag("is_int"):
        tensor = tensor.cast("float64")
    return [tensor, node.graph.constant(number, tensor.dtype)]


def _register(formula: Formula, of_tensors: str, number_second: str, number_first: str) -> None:
    converts(of_tensors)(lambda node: formula(*_tensors(node)))
    converts(number_second, "is_int")(lambda node: formula(*_tensor_and_number(node)))
    converts(number_first, "is_int")(lambda node: formula(*reversed(_tensor_and_number(node))))


for _formula, _operators in _OPERATORS.items():
    _register(_formula, *_operators)


@converts("add_n")
def add_all(node: Node) -> Tensor:
    return functools.reduce(operator.add, node.inputs)


@converts("where _npi_where")
def where(node: Node) -> Tensor:
    condition, if_true, if_false = node.inputs
    if node.op == "where" and condition.rank == 1:
        # It chooses whole rows.
        condition = condition.unsqueeze(range(1, if_true.rank))
    return condition.where(if_true, if_false)


@converts("_npi_where_rscalar")
def where_else_number(node: Node) -> Tensor:
    return node.data.where(node.inputs[1], node.number("scalar"))


@converts("_npi_where_lscalar")
def where_number_else(node: Node) -> Tensor:
    return node.data.where(node.number("scalar"), node.inputs[1])


@converts("_npi_where_scalar2")
def where_numbers(node: Node) -> Tensor:
    return node.data.where(node.graph.constant(node.number("x"), node.dtype), node.number("y"))
