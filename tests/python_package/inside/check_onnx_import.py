"""The import gives ONNX's numbers or refuses. It never gives other numbers."""

import warnings

import mxnet as mx
import numpy as np
import onnx
import pytest
from check_onnx_operators import CASES, model_of
from mxnet.contrib.onnx.onnx2mx import import_onnx
from onnx_support import assert_same, export, imported, in_mxnet, in_runtime, numbers

OPERATORS = {*import_onnx.convert_map, *import_onnx.converters}
MUST_RETURN = (
    *("S.clip(", "S.UpSampling(", "S.reshape(", "S.split(", "S.Pooling(", "S.FullyConnected("),
    *("S.Convolution(", "S.Deconvolution(", "S.BatchNorm(", "S.LeakyReLU(", "S.sum(", "S.slice"),
    *("S.pad(", "S.Embedding(", "S.log_softmax(", "S.LayerNorm(t)", "S.stack(", "S.topk("),
)


@pytest.mark.parametrize("opset", [12, 13])
@pytest.mark.parametrize("case", CASES)
def check_what_was_exported(case, opset, tmp_path):
    symbol, weights, inputs = model_of(case)
    file = export(symbol, weights, inputs, tmp_path, opset_version=opset)
    try:
        model = imported(file)
    except NotImplementedError as error:
        assert str(error).startswith("Cannot import ") and not case.startswith(MUST_RETURN)
    else:
        expected = in_mxnet(symbol, weights, inputs)
        assert_same(in_mxnet(*model, inputs), expected, 2e-3 if "half" in case else 1e-4)


def saved(text, folder):
    file = str(folder / "model.onnx")
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {text}'), file)
    return file


def check_a_shape_that_the_model_computes(tmp_path):
    text = """g (float[2, 3, 4] x) => (float[2, 12] y) {
        zero = Constant<value = int64 {0}>()
        axes = Constant<value = int64[1] {0}>()
        rest = Constant<value = int64[1] {-1}>()
        shape = Shape(x)
        batch = Gather(shape, zero)
        first = Unsqueeze(batch, axes)
        target = Concat<axis = 0>(first, rest)
        y = Reshape(x, target)
    }"""
    file, inputs = saved(text, tmp_path), {"x": numbers(2, 3, 4)}
    assert_same(in_mxnet(*imported(file), inputs), in_runtime(file, inputs))


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("Det(x)", r"Det \(node 'y'\)"),
        ("Reshape(x, n)", "'n' must be a constant"),
        ("ArgMax<select_last_index = 1>(x)", "ArgMax .*select_last_index"),
    ],
)
def check_what_cannot_be_imported_is_named(node, message, tmp_path):
    file = saved(f"g (float[2, 2] x, int64[1] n) => (float[4] y) {{ y = {node} }}", tmp_path)
    with pytest.raises(NotImplementedError, match=message):
        imported(file)


def with_constants(case):
    """Return a case of onnx's test suite with every input but the first as a constant."""
    model, (inputs, outputs) = case.model, case.data_sets[0]
    names = [value.name for value in model.graph.input]
    for name, value in zip(names[1:], inputs[1:], strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
    return model, {names[0]: np.atleast_1d(inputs[0])}, [np.atleast_1d(y) for y in outputs]


@pytest.mark.slow
def check_the_test_suite_of_onnx(tmp_path):
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases(None)
    right, wrong = [], []
    for case in cases:
        inputs, outputs = case.data_sets[0]
        arrays = all(getattr(x, "size", 0) for x in [*inputs, *outputs])
        known = all(node.op_type in OPERATORS for node in case.model.graph.node)
        if not (inputs and arrays and known) or "training_dropout" in case.name:
            continue
        model, inputs, expected = with_constants(case)
        onnx.save(model, str(tmp_path / "model.onnx"))
        inputs = {k: x.astype("float32") if x.dtype == bool else x for k, x in inputs.items()}
        try:
            actual = in_mxnet(*imported(tmp_path / "model.onnx"), inputs)
        except (NotImplementedError, mx.MXNetError):
            continue
        same = all(
            got.shape == y.shape and np.allclose(got, y, 1e-2, 1e-4, equal_nan=True)
            for got, y in zip(actual, expected, strict=True)
        )
        (right if same else wrong).append(case.name)
    assert wrong == [] and len(right) > 400
