"""mxnet-convert: what it writes, what it refuses, and what it says."""

import json
import re
import shlex
from pathlib import Path

import mxnet as mx
import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.numpy
from mxnet.convert import ConversionError, convert
from mxnet.convert.command import main
from mxnet.gluon import nn
from onnx_support import assert_same, in_mxnet, in_runtime, numbers, random_weights, traced

S = mx.sym
DATA = S.var("data")
PICTURES = numbers(12, 3, 8, 8)
HAS_BFLOAT16 = "avx512bw" in Path("/proc/cpuinfo").read_text()


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Return a function from a command line to its status and its text."""

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return run


def save(symbol, weights=None, prefix="m", epoch=0, **inputs):
    weights = random_weights(symbol, inputs) if weights is None else weights
    weights = {name: x for name, x in weights.items() if not name.endswith("_label")}
    states = {name: weights[name] for name in symbol.list_auxiliary_states()}
    arguments = {name: x for name, x in weights.items() if name not in states}
    mx.model.save_checkpoint(prefix, epoch, symbol, arguments, states)
    return weights


def run_saved(prefix, **inputs):
    symbol, arguments, states = mx.model.load_checkpoint(prefix, 0)
    return in_mxnet(symbol, arguments | states, inputs)


def classifier():
    x = S.relu(S.BatchNorm(S.Convolution(DATA, kernel=(3, 3), num_filter=8, name="a"), name="b"))
    y = S.Convolution(x, kernel=(3, 3), pad=(1, 1), num_filter=8, name="c")
    x = S.Activation(x + S.BatchNorm(y, fix_gamma=False, eps=0.1, name="d"), "relu", name="act")
    x = S.Pooling(x, global_pool=True, pool_type="avg", kernel=(1, 1))
    return S.FullyConnected(x, num_hidden=5, name="e")


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def check_onnx_with_open_sizes(command):
    save(classifier(), data=PICTURES)
    status, text = command("m --to onnx -o m.onnx --input data=N,3,H,?")
    assert status == 0 and "at data=2,3,64,96 and at data=3,3,96,128" in text
    assert onnxruntime.InferenceSession("m.onnx").get_inputs()[0].shape[:3] == ["N", 3, "H"]
    assert_same(in_runtime("m.onnx", {"data": PICTURES}), run_saved("m", data=PICTURES))
    assert set(files()) == {"m-symbol.json", "m-0000.params", "m.onnx"}


def check_onnx_of_a_training_graph_of_another_epoch_on_samples(command):
    save(S.SoftmaxOutput(classifier(), name="softmax"), epoch=7, data=PICTURES)
    np.savez("s.npz", PICTURES.astype("float64"))
    status, text = command("m --epoch 7 --to onnx -o m.onnx --samples s.npz --input data=N,3,8,8")
    assert status == 0 and "on the samples at data=1,3,8,8 and at data=2,3,8,8" in text


@pytest.mark.parametrize("dtype", [None, "int64"])
def check_onnx_of_indices_and_lengths(dtype):
    words = S.Embedding(S.transpose(DATA), input_dim=7, output_dim=3)
    masked = S.SequenceMask(words, S.var("length"), use_sequence_length=True)
    save(masked, data=numbers(2, 5), length=numbers(2))
    np.savez("s.npz", data=np.full((4, 5), 6, dtype), length=np.full(4, 3.0))
    shapes = {"data": ("N", "T"), "length": ("N",)}
    convert("m", "onnx", "m.onnx", inputs=shapes, samples=dtype and "s.npz")
    declared = onnxruntime.InferenceSession("m.onnx").get_inputs()[0].type
    assert declared == f"tensor({dtype or 'float'})"


def check_onnx_of_float16_which_mxnet_cannot_run_on_a_cpu():
    weights = random_weights(classifier(), {"data": PICTURES})
    halves = {k: x.astype("float16") if k[0] in "ace" else x for k, x in weights.items()}
    save(S.topk(S.cast(classifier(), "float32"), k=2, ret_typ="value"), halves)
    convert("m", "onnx", "m.onnx", inputs={"data": ("N", 3, 8, 8)})
    (expected,) = in_mxnet(S.topk(classifier(), k=2, ret_typ="value"), weights, {"data": PICTURES})
    assert_same(in_runtime("m.onnx", {"data": PICTURES.astype("float16")}), [expected], 0.01)


def check_onnx_on_samples_whose_first_axis_is_time():
    layer = mx.gluon.rnn.GRU(3)
    save(layer(DATA, [S.var("state")])[0], data=numbers(5, 2, 4), state=numbers(1, 2, 3))
    np.savez("s.npz", data=numbers(5, 2, 4), state=numbers(1, 2, 3))
    shapes = {"data": ("T", "N", 4), "state": (1, "N", 3)}
    report = convert("m", "onnx", "m.onnx", inputs=shapes, samples="s.npz")
    assert "at data=5,2,4 state=1,2,3 and at data=6,34,4 state=1,34,3" in report.findings[0]


def check_onnx_of_a_model_that_draws_random_numbers():
    mean = S.FullyConnected(DATA, num_hidden=3)
    save(S.sample_normal(mean, S.ones_like(mean)), data=numbers(2, 4))
    report = convert("m", "onnx", "m.onnx", inputs={"data": (2, 4)})
    assert "draws random numbers" in report.findings[-1] and report.files == [Path("m.onnx")]


@pytest.fixture
def faulty_export(monkeypatch):
    """Return a function that makes the export change the node of one ONNX operator."""
    export = mx.onnx.export_model

    def install(operator, change):
        def faulty(*arguments, **options):
            file = str(export(*arguments, **options))
            model = onnx.load(file)
            change(next(node for node in model.graph.node if node.op_type == operator), model)
            onnx.save(model, file)

        monkeypatch.setattr(mx.onnx, "export_model", faulty)

    return install


def check_a_difference_names_the_first_node_and_keeps_the_old_file(command, faulty_export):
    save(S.exp(S.tanh(S.sin(DATA, name="first"), name="second"), name="third"), {})
    faulty_export("Tanh", lambda node, _: setattr(node, "op_type", "Softsign"))
    Path("m.onnx").write_text("earlier")
    before = files()
    status, text = command("m --to onnx -o m.onnx --input data=2,3")
    assert status == 1 and "first in node second (tanh)" in text and files() == before
    assert command("m --to onnx -o m.onnx --input data=2,3 --tolerance 0.9")[0] == 0


def check_an_output_that_hides_a_difference(faulty_export):
    save(S.relu(S.tanh(DATA, name="hidden") - 2), {})
    faulty_export("Tanh", lambda node, _: setattr(node, "op_type", "Softsign"))
    with pytest.raises(ConversionError, match="first in node hidden"):
        convert("m", "onnx", "m.onnx", inputs={"data": (2, 3)})


def check_a_near_tie_passes_but_a_wrong_selection_does_not(faulty_export):
    def add_noise(node, model):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([0, 1e-6]), "noise"))
        node.CopyFrom(onnx.helper.make_node("Add", [node.input[0], "noise"], node.output))

    save(S.argmax(S.relu(DATA), axis=1, name="best"), {})
    np.savez("s.npz", np.ones((1, 2)))
    faulty_export("Relu", add_noise)
    assert "near tie" in convert("m", "onnx", "m.onnx", samples="s.npz").findings[-1]

    np.savez("s.npz", [[1.0, 2.0]])
    faulty_export("ArgMax", lambda node, _: setattr(node, "op_type", "ArgMin"))
    with pytest.raises(ConversionError, match=r"first in node best \(argmax\)"):
        convert("m", "onnx", "m.onnx", samples="s.npz")


def check_a_difference_at_the_second_size_alone(faulty_export):
    def fix_the_batch(node, model):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.int64([2, -1]), "to"))
        node.CopyFrom(onnx.helper.make_node("Reshape", [node.input[0], "to"], node.output))

    save(S.exp(S.flatten(S.relu(DATA), name="flat")), {})
    faulty_export("Relu", fix_the_batch)
    with pytest.raises(
        ConversionError, match=r"at data=3,4, first in node relu\d+ \(relu\): its shape"
    ):
        convert("m", "onnx", "m.onnx", inputs={"data": (None, 4)})
    assert not Path("m.onnx").exists()


class Residual(nn.HybridBlock):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2D(4, 3), nn.Conv2D(4, 1)
        self.norm, self.last = nn.BatchNorm(), nn.Dense(3)

    def hybrid_forward(self, F, x):
        x = F.npx.relu(self.norm(self.first(x)))
        return self.last(x + self.second(x) / 2)


@pytest.mark.parametrize("stays_in_numpy_mode", [False, True])
@pytest.mark.parametrize("to", ["onnx", "safetensors", "int8", *["bfloat16"] * HAS_BFLOAT16])
def check_a_numpy_mode_checkpoint(to, stays_in_numpy_mode):
    np.savez("s.npz", data=PICTURES)
    mx.npx.set_np()
    try:
        net = Residual()
        net.initialize()
        net.hybridize()
        net(mx.np.array(PICTURES)).wait_to_read()
        net.export("m")
        if not stays_in_numpy_mode:
            mx.npx.reset_np()
        report = convert("m", to, "out", samples="s.npz")
        assert mx.util.is_np_array() == stays_in_numpy_mode
    finally:
        mx.npx.reset_np()
    assert all(map(Path.exists, report.files))
    assert max(report.differences.values(), default=0) < 0.1


@pytest.mark.parametrize("to", ["onnx", "safetensors", "int8", *["bfloat16"] * HAS_BFLOAT16])
def check_a_checkpoint_from_before_mxnet_0_9(to):
    """Its settings are under "param", and a BatchNorm's statistics are not among its inputs."""

    def node(op, name, inputs=(), **settings):
        entries = [[number, 0] for number in inputs]
        return {
            "op": op,
            "name": name,
            "param": settings,
            "inputs": entries,
            "backward_source_id": -1,
        }

    nodes = [
        *(node("null", name) for name in ("data", "a_weight", "a_bias")),
        node("Convolution", "a", [0, 1, 2], kernel="(3,3)", num_filter="4"),
        *(node("null", name) for name in ("b_gamma", "b_beta")),
        node("BatchNorm", "b", [3, 4, 5], eps="0.001", fix_gamma="True"),
        node("null", "prob_label"),
        node("SoftmaxOutput", "prob", [6, 7], multi_output="True"),
    ]
    text = json.dumps({"nodes": nodes, "arg_nodes": [0, 1, 2, 4, 5, 7], "heads": [[8, 0]]})
    pictures = numbers(6, 2, 5, 5)
    save(S.load_json(text), data=pictures)
    Path("m-symbol.json").write_text(text)
    np.savez("s.npz", data=pictures)
    assert max(convert("m", to, "out", samples="s.npz").differences.values(), default=0) < 0.1


def read_safetensors(file):
    with safetensors.safe_open(file, "np") as opened:
        settings = {k: json.loads(v) for k, v in opened.metadata().items() if k != "format"}
    return safetensors.numpy.load_file(file), settings


def check_safetensors_has_pytorchs_names_and_settings(command):
    symbol = S.broadcast_mul(classifier(), S.var("scale", shape=(1, 5)))
    weights = save(symbol, data=PICTURES)
    status, text = command("m --to safetensors -o m.safetensors")
    assert status == 0 and "keep their names: scale." in text

    tensors, settings = read_safetensors("m.safetensors")
    assert (tensors["b.weight"] == 1).all() and (weights["b_gamma"].asnumpy() != 1).all()
    pairs = {"d.weight": "d_gamma", "d.running_var": "d_moving_var", "a.bias": "a_bias"}
    for ours, theirs in (pairs | {"scale": "scale"}).items():
        np.testing.assert_array_equal(tensors[ours], weights[theirs].asnumpy())
    assert settings["b"]["arguments"] == {"num_features": 8, "eps": 0.001, "momentum": 0.1}
    assert (settings["c"]["class"], settings["c"]["arguments"]["padding"]) == ("Conv2d", [1, 1])


def check_safetensors_unpacks_recurrent_weights():
    symbol, weights = traced(
        mx.gluon.rnn.GRU(3, 2, bidirectional=True, prefix="gru_"), numbers(5, 2, 4)
    )
    save(symbol, weights)
    convert("m", "safetensors", "m.safetensors")
    tensors, settings = read_safetensors("m.safetensors")
    assert len(tensors) == len(weights) and settings["gru"]["arguments"]["input_size"] == 4
    for name, weight in weights.items():
        _, (side, depth), source, role = name.split("_")
        ours = f"gru.{role}_{source[0]}h_l{depth}{'_reverse' if side == 'r' else ''}"
        np.testing.assert_array_equal(tensors[ours], weight.asnumpy())


def check_safetensors_keeps_layers_apart_that_share_a_weight():
    shared = S.var("shared_weight")
    x = S.Embedding(DATA, shared, input_dim=4, output_dim=4)
    for _ in range(2):
        x = S.FullyConnected(x, shared, num_hidden=4, flatten=False, no_bias=True)
    save(x, data=numbers(2, 3))
    convert("m", "safetensors", "out")
    kinds = {name: layer["class"] for name, layer in read_safetensors("out")[1].items()}
    assert kinds == {"shared": "Embedding", "shared_2": "Linear"}


@pytest.mark.parametrize(("to", "limit"), [("int8", 0.05), ("bfloat16", 0.01)])
def check_a_smaller_type_reports_its_true_distance(to, limit, command):
    save(classifier(), data=PICTURES)
    np.savez("s.npz", data=PICTURES)
    status, text = command(f"m --to {to} -o small --samples s.npz --input data=4,3,8,8")
    if to == "bfloat16" and not HAS_BFLOAT16:
        assert status == 1 and "AVX-512" in text
        return

    (actual,), (expected,) = run_saved("small", data=PICTURES), run_saved("m", data=PICTURES)
    distance = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    same = (actual.argmax(1) == expected.argmax(1)).sum()
    assert status == 0 and actual.dtype == np.float32 and 1e-5 < distance < limit
    percent = re.search(r"e_output is (.*)% away", text)[1]
    assert float(percent) == pytest.approx(100 * distance, rel=0.25)
    assert f"in {same} of 12 rows" in text
    assert ("amp_cast" if to == "bfloat16" else "quantized") in Path(
        "small-symbol.json"
    ).read_text()

    before = files()
    status, text = command(f"m --to {to} -o other --samples s.npz --tolerance 1e-6")
    assert status == 1 and "--tolerance" in text and files() == before
    status, text = command(f"small --to {to} -o again --samples s.npz")
    assert status == 1 and "Convert the" in text


@pytest.mark.parametrize("ends_in_relu", [False, True])
@pytest.mark.parametrize("is_shortcut_signed", [False, True])
def check_int8_of_a_residual_block(is_shortcut_signed, ends_in_relu):
    def layer(x, has_relu=False):
        x = S.Convolution(x, kernel=(1, 1), num_filter=8)
        return S.Activation(x, "relu") if has_relu else x

    x = layer(DATA, True)
    x = layer(layer(x, True)) + (layer(x) if is_shortcut_signed else x)
    save(layer(S.Activation(x, "relu") if ends_in_relu else x), data=PICTURES)
    np.savez("s.npz", PICTURES)
    (distance,) = convert("m", "int8", "out", samples="s.npz").differences.values()
    assert "with_sum" in Path("out-symbol.json").read_text() and distance < 0.03


@pytest.mark.parametrize(
    ("line", "fragments"),
    [
        ("nothing --to onnx -o out", ["no file nothing-symbol.json"]),
        ("m-symbol.json --to onnx -o out", ["here m."]),
        ("m --epoch 3 --to onnx -o out", ["m-0003.params", "saved epochs: 0, 12"]),
        ("damaged --to onnx -o out", ["cannot read damaged-symbol.json"]),
        ("partial --to safetensors -o out", ["lacks 1 of the weights", "d_moving_var"]),
        ("m --to onnx -o out", ["--input data=SHAPE"]),
        ("m --to onnx -o out --input x=1,3", ["names x", "inputs are: data"]),
        ("m --to onnx -o out --input 1,3,8,8", ["NAME=SHAPE"]),
        ("m --to onnx -o out --input data=1x3x8x8", ["data=1x3x8x8 is not a shape"]),
        ("m --to onnx -o out --input data=0,3,8,8", ["is not a shape"]),
        ("m --to onnx -o out --input data=1,4,8,8", ["does not take data=1,4,8,8"]),
        ("m --to onnx -o out --input data=1,3,99999,99999", ["data=1,3,99999,99999", "smaller"]),
        ("m --to onnx -o out --input data=1 --input data=2", ["twice"]),
        ("m --to onnx -o out --input data=1,C,8,8 --samples s.npz", ["but not at", "a number"]),
        ("m --to onnx -o no/out --input data=1,3,8,8", ["cannot write no/out"]),
        ("m --to onnx -o . --input data=1,3,8,8", ["is a folder"]),
        ("m --to onnx -o m-0000.params --input data=1,3,8,8", ["would replace"]),
        ("m --to int8 -o m --samples s.npz", ["would replace m-0000.params"]),
        ("m --to int8 -o out --input data=1,3,8,8", ["--samples", "data=..."]),
        ("m --to int8 -o out --samples no.npz", ["no.npz", "No such file"]),
        ("m --to int8 -o out --samples m-symbol.json", ["not a .npz file"]),
        ("m --to int8 -o out --samples names.npz", ["no array named data"]),
        ("m --to int8 -o out --samples nan.npz", ["NaN"]),
        ("m --to int8 -o out --samples s.npz --input data=1,3,9,9", ["Only the first size"]),
        ("m --to int8 -o out --samples s.npz --input data=50,3,8,8", ["12 for data"]),
        ("m --to tflite -o out", ["invalid choice", "safetensors"]),
        ("odd --to onnx -o out --input data=3,3", ["_linalg_potrf", "'root'"]),
        ("odd --to bfloat16 -o out --input data=3,3", ["no dense layer"]),
    ],
)
def check_bad_input_is_named_and_changes_nothing(line, fragments, command):
    weights = save(classifier(), data=PICTURES)
    save(classifier(), weights, epoch=12)
    save(classifier(), weights, "damaged")
    Path("damaged-0000.params").write_bytes(Path("m-0000.params").read_bytes()[:200])
    save(classifier(), weights, "partial")
    mx.nd.save("partial-0000.params", {k: x for k, x in weights.items() if k != "d_moving_var"})
    save(S.linalg.potrf(DATA, name="root"), {}, "odd")
    np.savez("s.npz", data=PICTURES)
    np.savez("names.npz", x=PICTURES, y=PICTURES)
    np.savez("nan.npz", data=PICTURES * np.nan)

    before = files()
    status, text = command(line)
    assert status in (1, 2) and files() == before
    assert [fragment for fragment in fragments if fragment not in text] == [], text


@pytest.mark.slow
@pytest.mark.parametrize("to", ["onnx", "safetensors", "int8", *["bfloat16"] * HAS_BFLOAT16])
@pytest.mark.parametrize("name", ["resnet18_v1", "resnet18_v2", "mobilenetv2_0.5", "squeezenet1.1"])
def check_the_model_zoo(name, to):
    pictures = numbers(4, 3, 224, 224)
    mx.random.seed(0)
    save(*traced(mx.gluon.model_zoo.vision.get_model(name, classes=10), pictures[:1]))
    np.savez("s.npz", pictures)
    report = convert("m", to, "out", samples="s.npz")
    print(report)
    assert max(report.differences.values(), default=0) < 0.05
