"""The fused RNN operator, with any number of layers and directions."""

from typing import Any

from ..node import Node, converts, require
from ..tensor import Tensor, concat

# The ONNX operator, and where MXNet keeps each of its gates.
_MODES = {
    "lstm": ("LSTM", [0, 3, 1, 2]),
    "gru": ("GRU", [1, 0, 2]),
    "rnn_tanh": ("RNN", [0]),
    "rnn_relu": ("RNN", [0]),
}


def _layer_weights(node: Node, gates: list[int], directions: int) -> list[list[Tensor]]:
    """For each layer, ONNX's matrices for the input and for the state, and its biases.

    MXNet packs two matrices for each layer and direction, and then two biases for each.
    """
    packed, layers, hidden = node.inputs[1], node.integer("num_layers"), node.integer("state_size")
    rows = len(gates) * hidden
    bias_count = directions * 2 * rows
    first_bias = packed.shape[0] - layers * bias_count

    def in_onnx_order(tensor: Tensor, groups: int, *shape: int) -> Tensor:
        by_gate = tensor.reshape([groups, len(gates), -1])
        return by_gate.take(gates, axis=1).reshape([directions, *shape])

    weights, start = [], 0
    for layer in range(layers):
        width = directions * hidden if layer else node.data.shape[2]
        stop = start + directions * rows * (width + hidden)
        matrices = packed.slice(start, stop).reshape([directions, -1])
        for_input = matrices.slice(0, rows * width, axis=1)
        for_state = matrices.slice(rows * width, rows * (width + hidden), axis=1)
        biases = packed.slice(
            first_bias + layer * bias_count, first_bias + (layer + 1) * bias_count
        )
        weights.append(
            [
                in_onnx_order(for_input, directions, rows, width),
                in_onnx_order(for_state, directions, rows, hidden),
                in_onnx_order(biases, 2 * directions, 2 * rows),
            ]
        )
        start = stop
    return weights


@converts(
    "RNN",
    ignores="p state_outputs lstm_state_clip_nan",
    limits="A projection, clipped states and `use_sequence_length` are not supported.",
)
def recurrent(node: Node) -> list[Tensor]:
    require(not node.has("projection_size"), "projection_size is not supported.")
    data, _, *states = node.inputs
    op, gates = _MODES[node.text("mode")]
    directions = 2 if node.flag("bidirectional") else 1
    attributes: dict[str, Any] = {
        "hidden_size": node.integer("state_size"),
        "direction": "bidirectional" if directions == 2 else "forward",
    }
    if op == "GRU":
        attributes["linear_before_reset"] = 1
    if node.text("mode") == "rnn_relu":
        attributes["activations"] = ["Relu"] * directions

    # Gluon's default states are zeros with no batch size.
    states = [state.expand([1, data.size(1), 1]) for state in states]
    last_states = []
    for layer, weights in enumerate(_layer_weights(node, gates, directions)):
        first = [state.slice(layer * directions, (layer + 1) * directions) for state in states]
        sequence, *last = data.apply_for(1 + len(states), op, *weights, None, *first, **attributes)
        data = sequence.transpose([0, 2, 1, 3]).reshape([0, 0, -1])
        last_states.append(last)
    return [data, *(concat(parts, axis=0) for parts in zip(*last_states, strict=True))]
