"""The fused operators of GluonNLP's and Sockeye's transformers.

A projection has the shape (length, batch, heads * parts * width), where the parts of each head
are its query, key and value, or some of them.
"""

from ..node import Node, converts
from ..tensor import Tensor


def _part(projection: Tensor, heads: int, parts: int, index: int) -> Tensor:
    """One part of each head, with the shape (batch * heads, length, width)."""
    length, batch, _ = projection.sizes()
    by_part = projection.reshape([length, batch * heads, parts, -1])
    return by_part.take(projection.graph.constant(index), axis=2).transpose([1, 0, 2])


def _over_root_of_width(data: Tensor) -> Tensor:
    return data / data.graph.scalar(data.size(-1)).cast(data.dtype).apply("Sqrt")


def _scores(queries: Tensor, keys: Tensor) -> Tensor:
    return _over_root_of_width(queries) @ keys.transpose([0, 2, 1])


def _attended(node: Node, values: Tensor) -> Tensor:
    weights = node.inputs[1]
    return (weights @ values).transpose([1, 0, 2]).reshape([0, node.data.size(1), -1])


@converts("_contrib_div_sqrt_dim")
def divide_by_root_of_width(node: Node) -> Tensor:
    return _over_root_of_width(node.data)


@converts("_contrib_interleaved_matmul_selfatt_qk")
def self_attention_scores(node: Node) -> Tensor:
    heads = node.integer("heads")
    return _scores(_part(node.data, heads, 3, 0), _part(node.data, heads, 3, 1))


@converts("_contrib_interleaved_matmul_selfatt_valatt")
def self_attention_values(node: Node) -> Tensor:
    return _attended(node, _part(node.data, node.integer("heads"), 3, 2))


@converts("_contrib_interleaved_matmul_encdec_qk")
def cross_attention_scores(node: Node) -> Tensor:
    heads = node.integer("heads")
    return _scores(_part(node.data, heads, 1, 0), _part(node.inputs[1], heads, 2, 0))


@converts("_contrib_interleaved_matmul_encdec_valatt")
def cross_attention_values(node: Node) -> Tensor:
    return _attended(node, _part(node.data, node.integer("heads"), 2, 1))
