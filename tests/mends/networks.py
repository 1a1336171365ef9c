"""Seeded small networks around the operators that oneDNN takes over. Runs beside MXNet.

Where MXNet has no sound plain kernel to compare with, the oracle's network spells the layer out.
"""

import math
import os

import mxnet as mx
import unrolled

S = mx.sym
IS_ORACLE = os.environ.get("MXNET_MKLDNN_ENABLED") == "0"
ACTIVATIONS = ("relu", "sigmoid", "tanh", "softrelu", "softsign")


def flip(random):
    return random.random() < 0.5


def some(random, choices, count):
    return tuple(random.choice(choices) for _ in range(count))


def any_axis(random, shape):
    return random.randrange(-len(shape), len(shape))


def plus(left, right):
    # Apache's elemwise_add can lose the gradient of a term that is a variable.
    return S.add_n(left, right) if IS_ORACLE else S.elemwise_add(left, right)


def window(random, shape):
    rank = len(shape) - 2
    kernel = some(random, (1, 2, 3), rank)
    return {
        "kernel": kernel,
        "stride": some(random, (1, 1, 2), rank),
        "pad": tuple(random.randint(0, size // 2) for size in kernel),
    }


def filters(random, shape):
    groups = random.choice([1, 1, 2, shape[1]])
    return {
        **window(random, shape),
        "dilate": some(random, (1, 1, 1, 2), len(shape) - 2),
        "num_group": groups,
        "num_filter": groups * random.choice([1, 2, 8]),
        "no_bias": flip(random),
    }


def convolution(random, x, shape):
    return S.Convolution(x, **filters(random, shape))


def deconvolution(random, x, shape):
    options = filters(random, shape)
    if flip(random):
        sides = zip(shape[2:], options["stride"], strict=True)
        options["target_shape"] = tuple(side * step - random.randrange(2) for side, step in sides)
    elif flip(random):
        options["adj"] = tuple(step - 1 for step in options["stride"])
    kernel, dilate = options["kernel"], options["dilate"]
    filters_in_group = options["num_filter"] // options["num_group"]
    weight = S.var("weight", shape=(shape[1], filters_in_group, *kernel))
    if IS_ORACLE:
        for axis, (size, step) in enumerate(zip(kernel, dilate, strict=True), start=2):
            taps = [weight.slice_axis(axis=axis, begin=at, end=at + 1) for at in range(size)]
            spread = [each for tap in taps for each in [tap * 0] * (step - 1) + [tap]]
            weight = S.concat(*spread[step - 1 :], dim=axis)
        reach = [(size - 1) * step + 1 for size, step in zip(kernel, dilate, strict=True)]
        options |= {"kernel": reach, "dilate": (1,) * len(kernel)}
    return S.Deconvolution(x, weight, **options)


def dense(random, x, shape):
    width = random.choice([1, 3, 16])
    return S.FullyConnected(x, num_hidden=width, no_bias=flip(random), flatten=flip(random))


def activation(random, x, shape):
    return S.Activation(x, act_type=random.choice(ACTIVATIONS))


def leaky_relu(random, x, shape):
    kind = random.choice(["leaky", "elu", "gelu", "selu", "prelu"])
    if kind != "prelu":
        return S.LeakyReLU(x, act_type=kind, slope=random.choice([0.25, 0, 2]))
    channel_axis = min(1, len(shape) - 1)
    slopes = S.var(f"slopes{random.getrandbits(32)}", shape=(shape[channel_axis],))
    if not IS_ORACLE or len(shape) == 1:
        return S.LeakyReLU(x, slopes, act_type=kind)
    by_channel = slopes.reshape((1, -1) + (1,) * (len(shape) - 2))
    return S.where(x > 0, x, S.broadcast_mul(x, by_channel))


def batch_norm(random, x, shape):
    options = {
        "name": "norm",
        "axis": 1 if flip(random) else any_axis(random, shape),
        "fix_gamma": flip(random),
        "use_global_stats": flip(random),
    }
    if flip(random) or len(shape) != 4 or options["axis"] != 1:
        return S.BatchNorm(x, **options)
    if IS_ORACLE:
        return S.relu(S.BatchNorm(x, **options))
    return S.contrib.BatchNormWithReLU(x, **options)


def pooling(random, x, shape):
    return S.Pooling(
        x,
        pool_type=random.choice(["max", "avg", "avg", "sum"]),
        pooling_convention=random.choice(["valid", "full"]),
        count_include_pad=flip(random),
        global_pool=random.random() < 0.2,
        **window(random, shape),
    )


def adaptive_pooling(random, x, shape):
    return S.contrib.AdaptiveAvgPooling2D(x, output_size=some(random, (1, 2, 3, 4), 2))


def lrn(random, x, shape):
    size, beta = random.choice([1, 3, 5]), random.choice([0.5, 0.75])
    if not IS_ORACLE:
        return S.LRN(x, nsize=size, alpha=0.9, beta=beta, knorm=2)
    squares = S.expand_dims(S.square(x), axis=1)
    sums = S.Pooling(squares, kernel=(size, 1, 1), pad=(size // 2, 0, 0), pool_type="sum")
    return x * (2 + 0.9 / size * S.squeeze(sums, axis=1)) ** -beta


def softmax(random, x, shape):
    options = {"axis": random.choice([-1, any_axis(random, shape)])}
    if random.random() < 0.3:
        options["temperature"] = 2.0
    result = random.choice([S.softmax, S.log_softmax])(x, **options)
    return result + x if flip(random) else result


def softmax_output(random, x, shape):
    mode = random.choice(["multi_output", "preserve_shape", "use_ignore", "out_grad", None])
    return S.SoftmaxOutput(x, name="loss", **({mode: True} if mode else {}))


def concat(random, x, shape):
    other = random.choice([x, S.var("other", shape=shape)])
    return S.concat(x, other, dim=any_axis(random, shape))


def add(random, x, shape):
    other = random.choice([x, S.var("other", shape=shape)])
    terms = random.choice([(x, other), (other, x)])
    return plus(*terms) if flip(random) else S.add_n(*terms, x)


def rearrange(random, x, shape):
    axes = random.sample(range(len(shape)), len(shape))
    return random.choice(
        [
            S.identity(x),
            S.flatten(x),
            S.reshape(x, shape=(-1,)),
            S.reshape(x, shape=shape[::-1]),
            S.expand_dims(x, axis=any_axis(random, shape)),
            S.transpose(x),
            S.transpose(x, axes=axes),
        ]
    )


def cut(random, x, shape):
    sides = shape[: random.randint(1, len(shape))]
    begin = [random.choice([None, 0, -side, random.randrange(side)]) for side in sides]
    end = [random.choice([None, side, side + 1]) for side in sides]
    step = some(random, (None, 1, 2), len(sides)) if flip(random) else ()
    return S.slice(x, begin=begin, end=end, step=step)


def recurrent(random, x, shape):
    mode = random.choice(list(unrolled.GATES))
    width, layers = random.choice([3, shape[2]]), random.randint(1, 3)
    directions, gives_states = random.randint(1, 2), flip(random)
    names = ("state", "cell") if mode == "lstm" else ("state",)
    states = [S.var(name, shape=(layers * directions, shape[1], width)) for name in names]
    if IS_ORACLE:
        outputs = unrolled.recurrent(x, shape, states, mode, width, layers, directions)
        return S.Group(outputs) if gives_states else outputs[0]
    return S.RNN(
        x,
        S.var("rnn_weight"),
        *states,
        mode=mode,
        state_size=width,
        num_layers=layers,
        bidirectional=directions == 2,
        state_outputs=gives_states,
    )


ANY_RANK, MAPS = (1, 2, 3, 4, 4, 5), (3, 4, 4, 5)
LAYERS = {
    convolution: MAPS,
    deconvolution: (3, 4, 4),
    dense: ANY_RANK,
    activation: ANY_RANK,
    leaky_relu: ANY_RANK,
    batch_norm: ANY_RANK[1:],
    pooling: MAPS,
    adaptive_pooling: (4,),
    lrn: (4,),
    softmax: ANY_RANK,
    softmax_output: ANY_RANK[1:],
    concat: ANY_RANK,
    add: ANY_RANK,
    rearrange: ANY_RANK,
    cut: ANY_RANK,
    recurrent: (3,),
}


def one_layer(layer, random):
    """Half of the time after a convolution, whose output has a layout of oneDNN's own."""
    rank = random.choice(LAYERS[layer])
    shape = (random.randint(1, 3), random.choice([2, 4, 16]), *some(random, (1, 4, 5, 6), 3))[:rank]
    x = S.var("data", shape=shape)
    if rank < 3 or flip(random):
        return layer(random, x, shape)
    x = S.Convolution(x, kernel=(1,) * (rank - 2), num_filter=shape[1], name="stem")
    result = layer(random, x, shape)
    return S.Group([*result, *random.choice([[], [x], [S.sin(x)]])])


def tangle(random):
    """Layers that can be fused, whose values are read any number of times."""
    shape = random.choice([(2, 16, 4, 4), (1, 4, 4, 4), (2, 4, 4), (3, 8), (1, 4, 2, 4, 4)])
    rank = len(shape) - 2
    values = [S.var("data", shape=shape)]

    def weighted(x):
        if not rank or random.random() < 0.25:
            return S.FullyConnected(x, num_hidden=shape[-1], flatten=False, no_bias=flip(random))
        options = {"num_filter": shape[1], "no_bias": flip(random)}
        groups = random.choice([1, 1, 2, shape[1]])
        return S.Convolution(x, kernel=(3,) * rank, pad=(1,) * rank, num_group=groups, **options)

    def normalised(x):
        options = {"fix_gamma": flip(random), "use_global_stats": random.random() < 0.3}
        return S.BatchNorm(x, axis=random.choice([1, 1, 1, -1]), **options)

    def summed(x):
        return plus(*random.sample([x, random.choice(values)], 2))

    def clipped(x):
        return S.clip(x, random.choice([0, 0, -0.5]), random.choice([0.5, 6, math.inf]))

    steps = [
        *(weighted, weighted, weighted, normalised, normalised, summed, summed, clipped),
        lambda x: activation(random, x, shape),
        lambda x: leaky_relu(random, x, shape),
        lambda x: random.choice([S.abs, S.square, S.identity, S.relu])(x),
    ]
    values.append(weighted(values[0]))
    for _ in range(random.randint(2, 7)):
        source = values[-1] if random.random() < 0.8 else random.choice(values)
        values.append(random.choice(steps)(source))
    return S.Group([values[-1], *random.sample(values[1:-1], random.randint(0, 2))])


FAMILIES = {
    layer.__name__: lambda random, layer=layer: one_layer(layer, random) for layer in LAYERS
}
FAMILIES["tangle"] = tangle
