# mypy: ignore-errors
"""The fused RNN operator, with any number of layers and directions."""

from .builder import converts

# The ONNX operator, and where MXNet keeps each of its gates.
_MODES = {
    "lstm": ("LSTM", [0, 3, 1, 2]),
    "gru": ("GRU", [1, 0, 2]),
    "rnn_tanh": ("RNN", [0]),
    "rnn_relu": ("RNN", [0]),
}


@converts("RNN")
def convert_rnn(b):
    for key in (
        "projection_size",
        "lstm_state_clip_min",
        "lstm_state_clip_max",
        "use_sequence_length",
    ):
        if b.attrs.get(key, "False") != "False":
            raise NotImplementedError(f"{key} is not supported.")
    data, parameters, *states = b.inputs
    op, gates = _MODES[b.attrs["mode"]]
    layers, hidden = int(b.attrs["num_layers"]), int(b.attrs["state_size"])
    directions, rows = 2 if b.flag("bidirectional") else 1, len(gates) * hidden
    attrs = {"hidden_size": hidden, "direction": "bidirectional" if directions == 2 else "forward"}
    if op == "GRU":
        attrs["linear_before_reset"] = 1
    if b.attrs["mode"] == "rnn_relu":
        attrs["activations"] = ["Relu"] * directions

    def reorder(tensor, groups, *shape):
        by_gate = b.add("Reshape", tensor, [groups, len(gates), -1])
        return b.add("Reshape", b.add("Gather", by_gate, gates, axis=1), [directions, *shape])

    # Gluon's default states are zeros with no batch size.
    batch = b.add("Concat", [1], b.add("Gather", b.add("Shape", data), [1]), [1], axis=0)
    # The parameters are two matrices for each layer and direction, and then two biases for each.
    start, bias_size = 0, directions * 2 * rows
    first_bias = b.shapes[1][0] - layers * bias_size
    last_states = []
    for layer in range(layers):
        width = directions * hidden if layer else b.shapes[0][2]
        end = start + directions * rows * (width + hidden)
        matrices = b.add("Reshape", b.add("Slice", parameters, [start], [end]), [directions, -1])
        from_input = b.add("Slice", matrices, [0], [rows * width], [1])
        from_state = b.add("Slice", matrices, [rows * width], [rows * (width + hidden)], [1])
        start, bias_start = end, first_bias + layer * bias_size
        biases = b.add("Slice", parameters, [bias_start], [bias_start + bias_size])
        own = [layer * directions], [(layer + 1) * directions]
        sequence, *last = b.add(
            op,
            data,
            reorder(from_input, directions, rows, width),
            reorder(from_state, directions, rows, hidden),
            reorder(biases, 2 * directions, 2 * rows),
            "",
            *[b.add("Expand", b.add("Slice", state, *own), batch) for state in states],
            outputs=1 + len(states),
            **attrs,
        )
        data = b.add("Reshape", b.swap(sequence, 4, 1, 2), [0, 0, directions * hidden])
        last_states.append(last)
    if not b.flag("state_outputs"):
        return data
    return [data] + [b.add("Concat", *parts, axis=0) for parts in zip(*last_states, strict=False)]
