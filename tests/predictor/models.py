"""Run by Apache's wheel: exports models of every kind, with inputs and Python's outputs for them.

NAME-calls.params holds `CALL/in/INPUT` and `CALL/out/INDEX`. The outputs come from the library's
plain operators: the caller switches fusion off.
"""

import random
import shutil
import sys

import mxnet as mx
import numpy as np
from mxnet import gluon, sym
from mxnet.contrib import amp
from mxnet.gluon import nn

RANDOM = np.random.RandomState(0)


def numbers(*shape):
    return mx.nd.array(RANDOM.uniform(-1, 1, shape))


def save_calls(name, calls, compute):
    arrays = {}
    for index, inputs in enumerate(calls):
        outputs = compute(inputs)
        outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
        arrays |= {f"{index}/in/{key}": value for key, value in inputs.items()}
        arrays |= {f"{index}/out/{k}": value.copy() for k, value in enumerate(outputs)}
    (mx.npx if mx.npx.is_np_array() else mx.nd).save(f"{name}-calls.params", arrays)


def batches(*sample):
    """The first shape comes back with other values, which a plan must not confuse."""
    return [{"data": numbers(batch, *sample)} for batch in (1, 3, 1)]


def from_block(name, net, calls, initialised=False):
    if not initialised:
        net.initialize(mx.init.Xavier(magnitude=4))
    net.hybridize()
    net(calls[0]["data"])
    net.export(name)
    save_calls(name, calls, lambda inputs: net(inputs["data"]))


def from_symbol(name, net, calls, weights=None):
    states = net.list_auxiliary_states()
    if weights is None:
        shapes = net.infer_shape(**{key: value.shape for key, value in calls[0].items()})
        named = zip(net.list_arguments() + states, shapes[0] + shapes[2], strict=True)
        weights = {key: numbers(*shape) for key, shape in named if key not in calls[0]}
        weights = {key: value / max(1, value[0].size) ** 0.5 for key, value in weights.items()}
        weights |= {key: abs(value) + 0.5 for key, value in weights.items() if key.endswith("var")}
    net.save(f"{name}-symbol.json")
    saved = {f"{'aux' if key in states else 'arg'}:{key}": value for key, value in weights.items()}
    mx.nd.save(f"{name}-0000.params", saved)

    def compute(inputs):
        arrays = {key: value.copy() for key, value in (weights | inputs).items()}
        if "mask" in name:
            return mx.nd.CachedOp(net)(*(arrays[key] for key in net.list_inputs()))
        held = {key: arrays.pop(key) for key in states}
        return net.bind(mx.cpu(), arrays, aux_states=held, grad_req="null").forward()

    save_calls(name, calls, compute)
    return weights


def sequence(*layers):
    net = nn.HybridSequential()
    net.add(*layers)
    return net


def small_network():
    return sequence(
        *(nn.Conv2D(16, 3), nn.BatchNorm(), nn.Activation("relu"), nn.MaxPool2D()),
        *(nn.Conv2D(16, 3, activation="relu"), nn.Dense(10)),
    )


def networks():
    for name in ("resnet18_v2", "mobilenetv2_0.25", "squeezenet1.1"):
        net = gluon.model_zoo.vision.get_model(name, classes=24)
        side = 224 if "squeeze" in name else 64
        from_block(name, net, batches(3, side, side))
    vision = gluon.model_zoo.vision
    bottlenecks = vision.ResNetV1(vision.BottleneckV1, [2, 1, 2], [16, 64, 128, 256], classes=10)
    from_block("bottlenecks", bottlenecks, [*batches(3, 64, 64), {"data": numbers(1, 3, 53, 75)}])
    from_block("small", small_network(), batches(3, 12, 12))
    any_size = sequence(
        nn.Conv2D(16, 3), nn.MaxPool2D(), nn.ELU(), nn.GlobalAvgPool2D(), nn.Dense(3)
    )
    from_block("any-size", any_size, batches(3, 12, 12))
    for name, layer in {"lstm": gluon.rnn.LSTM, "gru": gluon.rnn.GRU}.items():
        net = sequence(layer(8, 2, layout="NTC", bidirectional=True), nn.Dense(3, flatten=False))
        from_block(name, net, [*batches(5, 4), {"data": numbers(2, 9, 4)}])
    for rank, layer in {1: nn.Conv1D, 3: nn.Conv3D}.items():
        net = sequence(layer(20, 3), nn.BatchNorm(), nn.Activation("relu"), layer(20, 1, strides=2))
        from_block(f"rank-{rank}", net, batches(3, *[6] * rank))
    net = sequence(nn.Conv2D(24, 3), nn.Conv2DTranspose(16, 2, strides=2), nn.Conv2D(21, 1))
    from_block("upsampling", net, batches(3, 8, 8))
    words = [{"data": mx.nd.array(RANDOM.randint(9, size=(2, 4)), dtype="int32")} for _ in "ab"]
    from_block("embedding", sequence(nn.Embedding(9, 4), nn.Dense(3)), words)
    doubles = small_network()
    doubles.cast("float64")
    calls = [{"data": call["data"].astype("float64")} for call in batches(3, 12, 12)]
    from_block("float64", doubles, calls)


def unusual_graphs():
    data, other = sym.var("data"), sym.var("other")
    dense = sym.FullyConnected(data, num_hidden=4, name="fc")
    from_symbol("no-gradient", sym.argmax_channel(dense), batches(5))
    counts = sym.histogram(dense, bins=4, range=(-2, 2))
    from_symbol("histogram", counts, batches(5))
    from_symbol("outputs", sym.Group([dense, sym.relu(dense), dense, data]), batches(5))
    from_symbol('odd "names"', sym.FullyConnected(data, num_hidden=2, name='a\\"[{,:'), batches(5))
    from_symbol("folded", sym.dot(data, sym.transpose(sym.var("w", shape=(2, 5))) * 2), batches(5))

    heads = sym.FullyConnected(data, num_hidden=24, flatten=False)
    scores = sym.softmax(sym.contrib.interleaved_matmul_selfatt_qk(heads, heads=2))
    attended = sym.contrib.interleaved_matmul_selfatt_valatt(heads, scores, heads=2)
    from_symbol("attention", sym.Group([attended, scores]), batches(2, 8))

    calls = [{"data": numbers(2, 3, 5, 5), "other": numbers(4, 3, 3, 3)} for _ in "abc"]
    net = sym.Convolution(data, other, kernel=(3, 3), num_filter=4, name="conv")
    from_symbol("weights-as-inputs", sym.relu(net), calls)
    calls = [{"data": numbers(2, 5), "other": numbers(4, 5)} for _ in "abc"]
    from_symbol("computed-weights", sym.FullyConnected(data, other * 2, num_hidden=4), calls)

    weights = {"fc_weight": numbers(4, 5), "fc_bias": numbers(4)}
    kept = sym.contrib.boolean_mask(dense, sym.sum(data, axis=1) > 0)
    from_symbol("mask", kept, [{"data": numbers(9, 5)} for _ in "abc"], weights)

    def step(row, state):
        return row * sym.var("w") + state, row + state

    scanned, _ = sym.contrib.foreach(step, data, sym.zeros(5))
    from_symbol("foreach", scanned, batches(5), {"w": numbers(5)})
    chosen = sym.contrib.cond(sym.sum(data) > 0, lambda: dense * 2, lambda: dense - 1)
    from_symbol("cond", chosen, [{"data": sign * abs(numbers(2, 5))} for sign in (1, -1)], weights)
    looped, _ = sym.contrib.while_loop(
        lambda x: sym.sum(abs(x)) < 1e9, lambda x: (x, [x * 2]), [dense], max_iterations=3
    )
    from_symbol("while", looped, batches(5), weights)

    table = numbers(6, 3) * mx.nd.array([[1], [0], [0], [1], [0], [1]])
    for storage in ("row_sparse", "csr"):
        product = sym.dot(data, sym.var("w", stype=storage))
        from_symbol(storage, product, batches(6), {"w": table.tostype(storage)})
    calls = [{"data": mx.nd.relu(numbers(2, 6)).tostype(kind)} for kind in ("csr", "default")]
    from_symbol("sparse-input", sym.dot(data, sym.var("w")), calls, {"w": table})


def traps():
    """Graphs on which oneDNN's operators fail in Apache's library. Their outputs are derived."""
    data, weight = sym.var("data"), sym.var("w")
    image = sym.Convolution(data, weight, kernel=(1, 1), num_filter=32, no_bias=True)
    weights = {"w": numbers(32, 16, 1, 1)}
    tied = sym.Deconvolution(image, weight, kernel=(1, 1), num_filter=16)
    apart = sym.Deconvolution(image, sym.var("copy"), kernel=(1, 1), num_filter=16)
    from_symbol("tied", apart, batches(16, 9, 7), weights | {"copy": weights["w"]})
    tied.save("tied-symbol.json")

    exponentials = sym.exp(image)
    spelt_out = sym.broadcast_div(exponentials, sym.sum(exponentials, axis=-1, keepdims=True))
    from_symbol("softmax-of-image", spelt_out + image, batches(16, 5, 6), weights)
    (sym.softmax(image, axis=-1) + image).save("softmax-of-image-symbol.json")

    window = {"kernel": (4, 4), "stride": (2, 2), "num_filter": 3, "no_bias": False, "name": "up"}
    padded = sym.Deconvolution(data, pad=(1, 2), adj=(0, 1), **window)
    from_symbol("target-shape", padded, batches(2, 4, 4))
    sym.Deconvolution(data, target_shape=(8, 7), **window).save("target-shape-symbol.json")


def residual_network():
    """Large enough that each sample is a slice, with statistics that are worth folding."""
    block = gluon.model_zoo.vision.BasicBlockV1(32, 1)
    net = sequence(nn.Conv2D(32, 3), nn.BatchNorm(), block, nn.GlobalAvgPool2D(), nn.Dense(10))
    net.initialize(mx.init.Xavier(magnitude=4))
    net(numbers(1, 3, 8, 8))
    for statistic in net.collect_params(".*(gamma|beta|mean|var)").values():
        statistic.set_data(numbers(*statistic.shape) / 2 + 1)
    return net


def bfloat16():
    """The outputs on record are float32's, since not every processor can compute these."""
    calls = [{"data": numbers(batch, 3, 60, 60)} for batch in (1, 3, 4)]
    net = residual_network()
    from_block("residual", net, calls, initialised=True)
    for stored in (True, False):
        options = {"target_dtype": "bfloat16", "cast_optional_params": stored}
        name = f"bfloat16-{'stored' if stored else 'cast'}"
        converted = amp.convert_model(*mx.model.load_checkpoint("residual", 0), **options)
        mx.model.save_checkpoint(name, 0, *converted, remove_amp_cast=False)
        shutil.copy("residual-calls.params", f"{name}-float32.params")

    # As Python's amp.init does it: every layer and every sum casts its inputs.
    def amp_cast(x, dtype=amp.amp.bfloat16):
        return sym.amp_cast(x, dtype=dtype)

    def network(cast, pair):
        def layer(x, name):
            weight = cast(sym.var(name, shape=(16, 16, 1, 1)))
            return sym.Convolution(cast(x), weight, kernel=(1, 1), num_filter=16, no_bias=True)

        first = sym.relu(layer(sym.var("data"), "a"))
        return sym.elemwise_add(*pair(layer(first, "b"), first))

    weights = {name: numbers(16, 16, 1, 1) for name in "ab"}
    plain = network(lambda x: x, lambda x, y: (x, y))
    from_symbol("bfloat16-everywhere", plain, batches(16, 5, 5), weights)
    everywhere = network(amp_cast, lambda x, y: sym.amp_multicast(x, y, num_outputs=2))
    amp_cast(everywhere, "float32").save("bfloat16-everywhere-symbol.json", remove_amp_cast=False)
    shutil.move("bfloat16-everywhere-calls.params", "bfloat16-everywhere-float32.params")


def quantized():
    samples = mx.io.NDArrayIter(numbers(4, 3, 60, 60), batch_size=4)
    large = mx.contrib.quantization.quantize_net(
        residual_network(), calib_data=samples, calib_mode="naive"
    )
    from_block("int8-sliced", large, batches(3, 60, 60), initialised=True)
    for name, mode in {"int8": "naive", "int8-uncalibrated": "none"}.items():
        net = small_network()
        net.initialize(mx.init.Xavier(magnitude=4))
        samples = mx.io.NDArrayIter(numbers(8, 3, 12, 12), batch_size=4)
        net = mx.contrib.quantization.quantize_net(net, calib_data=samples, calib_mode=mode)
        calls = batches(3, 12, 12)
        calls[2]["data"] /= 8
        from_block(name, net, calls)


def numpy_mode():
    class Summary(nn.HybridBlock):
        def hybrid_forward(self, f, x):
            return f.np.sum(x), f.np.tanh(x)[:, :2]

    class Positive(nn.HybridBlock):
        def hybrid_forward(self, f, x):
            return f.npx.nonzero(x > 0.5)

    class Shifted(nn.HybridBlock):
        def __init__(self):
            super().__init__()
            self.convolution = nn.Conv2D(3, 1)

        def hybrid_forward(self, f, x):
            return self.convolution(self.convolution(x) + x) + f.np.mean(x, axis=1, keepdims=True)

    calls = [{"data": call["data"].as_np_ndarray()} for call in batches(3, 12, 12)]
    mx.npx.set_np()
    from_block("numpy", small_network(), calls)
    from_block("numpy-broadcast", Shifted(), calls)
    from_block("numpy-scalar", sequence(nn.Dense(4), Summary()), calls)
    nothing = {"data": mx.np.zeros((1, 3, 12, 12))}
    from_block("numpy-nonzero", sequence(Positive()), [*calls, nothing])
    mx.npx.reset_np()


def random_graph(seed):
    """A tangle of the operators that get fused, in orders that no well-known network has."""
    choose = random.Random(seed).choice
    width = choose([8, 16, 20, 24])

    def convolution(x, y=None, groups=(1, 1, 1, 2, width)):
        side = choose([1, 3])
        options = {"kernel": (side, side), "pad": (side // 2,) * 2, "num_group": choose(groups)}
        return sym.Convolution(x, num_filter=width, no_bias=choose([True, False]), **options) / 4

    def unscaled(x, y):
        wide = {"kernel": (3, 3), "pad": (2, 2), "dilate": (2, 2)}
        window = choose([{"kernel": (1, 1)}, {"kernel": (1, 1)}, wide])
        return sym.Convolution(x, num_filter=width, no_bias=choose([True, False]), **window)

    def activation(x, y):
        return sym.Activation(x, act_type=choose(["relu", "sigmoid", "tanh", "softrelu"]))

    steps = [
        *(convolution, unscaled, unscaled, unscaled, unscaled, activation, activation),
        lambda x, y: sym.BatchNorm(x, fix_gamma=choose([True, False]), axis=choose([1, 1, 1, 2])),
        lambda x, y: sym.BatchNorm(x, fix_gamma=False),
        lambda x, y: sym.LeakyReLU(x, act_type=choose(["leaky", "elu", "gelu", "prelu"])),
        lambda x, y: sym.clip(x, choose([0, 0, -1, 0.5]), choose([1, 6])),
        lambda x, y: choose([sym.abs, sym.relu, sym.Dropout])(x),
        lambda x, y: sym.Pooling(x, kernel=(3, 3), pad=(1, 1), pool_type=choose(["max", "avg"])),
        *(lambda x, y: x + y, lambda x, y: y + x) * 2,
    ]
    values = [choose([sym.var("data"), unscaled(sym.var("data"), None)])]
    for _ in range(choose(range(3, 10))):
        values.append(choose(steps)(values[-1], choose(values)))
    last = values[-1]
    strided, beside = {"kernel": (1, 1), "stride": (2, 2), "num_filter": 20}, choose(values[-2:])
    for _ in range(choose([0, 0, 0, 1, 2])):
        last = beside = sym.Convolution(last, **strided) + sym.Convolution(beside, **strided)
    if choose([True, False]):
        last = sym.FullyConnected(last, num_hidden=5, flatten=choose([True, False]))
        for _ in range(choose([1, 2])):
            ends = [sym.abs, sym.square, sym.relu, lambda x: sym.clip(x, choose([0, -1]), 1)]
            last = choose([*ends, lambda x: activation(x, x)])(last)
    outputs = [last, choose(values)] if choose([True, False, False]) else [last]
    from_symbol(f"random-{seed}", sym.Group(outputs), batches(width, 8, 7))


if __name__ == "__main__":
    mx.random.seed(0)
    for write in (networks, unusual_graphs, traps, bfloat16, quantized, numpy_mode):
        write()
    for seed in range(int(sys.argv[1])):
        random_graph(seed)
