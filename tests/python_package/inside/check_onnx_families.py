"""Small networks built like those that people have checkpoints of. Each is run at two sizes."""

import json

import mxnet as mx
import numpy as np
import pytest
from mxnet import gluon
from mxnet.gluon import nn
from onnx_support import assert_same, in_mxnet, in_runtime, numbers, random_weights

S = mx.sym
DATA = S.var("data")


def convolution(x, filters, size=3, stride=1, pad=None):
    pad = size // 2 if pad is None else pad
    return S.Convolution(
        x, num_filter=filters, kernel=(size,) * 2, stride=(stride,) * 2, pad=(pad,) * 2
    )


def block(x, filters, stride=1):
    return S.relu(S.BatchNorm(convolution(x, filters, stride=stride), fix_gamma=False))


def prelu(x):
    return S.LeakyReLU(x, act_type="prelu")


def retinaface():
    fine = block(block(DATA, 4, 2), 8, 2)
    coarse = block(fine, 8, 2)
    enlarged = S.UpSampling(coarse, scale=2, sample_type="nearest", workspace=512)
    outputs = []
    for level in (coarse, block(fine + S.Crop(enlarged, fine), 8)):
        context = S.relu(S.concat(convolution(level, 4), convolution(block(level, 2), 4)))
        scores = convolution(context, 4, 1).reshape((0, 2, -1, 0))
        chances = S.SoftmaxActivation(scores, mode="channel").reshape((0, 4, -1, 0))
        outputs += [chances, convolution(context, 8, 1), convolution(context, 20, 1)]
    return S.Group(outputs)


def mtcnn_proposals():
    x = prelu(convolution(DATA, 10, pad=0))
    x = S.Pooling(x, kernel=(2, 2), stride=(2, 2), pooling_convention="full")
    x = prelu(convolution(prelu(convolution(x, 16, pad=0)), 32, pad=0))
    return S.Group(
        [convolution(x, 4, 1), S.SoftmaxActivation(convolution(x, 2, 1), mode="channel")]
    )


def mtcnn_refinement():
    x = prelu(convolution(DATA, 8, pad=0))
    x = S.Pooling(x, kernel=(3, 3), stride=(2, 2), pooling_convention="full")
    x = prelu(S.FullyConnected(x, num_hidden=16))
    face = S.SoftmaxOutput(S.FullyConnected(x, num_hidden=2), S.var("label"), use_ignore=True)
    box = S.LinearRegressionOutput(S.FullyConnected(x, num_hidden=4), S.var("box_label"))
    return S.Group([face, box])


def face_embedding():
    x = prelu(block((DATA - 127.5) * 0.0078125, 8, 2))
    x = S.Dropout(S.BatchNorm(x + block(x, 8)), p=0.4)
    return S.L2Normalization(S.BatchNorm(S.FullyConnected(x, num_hidden=16), eps=2e-5))


def pyramid_pooling():
    x = block(DATA, 8, 2)
    pooled = (block(S.contrib.AdaptiveAvgPooling2D(x, size), 2) for size in (1, 2, 3, 6))
    levels = [S.contrib.BilinearResize2D(level, x, mode="like") for level in pooled]
    return S.contrib.BilinearResize2D(convolution(S.concat(x, *levels), 5, 1), DATA, mode="like")


def ssd():
    def per_anchor(x, count):
        return S.flatten(convolution(x, 4 * count).transpose((0, 2, 3, 1)))

    fine = S.L2Normalization(block(block(DATA, 4, 2), 8, 2), mode="channel")
    maps = {(0.2, 0.3): fine, (0.5, 0.7): block(fine, 8, 2)}
    anchors = [S.contrib.MultiBoxPrior(x, sizes, (1, 2, 0.5)) for sizes, x in maps.items()]
    scores = S.concat(*(per_anchor(x, 3) for x in maps.values())).reshape((0, -1, 3))
    chances = S.SoftmaxActivation(scores.transpose((0, 2, 1)), mode="channel")
    changes = S.concat(*(per_anchor(x, 4) for x in maps.values()))
    return S.contrib.MultiBoxDetection(chances, changes, S.concat(*anchors), nms_topk=40)


def tagger_with_computed_labels():
    rows = S.FullyConnected(DATA.reshape((-1, 3)), num_hidden=4)
    tags = S.SoftmaxOutput(rows, S.var("tags_label").reshape(-1))
    depth = S.MAERegressionOutput(convolution(DATA, 1), S.var("depth_label") / 255)
    return S.Group([tags, depth, S.SVMOutput(rows, name="margin")])


ANY_SIZE = [(1, 3, 24, 32), (2, 3, 29, 19)]
ANY_BATCH = [(1, 3, 12, 12), (3, 3, 12, 12)]
CLASSIC = {
    retinaface: ANY_SIZE,
    mtcnn_proposals: ANY_SIZE,
    mtcnn_refinement: ANY_BATCH,
    face_embedding: ANY_BATCH,
    pyramid_pooling: ANY_SIZE,
    ssd: ANY_SIZE,
    tagger_with_computed_labels: ANY_SIZE,
}


def labels_for(symbol, shape):
    batch, _, height, width = shape
    shapes = {"label": (batch,), "box_label": (batch, 4), "depth_label": (batch, 1, height, width)}
    shapes |= dict.fromkeys(["tags_label", "margin_label"], (batch * height * width,))
    return {name: numbers(*shapes[name]) for name in symbol.list_inputs() if name in shapes}


def assert_same_from_files(prefix, shapes, in_mxnet):
    open_shape = [size if size == other else None for size, other in zip(*shapes, strict=True)]
    files = f"{prefix}-symbol.json", f"{prefix}-0000.params"
    file = mx.onnx.export_model(
        *files,
        shapes[:1],
        "float32",
        f"{prefix}.onnx",
        dynamic=True,
        dynamic_input_shapes=[open_shape],
    )
    for shape in shapes:
        assert_same(in_runtime(file, {"data": numbers(*shape)}), in_mxnet(numbers(*shape)))


def assert_checkpoint_exports(prefix, shapes):
    symbol = S.load(f"{prefix}-symbol.json")
    weights = random_weights(symbol, {"data": numbers(*shapes[0]), **labels_for(symbol, shapes[0])})
    weights = {name: w / w[0].size ** 0.5 if w.ndim > 1 else w for name, w in weights.items()}
    states = symbol.list_auxiliary_states()
    arrays = {f"{'aux' if name in states else 'arg'}:{name}": w for name, w in weights.items()}
    mx.nd.save(f"{prefix}-0000.params", arrays)

    def predict(data):
        return in_mxnet(symbol, weights, {"data": data, **labels_for(symbol, data.shape)})

    assert_same_from_files(prefix, shapes, predict)


@pytest.mark.parametrize("network", CLASSIC)
def check_a_classic_checkpoint(network, tmp_path):
    network().save(str(tmp_path / "net-symbol.json"))
    assert_checkpoint_exports(tmp_path / "net", CLASSIC[network])


def check_a_checkpoint_in_the_format_of_mxnet_0_8(tmp_path):
    """It has no version, lists no auxiliary states, and spells tuples as Python 2 did."""
    nodes = []

    def add(op, name, *inputs, **param):
        links = [[index, 0] for index in inputs]
        nodes.append(
            {"op": op, "name": name, "param": param, "inputs": links, "backward_source_id": -1}
        )
        return len(nodes) - 1

    def variables(*names):
        return [add("null", name) for name in names]

    window = {"kernel": "(3L, 3L)", "pad": "(1,1)", "stride": "(2,2)"}
    x = add(
        "Convolution_v1", "c", *variables("data", "c_weight", "c_bias"), num_filter="4", **window
    )
    x = add("BatchNorm_v1", "n", x, *variables("n_gamma", "n_beta"), fix_gamma="True")
    x = add("Pooling_v1", "p", x, pool_type="max", pooling_convention="full", **window)
    x = add("Pooling_v1", "g", x, pool_type="avg", global_pool="True", kernel="(7,7)")
    x = add("Softmax", "s", add("Flatten", "f", x), *variables("label"))
    arguments = [index for index, node in enumerate(nodes) if node["op"] == "null"]
    description = {"nodes": nodes, "arg_nodes": arguments, "heads": [[x, 0]]}
    (tmp_path / "net-symbol.json").write_text(json.dumps(description))
    assert_checkpoint_exports(tmp_path / "net", ANY_SIZE)


class Plain(nn.HybridSequential):
    def __init__(self):
        super().__init__()
        self.add(nn.Conv2D(4, 3, activation="relu"), nn.GlobalMaxPool2D(), nn.Dense(2))


class Residual(nn.HybridBlock):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2D(3, 3, padding=1), nn.Conv2D(3, 3, padding=1)
        self.norm, self.dense = nn.BatchNorm(), nn.Dense(2)

    def hybrid_forward(self, F, x):
        y = F.npx.relu(self.second(F.npx.relu(self.norm(self.first(x)))) + x)
        return self.dense(F.np.concatenate([x, y], axis=1).mean(axis=(2, 3)) / 2)


class Recurrent(nn.HybridBlock):
    def __init__(self):
        super().__init__()
        self.lstm = gluon.rnn.LSTM(4, num_layers=2, bidirectional=True, input_size=8)
        self.gru, self.dense = gluon.rnn.GRU(3, input_size=8), nn.Dense(2)

    def hybrid_forward(self, F, x):
        steps = x.transpose(1, 0, 2)
        zeros = F.np.expand_dims(F.np.zeros_like(steps[0]), 0)
        state = F.np.tile(zeros[:, :, :4], (4, 1, 1))
        steps, _ = self.lstm(steps, [state, state])
        steps, _ = self.gru(steps, [zeros[:, :, :3]])
        return self.dense(F.np.concatenate([steps[0], steps.max(axis=0)], axis=-1))


class Attention(nn.HybridBlock):
    def __init__(self):
        super().__init__()
        self.project, self.mix = nn.Dense(24, flatten=False), nn.Dense(8, flatten=False)
        self.norm, self.gelu = nn.LayerNorm(), nn.GELU()

    def hybrid_forward(self, F, x):
        heads = F.npx.reshape(self.project(x), (-2, -2, 2, -1)).transpose(0, 2, 1, 3)
        queries, keys, values = F.np.split(heads, 3, axis=3)
        scores = F.npx.batch_dot(queries, keys, transpose_b=True) / 2
        earlier = F.np.tril(F.np.ones_like(scores)) > 0
        weights = F.npx.softmax(F.np.where(earlier, scores, -1e9))
        attended = F.npx.reshape(F.np.matmul(weights, values).swapaxes(1, 2), (-2, -2, -1))
        return self.norm(x + self.gelu(self.mix(attended)))


SEQUENCES = [(2, 5, 8), (3, 7, 8)]
IN_NUMPY_MODE = {Plain: ANY_SIZE, Residual: ANY_SIZE, Recurrent: SEQUENCES, Attention: SEQUENCES}


@pytest.fixture(autouse=True)
def back_to_classic_mode():
    yield
    mx.npx.reset_np()


@pytest.mark.parametrize("exported_in_numpy_mode", [False, True])
@pytest.mark.parametrize("network", IN_NUMPY_MODE)
def check_a_checkpoint_of_numpy_mode(network, exported_in_numpy_mode, tmp_path):
    mx.npx.set_np()
    net, shapes = network(), IN_NUMPY_MODE[network]
    net.initialize(mx.init.Xavier())
    net.hybridize()
    expected = {shape: [net(mx.np.array(numbers(*shape))).asnumpy()] for shape in shapes}
    net.export(str(tmp_path / "net"))
    mx.npx.set_np(shape=exported_in_numpy_mode, array=exported_in_numpy_mode)
    assert_same_from_files(tmp_path / "net", shapes, lambda data: expected[data.shape])
    assert mx.is_np_shape() == exported_in_numpy_mode


def check_a_classic_checkpoint_exports_in_numpy_mode(tmp_path):
    net = gluon.model_zoo.vision.get_model("mobilenet0.25", classes=3)
    net.initialize(mx.init.Xavier(magnitude=6))
    net.hybridize()
    expected = {shape: [net(mx.nd.array(numbers(*shape))).asnumpy()] for shape in ANY_SIZE}
    net.export(str(tmp_path / "net"))
    mx.npx.set_np()
    assert_same_from_files(tmp_path / "net", ANY_SIZE, lambda data: expected[data.shape])


def check_a_weight_of_rank_0(tmp_path):
    mx.npx.set_np()
    symbol = DATA.as_np_ndarray() * S.var("gain").as_np_ndarray()
    file = mx.onnx.export_model(
        symbol, {"gain": mx.np.array(3)}, [()], "float32", tmp_path / "n.onnx"
    )
    assert in_runtime(file, {"data": np.array(2, "float32")})[0].tolist() == 6
