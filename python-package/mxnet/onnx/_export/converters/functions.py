"""Functions of one tensor, element by element."""

import math
from collections.abc import Callable

from ..node import Node, converts, require
from ..tensor import Tensor

Formula = Callable[[Tensor], Tensor]
FLOATS_ONLY = "Integers are not supported."


def _onnx(op: str) -> Formula:
    return lambda x: x.apply(op)


def truncate(x: Tensor) -> Tensor:
    return (x < 0).where(x.apply("Ceil"), x.apply("Floor"))


def _round_half_away_from_zero(x: Tensor) -> Tensor:
    whole = truncate(x)
    return (abs(x - whole) >= 0.5).where(whole + x.apply("Sign"), whole)


def _round_half_down(x: Tensor) -> Tensor:
    below, above = x.apply("Floor"), x.apply("Ceil")
    return (x - below <= above - x).where(below, above)


def _log1p(x: Tensor) -> Tensor:
    # Close to zero, 1 + x would lose the digits of x.
    return (abs(x) < 1e-3).where(x * (1 - x * (0.5 - x * (1 / 3 - x / 4))), (x + 1).apply("Log"))


def _expm1(x: Tensor) -> Tensor:
    return (abs(x) < 1e-3).where(x * (1 + x * (0.5 + x * (1 / 6 + x / 24))), x.apply("Exp") - 1)


def cube_root(x: Tensor) -> Tensor:
    return x.apply("Sign") * abs(x).apply("Pow", 1 / 3)


def _relu(x: Tensor) -> Tensor:
    return x.apply("Relu") if x.dtype.kind == "f" else x.at_least(0)


_IN_ANY_TYPE: dict[str, Formula] = {
    "abs _npi_absolute": abs,
    "negative _npi_negative": lambda x: -x,
    "sign _npi_sign _contrib_sign_ste": _onnx("Sign"),
    "square _npi_square": lambda x: x * x,
    "relu _npx_relu": _relu,
    "logical_not _npi_logical_not": lambda x: ~x,
}
# MXNet computes these in floating point, also for integers.
_IN_FLOATS: dict[str, Formula] = {
    "arccos _npi_arccos": _onnx("Acos"),
    "arccosh _npi_arccosh": _onnx("Acosh"),
    "arcsin _npi_arcsin": _onnx("Asin"),
    "arcsinh _npi_arcsinh": _onnx("Asinh"),
    "arctan _npi_arctan": _onnx("Atan"),
    "arctanh _npi_arctanh": _onnx("Atanh"),
    "cbrt _npi_cbrt": cube_root,
    "cos _npi_cos": _onnx("Cos"),
    "cosh _npi_cosh": _onnx("Cosh"),
    "degrees _npi_degrees": lambda x: x * (180 / math.pi),
    "erf": _onnx("Erf"),
    "exp _npi_exp": _onnx("Exp"),
    "expm1 _npi_expm1": _expm1,
    "log _npi_log": _onnx("Log"),
    "log10 _npi_log10": lambda x: x.apply("Log") / math.log(10),
    "log1p _npi_log1p": _log1p,
    "log2 _npi_log2": lambda x: x.apply("Log") / math.log(2),
    "radians _npi_radians": lambda x: x * (math.pi / 180),
    "rcbrt": lambda x: 1 / cube_root(x),
    "reciprocal _npi_reciprocal": _onnx("Reciprocal"),
    "rsqrt": lambda x: x.apply("Sqrt").apply("Reciprocal"),
    "sigmoid _npx_sigmoid": _onnx("Sigmoid"),
    "sin _npi_sin": _onnx("Sin"),
    "sinh _npi_sinh": _onnx("Sinh"),
    "softsign": lambda x: x / (abs(x) + 1),
    "sqrt _npi_sqrt": _onnx("Sqrt"),
    "tan _npi_tan": _onnx("Tan"),
    "tanh _npi_tanh": _onnx("Tanh"),
    "_npi_isnan": _onnx("IsNaN"),
    "_npi_isinf": lambda x: abs(x).equals(math.inf),
    "_npi_isfinite": lambda x: abs(x) < math.inf,
}
_ROUNDING: dict[str, Formula] = {
    "ceil _npi_ceil": _onnx("Ceil"),
    "floor _npi_floor": _onnx("Floor"),
    "fix trunc _npi_fix _npi_trunc": truncate,
    "rint _npi_rint": _round_half_down,
    "round _contrib_round_ste": _round_half_away_from_zero,
}


def require_floats(node: Node) -> None:
    """For formulas in which MXNet would round each intermediate result of integers."""
    for dtype in (node.data.dtype, node.dtype):
        require(dtype.kind == "f", f"the type {dtype} is not supported.")


def as_floats(x: Tensor) -> Tensor:
    return x if x.dtype.kind == "f" else x.cast("float32")


def _register(operators: str, formula: Formula, prepare: Formula) -> None:
    converts(operators)(lambda node: formula(prepare(node.data)))


for _operators, _formula in _IN_ANY_TYPE.items():
    _register(_operators, _formula, prepare=lambda x: x)
for _operators, _formula in (_IN_FLOATS | _ROUNDING).items():
    _register(_operators, _formula, prepare=as_floats)


@converts("_npi_around", limits="`decimals` must be 0.")
def round_half_to_even(node: Node) -> Tensor:
    return node.data.apply("Round")


@converts("clip", limits="`a_min` must not be greater than `a_max`.")
def clip(node: Node) -> Tensor:
    low, high = node.number("a_min"), node.number("a_max")
    require(low <= high, "a_min is greater than a_max.")
    if node.data.dtype.kind == "f":
        return node.data.apply("Clip", low, high)
    # The bounds may lie outside the range of the type.
    return node.data.cast("float64").apply("Clip", low, high)


@converts("hard_sigmoid")
def hard_sigmoid(node: Node) -> Tensor:
    return node.data.apply("HardSigmoid", alpha=node.number("alpha"), beta=node.number("beta"))


@converts("smooth_l1", limits=FLOATS_ONLY)
def smooth_l1(node: Node) -> Tensor:
    require_floats(node)
    x, steepness = node.data, node.number("scalar") ** 2
    return (abs(x) > 1 / steepness).where(abs(x) - 0.5 / steepness, x * x * (0.5 * steepness))


@converts("amp_cast", ignores="dtype", limits=FLOATS_ONLY)
def change_precision(node: Node) -> Tensor:
    require_floats(node)
    return node.data


@converts("Cast", ignores="dtype")
@converts("_copy identity _np_copy BlockGrad make_loss _identity_with_attr_like_rhs")
@converts("_contrib_gradientmultiplier", ignores="scalar is_int")
def identity(node: Node) -> Tensor:
    return node.data


@converts("amp_multicast", ignores="num_outputs cast_narrow")
def identities(node: Node) -> list[Tensor]:
    return node.inputs
