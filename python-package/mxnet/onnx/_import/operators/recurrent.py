"""LSTM, GRU and RNN, as MXNet's one recurrent operator."""

import functools
from dataclasses import dataclass
from typing import Any

from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, fixed, ints_of, require

_LIMITS = "Sequences must be of full length, and `clip` is refused."


@dataclass(frozen=True)
class _Kind:
    modes: dict[tuple[str, ...], str]
    """MXNet's mode for each list of activations. The first is ONNX's default."""
    gate_order: tuple[int, ...]
    """ONNX's gates in MXNet's order."""
    states: int = 1


_LSTM = _Kind({("sigmoid", "tanh", "tanh"): "lstm"}, gate_order=(0, 2, 3, 1), states=2)
_GRU = _Kind({("sigmoid", "tanh"): "gru"}, gate_order=(1, 0, 2))
_RNN = _Kind({("tanh",): "rnn_tanh", ("relu",): "rnn_relu"}, gate_order=(0,))


def _recurrent(
    kind: _Kind,
    node: Node,
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None = None,
    lengths: Tensor | None = None,
    initial_h: Tensor | None = None,
    initial_c: Tensor | None = None,
    peepholes: Tensor | None = None,
    *,
    direction: str,
    hidden_size: int | None = None,
    activations: tuple[str, ...] = (),
    layout: int = 0,
    linear_before_reset: int = 0,
) -> list[Any]:
    require(peepholes is None, "a peephole connection")
    require(kind is not _GRU or linear_before_reset, "linear_before_reset=0")
    directions, _, units = fixed(r.shape, "the recurrent weights")
    require(hidden_size in (None, units), f"hidden_size={hidden_size} with {units} units")
    steps, batch = (x.shape[1], x.shape[0]) if layout else x.shape[:2]
    require(set(ints_of(lengths)) <= {steps}, "a sequence that is shorter than the input")

    def laid_out(symbol: Symbol) -> Symbol:
        """With `layout`, the batch comes first in the input and in the states."""
        return sym.swapaxes(symbol, 0, 1) if layout else symbol

    def in_time_order(symbol: Symbol) -> Symbol:
        return sym.flip(symbol, 0) if direction == "reverse" else symbol

    states = [
        laid_out(state.symbol) if state else node.zeros((directions, batch, units), x.dtype)
        for state in (initial_h, initial_c)[: kind.states]
    ]
    sequence, *last_states = sym.RNN(
        in_time_order(laid_out(x.symbol)),
        _packed(kind, node, w, r, bias),
        *states,
        mode=_mode(kind, activations, directions),
        state_size=units,
        num_layers=1,
        bidirectional=directions == 2,
        state_outputs=True,
    )
    sequence = sym.reshape(in_time_order(sequence), (0, 0, directions, units))
    sequence = sym.swapaxes(sequence, 0, 1) if layout else sym.swapaxes(sequence, 1, 2)
    return [sequence, *map(laid_out, last_states)]


def _mode(kind: _Kind, activations: tuple[str, ...], directions: int) -> str:
    names = tuple(name.lower() for name in activations)
    for known, mode in kind.modes.items():
        # The default of RNN lists two, whatever the direction.
        if not names or names[: len(known) * directions] == known * directions:
            return mode
    raise NotImplementedError(f"activations={activations} is not supported.")


def _packed(kind: _Kind, node: Node, w: Tensor, r: Tensor, bias: Tensor | None) -> Symbol:
    """Return one vector: for each direction its two weights, then for each its two biases."""
    directions, rows, _ = fixed(r.shape, "the recurrent weights")
    gates = len(kind.gate_order)
    order = node.constant(kind.gate_order, "int32")

    def reordered(symbol: Symbol, blocks: int) -> Symbol:
        by_gate = sym.reshape(symbol, (blocks, gates, -1))
        return sym.reshape(sym.take(by_gate, order, axis=1), (directions, -1))

    weights = sym.concat(reordered(w.symbol, directions), reordered(r.symbol, directions), dim=1)
    biases = bias.symbol if bias else node.zeros((directions, 2 * rows), r.dtype)
    parts = (weights, reordered(biases, 2 * directions))
    return sym.concat(*(sym.reshape(part, (-1,)) for part in parts), dim=0)


for _name, _kind, _own_limits in (
    ("LSTM", _LSTM, "Peepholes, `input_forget` and other activations are refused."),
    ("GRU", _GRU, "`linear_before_reset` must be 1, and other activations are refused."),
    ("RNN", _RNN, "The activation must be Tanh or Relu."),
):
    converts(_name, limits=f"{_LIMITS} {_own_limits}", ignores=["output_sequence"])(
        functools.partial(_recurrent, _kind)
    )
