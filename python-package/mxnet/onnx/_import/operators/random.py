"""Operators that draw random numbers.

MXNet has one seed for all, so a node's own is refused. The attribute `dtype` needs no code:
ONNX's inference gives it to the output, and every result is cast to its output's type.
"""

from typing import Any

from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, constant_of, require, stored_as

_NO_SEED = "A seed is refused; call `mx.random.seed`."


def _blank(node: Node, example: Tensor | None, shape: tuple[int, ...]) -> Symbol:
    dtype = stored_as(node.outputs[0].dtype)
    return sym.cast(example.symbol, dtype) if example else node.zeros(shape, dtype)


@converts("RandomUniform", "RandomUniformLike", limits=_NO_SEED, ignores=["dtype"])
def uniform(
    node: Node, example: Tensor | None = None, *, low: float, high: float, shape: Any = ()
) -> Symbol:
    return sym.random.uniform_like(_blank(node, example, shape), low=low, high=high)


@converts("RandomNormal", "RandomNormalLike", limits=_NO_SEED, ignores=["dtype"])
def normal(
    node: Node, example: Tensor | None = None, *, mean: float, scale: float, shape: Any = ()
) -> Symbol:
    return sym.random.normal_like(_blank(node, example, shape), loc=mean, scale=scale)


@converts("Multinomial", limits=_NO_SEED, ignores=["dtype"])
def multinomial(node: Node, x: Tensor, *, sample_size: int) -> Symbol:
    return sym.sample_multinomial(sym.softmax(x.symbol), (sample_size,))


@converts(
    "Dropout",
    ignores=["is_test"],
    limits="With `training_mode`, the mask and a seed are refused.",
)
def dropout(
    node: Node, x: Tensor, ratio: Any = None, training_mode: Any = None, *, seed: Any = None
) -> list[Symbol]:
    is_training = constant_of(training_mode).any()
    if not is_training and isinstance(ratio, Tensor):
        ratio = ratio.value  # It matters only to later training, so it need not be known.
    share = 0.5 if ratio is None else constant_of(ratio).item()
    if is_training and share:
        require(seed is None, f"seed={seed} with training_mode")
        return [sym.Dropout(x.symbol, p=share, mode="always")]
    return [sym.Dropout(x.symbol, p=share), sym.ones_like(x.symbol)]
