"""Whole networks, dynamic sizes, and the arguments of export_model."""

import sys

import mxnet as mx
import numpy as np
import onnx
import onnx_operators_page
import pytest
from mxnet import gluon
from mxnet.gluon import nn
from mxnet.onnx._export import input_names, tensor_names
from mxnet.onnx.mx2onnx._export_onnx import MXNetGraph
from mxnet.onnx.mx2onnx._op_translations import _op_translations_opset12 as helpers
from onnx_support import (
    assert_same,
    at_two_sizes,
    export,
    imported,
    in_mxnet,
    in_runtime,
    numbers,
    traced,
)

# The smallest network of each family, and the smallest picture that it takes.
ZOO = [
    *(("alexnet", 64), ("mobilenet0.25", 32), ("mobilenetv2_0.25", 32)),
    *(("resnet18_v1", 32), ("resnet18_v2", 32), ("squeezenet1.1", 224)),
    *(
        pytest.param(name, size, marks=pytest.mark.slow)
        for name, size in [
            *(("densenet121", 224), ("inceptionv3", 299), ("resnet50_v1", 32), ("resnet50_v2", 32)),
            *(("squeezenet1.0", 224), ("vgg11", 32), ("vgg11_bn", 32)),
        ]
    ),
]
DENSE = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2, name="fc")
WEIGHTS = {"fc_weight": mx.nd.ones((2, 3)), "fc_bias": mx.nd.zeros(2)}
ONES = {"data": np.ones((1, 3), "float32")}


@pytest.mark.parametrize(("name", "size"), ZOO)
def check_model_zoo_with_any_batch(name, size, tmp_path):
    one, two = ({"data0": numbers(batch, 3, size, size)} for batch in (1, 2))
    symbol, weights = traced(gluon.model_zoo.vision.get_model(name, classes=7), one["data0"])
    shapes = [(None, 3, size, size)]
    file = export(symbol, weights, one, tmp_path, dynamic=True, dynamic_input_shapes=shapes)
    expected = in_mxnet(symbol, weights, two)
    assert_same(in_runtime(file, two), expected, 1e-3)
    assert_same(in_mxnet(*imported(file), two), expected, 1e-3)
    block = mx.contrib.onnx.import_to_gluon(str(file), mx.cpu())
    assert_same([block(mx.nd.array(two["data0"])).asnumpy()], expected, 1e-3)


@pytest.mark.parametrize("layout", ["TNC", "NTC"])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("layer", [gluon.rnn.RNN, gluon.rnn.GRU, gluon.rnn.LSTM])
def check_recurrent_layers_with_any_batch_and_length(layer, depth, bidirectional, layout, tmp_path):
    example, other = {"data0": numbers(3, 2, 4)}, {"data0": numbers(5, 6, 4)}
    block = layer(5, depth, layout=layout, bidirectional=bidirectional)
    symbol, weights = traced(block, example["data0"])
    shapes = [(None, None, 4)]
    file = export(symbol, weights, example, tmp_path, dynamic=True, dynamic_input_shapes=shapes)
    assert_same(in_runtime(file, other), [block(mx.nd.array(other["data0"])).asnumpy()])


class Unrolled(gluon.HybridBlock):
    """A cell, applied to three steps."""

    def __init__(self, cell):
        super().__init__()
        self.cell = cell

    def hybrid_forward(self, F, steps):
        return self.cell.unroll(3, steps, merge_outputs=True)[0]


@pytest.mark.parametrize("cell", [gluon.rnn.RNNCell, gluon.rnn.GRUCell, gluon.rnn.LSTMCell])
def check_unrolled_cells_with_any_batch(cell, tmp_path):
    inputs = [{"data0": numbers(batch, 3, 4)} for batch in (4, 3)]
    symbol, weights = traced(Unrolled(cell(4, input_size=4)), inputs[0]["data0"])
    for actual, expected in at_two_sizes(symbol, weights, inputs, tmp_path):
        assert_same(actual, expected)


def check_a_size_that_mxnet_infers_follows_open_sizes_or_is_refused(tmp_path):
    rows, zeros = mx.sym.var("data").reshape((-1, 1)), mx.sym.zeros((0, 1))
    inputs = [{"data": numbers(2, 3, 2)}, {"data": numbers(5, 4, 2)}]
    for actual, expected in at_two_sizes(mx.sym.Group([rows + zeros, zeros]), {}, inputs, tmp_path):
        assert_same(actual, expected)
    with pytest.raises(NotImplementedError, match="axis 0 is no multiple of a size of data"):
        export(rows.slice_axis(0, 1, None) + zeros, {}, inputs[0], tmp_path, dynamic=True)


def check_squeezing_open_sizes_is_right_or_fails(tmp_path):
    symbol = mx.sym.softmax(mx.sym.var("data").squeeze(), axis=-1)
    file = export(symbol, {}, {"data": numbers(1, 2, 3)}, tmp_path, dynamic=True)
    for inputs in ({"data": numbers(1, 4, 5)}, {"data": numbers(4, 1, 5)}):
        assert_same(in_runtime(file, inputs), in_mxnet(symbol, {}, inputs))
    for other_rank in (numbers(2, 2, 3), numbers(1, 1, 3)):
        with pytest.raises(Exception, match="ONNXRuntimeError"):
            in_runtime(file, {"data": other_rank})


def check_a_hybridized_block_goes_through_its_files(tmp_path):
    net = nn.HybridSequential()
    net.add(nn.Embedding(9, 4), gluon.rnn.LSTM(3, layout="NTC"), nn.BatchNorm(), nn.Dense(2))
    net.initialize(mx.init.Xavier())
    net.hybridize()
    words = np.array([[1, 8, 3], [0, 2, 2]], "float32")
    expected = net(mx.nd.array(words)).asnumpy()
    net.export(str(tmp_path / "my net"))
    params = (tmp_path / "my net-0000.params").rename(tmp_path / "best.weights")
    file = str(tmp_path / "net.onnx")
    mx.onnx.export_model(str(tmp_path / "my net-symbol.json"), str(params), [(2, 3)], "f4", file)
    assert_same(in_runtime(file, {"data": words}), [expected])


@pytest.mark.parametrize(("asked", "written"), [(None, 13), (12, 12), (13, 13)])
def check_the_operator_set_and_the_inputs(asked, written, tmp_path):
    model = onnx.load(str(export(DENSE, WEIGHTS, ONES, tmp_path, opset_version=asked)))
    assert [opset.version for opset in model.opset_import] == [written]
    assert [value.name for value in model.graph.input] == ["data"]
    assert {tensor.name for tensor in model.graph.initializer} == WEIGHTS.keys()


def check_refusals_name_the_cause_and_keep_the_earlier_file(tmp_path):
    file = export(DENSE, WEIGHTS, ONES, tmp_path)
    earlier = file.read_bytes()
    with pytest.raises(ValueError, match=r"opset_version is 17.*\[12, 13\]"):
        export(DENSE, WEIGHTS, ONES, tmp_path, opset_version=17)
    with pytest.raises(AttributeError, match=r"erfinv \(node 'a'\), gammaln \(node 'b'\)"):
        export(mx.sym.gammaln(mx.sym.erfinv(DENSE, name="a"), name="b"), WEIGHTS, ONES, tmp_path)
    with pytest.raises(NotImplementedError, match=r"LeakyReLU \(node 'c'\): act_type rrelu"):
        export(mx.sym.LeakyReLU(DENSE, act_type="rrelu", name="c"), WEIGHTS, ONES, tmp_path)
    for shapes in [(1, 3), [(None, 3)], [(0, 3)]]:
        with pytest.raises(ValueError, match="must be a list of shapes with positive sizes"):
            mx.onnx.export_model(DENSE, WEIGHTS, shapes, "float32", file)
    with pytest.raises(NotImplementedError, match="bfloat16 is not supported"):
        export(mx.sym.amp_cast(DENSE, [("bfloat16", "uint16")]), WEIGHTS, ONES, tmp_path)
    with pytest.raises(ValueError, match="data, fc_weight, fc_bias"):
        export(DENSE, {}, ONES, tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def check_outputs_keep_their_names_and_order(tmp_path):
    data = mx.sym.var("data")
    parts = mx.sym.split(data, 3, name="part")
    symbol = mx.sym.Group(
        [mx.sym.exp(data, name="z"), parts[2], mx.sym.sin(data, name="z"), parts[2]]
    )
    file = export(symbol, {}, ONES, tmp_path)
    names = [output.name for output in onnx.load(str(file)).graph.output]
    assert names == ["z", "part2", "z_2", "part2_3"]
    assert_same(in_runtime(file, ONES), in_mxnet(symbol, {}, ONES))


def check_each_node_can_be_found_in_the_file(tmp_path):
    symbol = mx.sym.tanh(mx.sym.LayerNorm(DENSE, name="fc") * 3, name="fc")
    weights = WEIGHTS | {"fc_gamma": mx.nd.ones(2), "fc_beta": mx.nd.ones(2)}
    file = export(symbol, weights, ONES, tmp_path)
    model = onnx.load(str(file))
    model.graph.ClearField("output")
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in tensor_names(symbol))
    onnx.save(model, str(file))
    assert_same(in_runtime(file, ONES), in_mxnet(symbol.get_internals(), weights, ONES))


def check_a_label_stays_an_input_if_its_shape_is_given(tmp_path):
    symbol = mx.sym.SoftmaxOutput(DENSE, mx.sym.var("truth"))
    assert input_names(symbol, WEIGHTS) == ["data"]
    inputs = ONES | {"truth": np.ones(1, "float32")}
    (chances,) = in_runtime(export(symbol, WEIGHTS, inputs, tmp_path), inputs)
    assert chances.tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("op", ["erfinv", "relu"])
def check_a_converter_of_the_users_own(op, dtype, monkeypatch, tmp_path):
    monkeypatch.setitem(MXNetGraph.registry_, 12, dict(MXNetGraph.registry_[12]))

    @MXNetGraph.register(op)
    def add_five(node, **kwargs):
        name, inputs, _ = helpers.get_inputs(node, kwargs)
        (own_type,) = helpers.get_input_dtypes(node, kwargs)
        helpers.create_tensor([5], f"{name}_five", kwargs["initializer"], own_type)
        return [onnx.helper.make_node("Add", [*inputs, f"{name}_five"], [name], name=name)]

    assert op in mx.onnx.get_operator_support()
    own, inputs = getattr(mx.sym, op), {"data": np.ones(1, dtype)}
    file = export(own(own(mx.sym.var("data")) * 2, name="last"), {}, inputs, tmp_path)
    assert in_runtime(file, inputs)[0].tolist() == [17]
    assert onnx.load(str(file)).graph.output[0].name == "last"


def check_the_manual_lists_what_converts():
    is_current = onnx_operators_page.PAGE.read_text("utf-8") == onnx_operators_page.current_page()
    assert is_current, f"Run: '{sys.executable}' {onnx_operators_page.__file__}"
