"""Operators as people write them, against ONNX Runtime, in both operator sets."""

import json

import mxnet as mx
import numpy as np
import pytest
from onnx_support import assert_same, export, in_mxnet, in_runtime, numbers

S, C = mx.sym, mx.sym.contrib
every_opset = pytest.mark.parametrize("opset", [12, 13])


def floats(*values):
    return np.array(values, "float32")


# A case is an expression in these variables. Every other variable gets random weights.
INPUTS = {
    "v": numbers(4),
    "m": numbers(3, 4),
    "n": numbers(4, 5)[1:, 1:].copy(),
    "row": numbers(1, 4, low=0.2),
    "pos": numbers(3, 4, low=0.5, high=2),
    "whole": np.round(numbers(3, 4) * 2),
    "wholerow": floats([0, 1, -1, 2]),
    "t": numbers(2, 3, 4),
    "u": numbers(2, 4, 3),
    "img": numbers(2, 4, 7, 6),
    "small": numbers(2, 4, 2, 2),
    "vol": numbers(1, 2, 4, 4, 4),
    "qkv": numbers(3, 2, 12),
    "att": numbers(4, 3, 3),
    "idx": floats([0, 2], [1, 0]),
    "far": floats(-1, 7),
    "len2": floats(1, 2),
    "len3": floats(2, 1, 2),
    "lens": np.array([[1, 2, 3], [4, 0, 2]], "int32"),
    "lens2": np.array([[1, 2, 3, 3], [3, 1, 2, 1]], "int32"),
    "ints": np.arange(-5, 7, dtype="int32").reshape(3, 4),
    "half": numbers(3, 4, low=0.5, high=2).astype("float16"),
    "rois": floats([0, 0, 0, 4, 5], [1, 1, 2, 5, 6]),
    "boxes": floats([[0, 0.9, 0, 0, 2, 2], [0, 0.8, 0, 0, 2, 2.1], [0, 0.7, 3, 3, 4, 4]]),
    "crowd": np.dstack(
        [
            np.arange(80).reshape(2, 40) % 4 - 1,
            numbers(2, 40),
            numbers(2, 40, 4) + floats(0, 0, 3, 3),
        ]
    ).astype("float32"),
    "anchors": numbers(1, 3, 4, low=1, high=2),
}
UNARY = "abs arccos arcsin arctan ceil cos exp floor negative relu sigmoid sin square tan tanh"
SHAPELESS = "identity BlockGrad MakeLoss Dropout Flatten zeros_like ones_like hard_sigmoid"
COMPARISONS = "equal not_equal greater greater_equal lesser lesser_equal"
CASES = [
    *(f"S.{op}(t)" for op in f"{UNARY} {SHAPELESS} shape_array size_array".split()),
    *(f"S.{op}(pos)" for op in ["log", "log2", "sqrt", "reciprocal"]),
    *(f"S.elemwise_{op}(m, pos)" for op in ["add", "sub", "mul", "div"]),
    *(f"S.broadcast_{op}(m, row)" for op in ["add", "sub", "mul", "div", "minimum", "mod"]),
    *(f"S.broadcast_{op}(whole, wholerow)" for op in COMPARISONS.split()),
    *(f"S.broadcast_logical_{op}(whole, wholerow)" for op in ["and", "or", "xor"]),
    *(
        f"S.{op}(t, {options})"
        for op in ["sum", "mean", "prod", "max", "min", "norm", "argmax", "argmin"]
        for options in ["", "axis=-1", "axis=1, keepdims=True", "axis=None, keepdims=1"]
    ),
    *(f"S.Activation(m, {kind!r})" for kind in ["relu", "tanh", "sigmoid", "softrelu", "softsign"]),
    *(f"S.LeakyReLU(img, act_type={k!r})" for k in ["leaky", "elu", "selu", "gelu", "prelu"]),
    *(
        f"S.Pooling(img, pool_type={kind!r}, {options})"
        for kind in ["max", "avg"]
        for options in [
            "global_pool=1",
            "kernel=(3, 3), pad=(1, 1), count_include_pad=False",
            "kernel=(3, 3), stride=(2, 2), pad=(1, 1)",
            "kernel=(3, 3), stride=(2, 2), pooling_convention='full'",
        ]
    ),
    *(
        f"S.reshape(img, shape={shape})"
        for shape in [
            *("(0, -1)", "(-3, -2)", "(0, -4, -1, 2, -3)", "(-4, 1, 2, 0, -3)"),
            *("(-1, 0), reverse=True", "(-2, -3), reverse=1"),
        ]
    ),
    *(f"S.topk(t, k=2, ret_typ={kind!r})" for kind in ["value", "indices", "both"]),
    *(f"S.take(m, far, mode={mode!r}, axis=-1)" for mode in ["clip", "wrap"]),
    *(f"S.pad(img, {mode!r}, (0, 0, 0, 0, 1, 2, 0, 1))" for mode in ["edge", "reflect"]),
    *"""
    S.pad(img, 'constant', (0, 0, 0, 0, 1, 2, 0, 1), constant_value=3)
    m + 2; m - 2; m * 2; m / 2; pos ** 1.5; 2 - m; 2 / pos; S.power(2, m); pos ** m
    S._internal._rminus_scalar(m, scalar=1, name='named'); ints * 3
    (2 - S.var('w', shape=(3, 4))) * m
    whole > 0; whole < 1; whole == 1; S.maximum(m, 0.1); S.minimum(m, 0.1); S.maximum(ints, 2)
    S.maximum(m, n); S.minimum(m, n); S.broadcast_power(pos, row); S.add_n(m, n, pos)
    S.logical_not(whole); S.clip(m, -0.2, 0.3); S.cast(m * 5, 'int32'); S.where(whole, m, n)
    S.where(S.cast(whole, 'int32'), m, n) * 0.5; S.shape_array(t) * 2; S.one_hot(lens, 5) * 0.5
    half * 3 + 1; half > 1; S.clip(half, 1, 1.5); S.log2(half); S.maximum(half, 1)
    S.mean(t, axis=0, exclude=True); S.sum(t, axis=(0, 1, 2)); S.sum(t, axis=1, keepdims='true')
    S.sum(v, axis=0, exclude=True); S.norm(t, ord=1, axis=(0, 2)); S.argmax(m, axis=0)
    S.FullyConnected(t, num_hidden=5); S.FullyConnected(m, num_hidden=5, no_bias=1)
    S.FullyConnected(t, num_hidden=5, flatten=False)
    S.FullyConnected(t, num_hidden=5, flatten=False, no_bias=True)
    S.Convolution(img, kernel=(3, 2), num_filter=6, stride=(2, 1), pad=(1, 0), num_group=2)
    S.Convolution(img, kernel=(2, 2), num_filter=3, dilate=(2, 2), no_bias=1)
    S.Convolution(t, kernel=(2,), num_filter=3, layout='NCW')
    S.Convolution(vol, kernel=(2, 2, 2), num_filter=3)
    S.Deconvolution(img, kernel=(3, 3), num_filter=2, stride=(2, 2), pad=(1, 1), adj=(1, 1))
    S.Deconvolution(img, kernel=(2, 2), num_filter=2, no_bias=False)
    S.Pooling(t, kernel=(2,), layout='NCW')
    S.Pooling(img, kernel=(2, 2), pool_type='lp', p_value=2)
    S.BatchNorm(img); S.BatchNorm(img, fix_gamma=False, eps=0.1); S.BatchNorm(t, axis=-1)
    S.InstanceNorm(img); S.LayerNorm(t); S.LayerNorm(t, axis=1); S.LayerNorm(t, axis=-2)
    S.LayerNorm(t, output_mean_var=True)[0]; S.Reshape(t, (0, -1), target_shape=(0, 0))
    S.LRN(img, nsize=3); S.L2Normalization(img, mode='channel')
    S.Embedding(idx, input_dim=3, output_dim=2)
    S.softmax(t); S.softmax(t * 500, axis=1); S.softmax(t, axis=0, temperature=2)
    S.softmax(t, lens, use_length=True); S.softmax(t, lens2, axis=1, use_length=True)
    S.log_softmax(t * 500); S.log_softmax(t, axis=1, temperature=3)
    S.dot(m, n, transpose_b=True); S.dot(m, n, transpose_a=True); S.dot(v, v); S.dot(m, v)
    S.dot(t, m, transpose_b=True); S.batch_dot(t, u)
    S.batch_dot(t, u, transpose_a=1, transpose_b=1)
    S.linalg_gemm2(t, u, alpha=2); S.linalg_gemm2(t, t, transpose_a=True)
    S.transpose(t); S.transpose(t, (1, 2, 0)); S.swapaxes(t, 0, -1); S.expand_dims(m, -1)
    S.squeeze(row); S.squeeze(row, axis=0); S.concat(m, n); S.stack(m, n, axis=-1)
    S.split(t, 2, axis=2); S.split(t, 3, squeeze_axis=True); S.split_v2(t, 2, axis=-1)
    S.split_v2(t, (1, 3), 2)
    S.slice(t, (0, 1, None), (1, None, 3), (1, 1, 2)); S.slice_axis(t, -1, 1, None)
    S.slice_axis(t, 1, 0, -1); S.slice_like(img, small); S.slice_like(img, small, axes=(-1,))
    S.Crop(img, offset=(1, 2), h_w=(3, 3)); S.Crop(img, small); S.reshape_like(t, u)
    S.reshape_like(t, u, lhs_begin=1, rhs_begin=1); S.reverse(t, 1); S.reverse(t, (0, 2))
    S.tile(m, (2, 1, 2)); S.repeat(m, 2); S.repeat(t, 2, axis=-2); S.broadcast_to(row, (3, 0))
    S.broadcast_axis(row, 0, 3); S.broadcast_like(row, m); S.gather_nd(t, S.clip(idx, 0, 1))
    S.depth_to_space(img, 2); S.space_to_depth(small, 2); S.take(m, idx)
    S.topk(t, axis=1, is_ascend=True, dtype='int32'); S.argsort(t); S.argsort(m, 0, is_ascend=False)
    S.SequenceMask(u, S.concat(len2, len2, dim=0), use_sequence_length=True, value=-3)
    S.SequenceMask(t, len2, use_sequence_length=True, axis=1); S.SequenceMask(t)
    S.SequenceReverse(t); S.SequenceReverse(t, len3, use_sequence_length=True)
    S.zeros((3, 4)) + m; S.ones((3, 4)) + m; S.arange(4) + v; S.arange(1, 9, 2) + v
    C.arange_like(m); C.arange_like(t, axis=-1, start=2, step=0.5); C.div_sqrt_dim(t)
    S.UpSampling(img, scale=3, sample_type='nearest'); C.AdaptiveAvgPooling2D(img, 1)
    C.BilinearResize2D(img, height=9, width=4)
    C.BilinearResize2D(img, scale_height=2, scale_width=2)
    S.ROIPooling(img, rois, (2, 2), 1.0); C.ROIAlign(img, rois, (2, 2), 1.0, sample_ratio=2)
    C.ROIAlign(img, rois, (2, 2), 0.5, sample_ratio=-1); C.box_nms(boxes); C.box_decode(t, anchors)
    C.box_nms(crowd, id_index=0); C.box_nms(crowd, 0.3, 0.1, topk=9, id_index=0, background_id=1)
    C.box_nms(crowd, id_index=0, force_suppress=True); S.one_hot(far, 3)
    C.box_nms(crowd, id_index=0, in_format='center', out_format='center')
    C.interleaved_matmul_selfatt_qk(qkv, heads=2)
    C.interleaved_matmul_selfatt_valatt(qkv, att, heads=2)
    S.RNN(t, mode='gru', state_size=2, num_layers=1)
    S.RNN(t, mode='lstm', state_size=2, num_layers=3, bidirectional=True, state_outputs=True)
    S._internal._rnn_param_concat(v, v * 2, dim=0)
    S.Group([S.exp(S.relu(m, name='z')), S.split(n, 2)[1], S.sin(m, name='a'), n])
    """.replace(";", "\n")
    .strip()
    .splitlines(),
]
CASES = [case.strip() for case in CASES]
LOSSES = [
    *("S.SoftmaxOutput(m)", "S.SoftmaxOutput(t)", "S.SoftmaxOutput(t, multi_output=True)"),
    *("S.SoftmaxOutput(t, preserve_shape=True)", "S.LogisticRegressionOutput(m)"),
]
# The mean and the standard deviation of each sample.
RANDOM = {
    "S.random.uniform(2, 8, shape=(9000,)) + S.zeros_like(big)": (5, 3**0.5),
    "S.random.normal(2, 3, shape=(9000,)) + S.zeros_like(big)": (2, 3),
    "S.random.uniform_like(big, 2, 8)": (5, 3**0.5),
    "S.random.normal_like(big, 2, 3)": (2, 3),
    "S.random.uniform(odds * 0 + 2, odds * 0 + 8, shape=4500)": (5, 3**0.5),
    "S.random.normal(odds * 0 + 2, odds * 0 + 3, shape=(90, 50))": (2, 3),
    "S.random.multinomial(odds, shape=9000, get_prob=False)": (0.9, 0.3),
}
# No converter mentions the attributes of the first three. They are refused for being left unread.
REFUSED = {
    "S.Dropout(m, mode='always')": "mode=always",
    "C.ROIAlign(img, rois, (2, 2), 1.0, aligned=True)": "aligned=True",
    "S.RNN(t, mode='lstm', state_size=2, num_layers=1, lstm_state_clip_min=-1)": "lstm_state_c",
    "S.LayerNorm(t, output_mean_var=1)[1] * 2": "output 1 has no ONNX form",
    "S.LeakyReLU(m, act_type='rrelu')": "act_type rrelu",
    "S.RNN(t, mode='lstm', state_size=2, num_layers=1, projection_size=1)": "projection_size",
    "S.Convolution(img, kernel=(1, 1), num_filter=1, layout='NHWC')": "layout=NHWC",
}
SAMPLED = {"big": np.zeros(9000, "float32"), "odds": floats([0.1, 0.9])}


def model_of(case):
    known = INPUTS | SAMPLED
    symbol = eval(case, {"S": S, "C": C, **{name: S.var(name) for name in known}})
    inputs = {name: known[name] for name in symbol.list_inputs() if name in known}
    shapes, _, states = symbol.infer_shape(**{name: x.shape for name, x in inputs.items()})
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    weights = {
        name: mx.nd.array(numbers(*shape, low=0.5 if name.endswith("var") else -1))
        for name, shape in zip(names, shapes + states, strict=True)
        if name not in inputs
    }
    return symbol, weights, inputs


@every_opset
@pytest.mark.parametrize("case", CASES + LOSSES)
def check_numbers(case, opset, tmp_path):
    symbol, weights, inputs = model_of(case)
    expected = in_mxnet(symbol, weights, inputs)
    weights = {name: value for name, value in weights.items() if not name.endswith("_label")}
    file = export(symbol, weights, inputs, tmp_path, opset_version=opset)
    assert_same(in_runtime(file, inputs), expected, 2e-3 if "half" in case else 1e-4)


@every_opset
@pytest.mark.parametrize("case", RANDOM)
def check_distribution(case, opset, tmp_path):
    symbol, weights, inputs = model_of(case)
    (ours,) = in_mxnet(symbol, weights, inputs)
    (theirs,) = in_runtime(export(symbol, weights, inputs, tmp_path, opset_version=opset), inputs)
    assert (theirs.shape, theirs.dtype) == (ours.shape, ours.dtype)
    assert (theirs.mean(), theirs.std()) == pytest.approx(RANDOM[case], rel=0.1)


def check_every_random_operator_has_a_case():
    """check_onnx_sweep.py takes all the others."""
    graphs = (json.loads(model_of(case)[0].tojson()) for case in RANDOM)
    covered = {node["op"] for graph in graphs for node in graph["nodes"]}
    supported = mx.onnx.get_operator_support()
    assert {op for op in supported if op.startswith(("_random", "_sample"))} <= covered


@pytest.mark.parametrize("case", REFUSED)
def check_what_is_refused_is_named(case, tmp_path):
    with pytest.raises(
        NotImplementedError, match=rf"Cannot export \S+ \(node '.+'\): {REFUSED[case]}"
    ):
        export(*model_of(case), tmp_path)


def check_a_huge_box_in_another_picture_changes_nothing(tmp_path):
    rows = np.stack([INPUTS["boxes"][0], INPUTS["boxes"][0]]) + floats(30, 0, 0, 0, 0, 0)
    rows[1, 2] = [0, -1, 0, 0, 1e9, 1e9]
    symbol, inputs = C.box_nms(S.var("rows"), id_index=0), {"rows": rows}
    (actual,) = in_runtime(export(symbol, {}, inputs, tmp_path), inputs)
    np.testing.assert_array_equal(actual, in_mxnet(symbol, {}, inputs)[0])
    assert actual[0, :, 0].tolist() == [30, 30, -1]


def check_a_loss_of_precision_is_announced(tmp_path):
    with pytest.warns(UserWarning, match="computes Erf in float32"):
        export(*model_of("S.erf(S.cast(m, 'float64'))"), tmp_path)
