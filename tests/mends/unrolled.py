"""What the operator RNN computes, step by step, from its packed weights."""

import math

import mxnet as mx

S = mx.sym
GATES = {"lstm": 4, "gru": 3, "rnn_relu": 1, "rnn_tanh": 1}


def unpacked(shapes):
    packed = S.var("rnn_weight", shape=(sum(map(math.prod, shapes)),))
    start = 0
    for shape in shapes:
        yield packed.slice(begin=start, end=start + math.prod(shape)).reshape(shape)
        start += math.prod(shape)


def step(mode, from_input, from_state, state):
    if mode == "lstm":
        enter, forget, new, show = S.split(from_input + from_state, 4)
        cell = S.sigmoid(forget) * state[1] + S.sigmoid(enter) * S.tanh(new)
        return [S.sigmoid(show) * S.tanh(cell), cell]
    if mode == "gru":
        reset, keep, _ = S.split(S.sigmoid(from_input + from_state), 3)
        new = S.tanh(S.split(from_input, 3)[2] + reset * S.split(from_state, 3)[2])
        return [(1 - keep) * new + keep * state[0]]
    return [S.Activation(from_input + from_state, act_type=mode.removeprefix("rnn_"))]


def recurrent(x, shape, states, mode, width, layers, directions):
    """Return the outputs, and then the last value of each of `states`."""
    rows, cells = GATES[mode] * width, layers * directions
    widths = [shape[2]] * directions + [width * directions] * (cells - directions)
    matrices = [(rows, columns) for read in widths for columns in (read, width)]
    packed = list(unpacked(matrices + [(rows,)] * len(matrices)))
    weights, biases = packed[: len(matrices)], packed[len(matrices) :]

    def row(array, index):
        return array.slice_axis(axis=0, begin=index, end=index + 1).squeeze(axis=0)

    def dense(values, index):
        return S.FullyConnected(values, weights[index], biases[index], num_hidden=rows)

    sequence, last_states = [row(x, time) for time in range(shape[0])], []
    for layer in range(layers):
        outputs = [[] for _ in sequence]
        for direction in range(directions):
            cell = layer * directions + direction
            state = [row(each, cell) for each in states]
            for time in sorted(range(shape[0]), reverse=direction == 1):
                from_input = dense(sequence[time], 2 * cell)
                state = step(mode, from_input, dense(state[0], 2 * cell + 1), state)
                outputs[time].append(state[0])
            last_states.append(state)
        sequence = [S.concat(*both) for both in outputs]
    return [S.stack(*sequence), *(S.stack(*each) for each in zip(*last_states, strict=True))]
