"""Each converter over its attributes, ranks, types and open sizes, against ONNX Runtime."""

import warnings

import mxnet as mx
import numpy as np
import pytest
from mxnet.onnx._export import operator_limits
from onnx_support import export, in_mxnet, in_runtime, open_shapes, random_weights
from onnx_sweep import draw_case

# check_onnx_operators.py compares the distributions of the others.
OPERATORS = [op for op in operator_limits() if not op.startswith(("_random", "_sample"))]


def run_in_mxnet(case):
    with mx.np_shape(case.op.startswith("_np")):
        symbol = case.symbol()
        weights = random_weights(symbol, case.inputs)
        outputs = in_mxnet(symbol, weights, case.inputs)
    return symbol, {name: w for name, w in weights.items() if name != "node_label"}, outputs


def assert_close(actual, expected, case):
    assert [(a.shape, a.dtype) for a in actual] == [(e.shape, e.dtype) for e in expected], str(case)
    in_half = any(array.dtype == "float16" for array in [*case.inputs.values(), *expected])
    tolerance = 1e-2 if in_half else 2e-5
    for got, wanted in zip(actual, expected, strict=True):
        ordinary = np.abs(wanted.astype("float64"))
        scale = ordinary[ordinary < 1e30].max(initial=0)
        np.testing.assert_allclose(got, wanted, tolerance, tolerance * scale, err_msg=str(case))


def compare(op, seed, folder):
    """Return whether the case was one that both MXNet and the export accept."""
    example, other = draw_case(op, seed), draw_case(op, seed, larger=True)
    try:
        symbol, weights, expected = run_in_mxnet(example)
        _, _, expected_of_other = run_in_mxnet(other)
    except mx.MXNetError:
        return False
    options = {"opset_version": 12 + seed // 2 % 2}
    if seed % 2:
        shapes = open_shapes(symbol, example.inputs, other.inputs)
        options |= {"dynamic": True, "dynamic_input_shapes": shapes}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The exported model computes .* in float32")
            file = export(symbol, weights, example.inputs, folder, **options)
    except NotImplementedError as error:
        assert str(error).startswith("Cannot export "), str(example)
        assert operator_limits()[op], f"The manual states no limit, but: {error}"
        return False
    assert_close(in_runtime(file, example.inputs), expected, example)
    if seed % 2:
        assert_close(in_runtime(file, other.inputs), expected_of_other, other)
    return True


@pytest.mark.parametrize("cases", [3, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("op", OPERATORS)
def check_random_cases(op, cases, tmp_path):
    compared = 0
    for seed in range(30 * cases):
        compared += compare(op, seed, tmp_path)
        if compared == cases:
            break
    assert compared == cases
