"""The import gives ONNX's numbers, or refuses by name. The sweep tries single nodes."""

import mxnet as mx
import numpy as np
import onnx
import onnx_support
import pytest
from import_support import (
    as_file,
    assert_imports_rightly,
    assert_same,
    import_model,
    in_mxnet,
    in_runtime,
    parsed,
)
from onnx_support import numbers

SIZES = """<int64 zero = {0}, int64 one = {1}, int64[1] first = {0}, int64[1] second = {1},
            int64[1] third = {2}, int64[1] rest = {-1}, int64[1] two = {2},
            float[1, 9] table = {1, 2, 3, 4, 5, 6, 7, 8, 9}> {
    shape = Shape(x)
    n = Slice(shape, first, second)
    t = Slice(shape, second, third)
"""
# Each ends a model of x, whose shape is (N, T, 4).
USES_OF_SIZES = {
    "flatten": "to = Concat<axis = 0>(n, rest)  y = Reshape(x, to)",
    "heads": "to = Concat<axis = 0>(n, t, rest, two)  y = Reshape(x, to)",
    "swapped": "to = Concat<axis = 0>(t, n, rest)  y = Reshape(x, to)",
    "product": "p = Mul(n, t)  to = Concat<axis = 0>(two, p, rest)  y = Reshape(x, to)",
    "positions": "y = Slice(table, first, t, second)",
    "whole": "c = Size(x)  far = Unsqueeze(c, first)  y = Slice(x, second, far, third)",
    "range": "i = Gather(shape, one)  r = Range(zero, i, one)  y = Cast<to = 1>(r)",
    "mask": """to = Concat<axis = 0>(t, t)  c = ConstantOfShape<value = float[1] {3}>(to)
               y = Trilu(c)""",
    "expand": """to = Concat<axis = 0>(n, rest)  is = Equal(to, rest)  s = Where(is, second, to)
                 y = Expand(table, s)""",
    "tile": "by = Concat<axis = 0>(t, two)  y = Tile(table, by)",
    "number": "f = Cast<to = 1>(t)  y = Div(x, f)",
    "resize": """h = Concat<axis = 0>(second, t)  y = Resize<mode = "linear">(table, , , h)""",
}


def untyped(model):
    """Leave the outputs' types and shapes to inference."""
    for output in model.graph.output:
        output.ClearField("type")
    return model


@pytest.mark.parametrize("use", USES_OF_SIZES)
def check_open_sizes_stay_open(use):
    model = untyped(parsed(f"g (float[N, T, 4] x) => (float y) {SIZES} {USES_OF_SIZES[use]} }}"))
    imported = import_model(model)
    for shape in (2, 3, 4), (5, 1, 4), (1, 7, 4):
        inputs = {"x": numbers(*shape)}
        assert_same(in_mxnet(imported, inputs), in_runtime(model, inputs))
    assert_imports_rightly(model, inputs, input_shapes={"x": shape})


NEEDS_SIZES = """g (float[N, T] x, float[N, T] z) => (float[A, B] y) <int64[2] one = {0, 1}> {
    shape = Shape(z)  longer = Add(shape, one)  ones = ConstantOfShape(longer)
    y = Concat<axis = 1>(x, ones)
}"""


def check_fixing_one_input_fixes_those_that_share_its_sizes():
    with pytest.raises(NotImplementedError, match=r"ConstantOfShape \(node 'ones'\).*input_shapes"):
        import_model(parsed(NEEDS_SIZES))
    inputs = {"x": numbers(2, 3), "z": numbers(2, 3)}
    assert_imports_rightly(parsed(NEEDS_SIZES), inputs, input_shapes={"x": [2, np.int64(3)]})


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"data": (2, 3)}, r"'data', but the inputs are \['x'\]"),
        ({"x": (2, 4)}, r"the model takes \(N, 3\)"),
        ({"x": (2,)}, r"the model takes \(N, 3\)"),
        ({"x": (0, 3)}, "positive whole numbers"),
    ],
)
def check_wrong_input_shapes(shapes, message):
    with pytest.raises(ValueError, match=message):
        import_model(
            parsed("g (float[N, 3] x) => (float[N, 3] y) { y = Relu(x) }"), input_shapes=shapes
        )


@pytest.mark.parametrize("shape", [(3, 2), (1, 3), (2, 4)])
def check_other_sizes_than_the_fixed_ones_do_not_bind(shape):
    model = parsed("g (float[N, T] x) => (float[N, T] y) { y = Relu(x) }")
    with pytest.raises(mx.MXNetError, match="x_was_fixed_by_input_shapes"):
        in_mxnet(import_model(model, input_shapes={"x": (2, 3)}), {"x": numbers(*shape)})


def check_a_convolutional_network_takes_other_sizes_than_it_declares():
    model = parsed("""g (float[1, 1, 4, 4] x) => (float y)
        <float[2, 1, 1, 1] w = {1, 2}, float[4] scales = {1, 1, 2, 2}> {
        a = Conv(x, w)  b = MaxPool<kernel_shape = [2, 2]>(a)  y = Resize(b, , scales)
    }""")
    declared, inputs = import_model(untyped(model)), {"x": numbers(2, 1, 5, 7)}
    model.graph.input[0].type.tensor_type.ClearField("shape")
    for imported in declared, import_model(model):
        assert_same(in_mxnet(imported, inputs), in_runtime(model, inputs))


def check_sizes_that_are_all_named_alike_are_not_equal():
    model = parsed("""g (float[A, A] x) => (float[B, C] y) <int64[2] order = {1, 0}> {
        shape = Shape(x)  swapped = Gather(shape, order)  y = Reshape(x, swapped)
    }""")
    for axis in model.graph.input[0].type.tensor_type.shape.dim:
        axis.dim_param = "?"
    assert_imports_rightly(model, {"x": numbers(2, 3)})


@pytest.mark.parametrize(
    "nodes",
    [
        "i = ArgMax<keepdims = 0>(v)  row = Gather(x, i)  y = Softmax<axis = 0>(row)",
        "s = ReduceMax<keepdims = 0>(v)  u = Unsqueeze(s, first)  y = Concat<axis = 0>(u, v)",
        "s = MatMul(v, v)  z = Size(s)  to = Shape(s)  f = Cast<to = 1>(z)  y = Reshape(f, to)",
        "m = Identity(w)  y = BatchNormalization(x, w, w, m, w)",
        "m = Abs(w)  y = BatchNormalization(x, w, w, m, m)",
        "c = Det(square)  y = Mul(x, c)",
        "unused = NonZero(x)  y = Identity(x)",
        """r = Size(v)  c = Equal(r, r)  y = If(c) <
             then_branch = a () => (float[3, 4] p) { p = Mul(x, w) },
             else_branch = b () => (float[3, 4] q) { q = Neg(x) }>""",
        """n = Size(v)  last, all = Loop(n, , x) <body = b (int64 i, bool go, float[3, 4] s) =>
             (bool on, float[3, 4] t, float u) { on = Identity(go) t = Mul(s, w) u = Gather(v, i) }>
           column = Unsqueeze(all, second)  y = Add(last, column)""",
        """s = SplitToSequence<axis = 1, keepdims = 0>(x)  n = SequenceLength(s)
           t = SequenceInsert(s, v, n)  y = ConcatFromSequence<axis = -1, new_axis = 1>(t)""",
        """n = Size(v)  s = SplitToSequence<axis = -1>(x, n)  i = Neg(one)  a = SequenceAt(s, i)
           t = SequenceConstruct(a, x)  y = ConcatFromSequence<axis = 1>(t)""",
        "e = SequenceEmpty()  s = SequenceInsert(e, v)  y = ConcatFromSequence<axis = 0>(s)",
    ],
)
def check_scalars_constants_and_control_flow(nodes):
    model = parsed(f"""g (float[3, 4] x, float[3] v) => (float y)
        <int64[1] first = {{0}}, int64[1] second = {{1}}, int64 one = {{1}},
         float[4] w = {{1, 2, 3, 4}}, float[2, 2] square = {{1, 2, 3, 4}}>
        {{ {nodes} }}""")
    assert_imports_rightly(untyped(model), {"x": numbers(3, 4), "v": numbers(3)})


def check_a_function_of_the_model():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17, "own" : 1]>
        g (float[N] x) => (float[N] y) { a = own.Leak<by = 0.5>(x)  y = own.Leak<by = 3.0>(a) }
        <domain: "own", opset_import: ["" : 17]>
        Leak <by> (a) => (y) { x = LeakyRelu<alpha: float = @by>(a)  y = Add(x, a) }""")
    assert_imports_rightly(model, {"x": numbers(5)})


X, B, W = numbers(2, 3, 4), numbers(3), numbers(3, 12)


@pytest.mark.parametrize(
    ("opset", "node", "expected"),
    [
        (6, "Add<broadcast = 1, axis = 1>(x, b)", X + B[:, None]),
        (6, "Mul<broadcast = 1>(w, row)", W * W[0]),
        (6, "PRelu(x, b)", np.where(X < 0, X * B[:, None], X)),
        (1, "Relu<consumed_inputs = [0]>(x)", np.maximum(X, 0)),
        (1, "Reshape<shape = [0, -1]>(x)", X.reshape(2, 12)),
        (1, "Concat(x, x)", np.concatenate([X, X], 1)),
        (6, "Dropout<ratio = 0.9>(x)", X),
        (7, "FC(x, w, b)", X.reshape(2, 12) @ W.T + B),
        (7, "Gemm<transB = 1>(x, w, b)", X.reshape(2, 12) @ W.T + B),
        (
            7,
            "SpatialBN<epsilon = 4.0>(x, b, b, b, b)",
            (X.T - B[:, None]).T * (B / np.sqrt(B + 4))[:, None] + B[:, None],
        ),
    ],
)
def check_forms_that_onnx_runtime_has_dropped(opset, node, expected):
    inputs = "float[2, 3, 4] x, float[3] b, float[3, 12] w, float[12] row"
    imported = import_model(parsed(f"g ({inputs}) => (float y) {{ y = {node} }}", opset))
    assert_same(in_mxnet(imported, {"x": X, "b": B, "w": W, "row": W[0]}), [expected])


@pytest.mark.parametrize(
    ("node", "dtype", "mean", "deviation"),
    [
        ("RandomUniform<low = 1.0, high = 4.0, shape = [5000, 2]>()", "float32", 2.5, 0.866),
        ("RandomUniformLike<low = 1.0, high = 4.0, dtype = 11>(x)", "float64", 2.5, 0.866),
        (
            "RandomNormal<mean = 3.0, scale = 0.5, shape = [5000, 2], dtype = 11>()",
            "float64",
            3,
            0.5,
        ),
        ("RandomNormalLike<mean = 1.0>(x)", "float32", 1, 1),
        ("Multinomial<sample_size = 2, dtype = 7>(x)", "int64", 0.75, 0.433),
    ],
)
def check_random_numbers(node, dtype, mean, deviation):
    mx.random.seed(0)
    imported = import_model(parsed(f"g (float[N, 2] x) => (float y) {{ y = {node} }}"))
    (drawn,) = in_mxnet(imported, {"x": np.log(np.tile(np.float32([1, 3]), (5000, 1)))})
    assert (drawn.shape, drawn.dtype) == ((5000, 2), dtype)
    np.testing.assert_allclose([drawn.mean(), drawn.std()], [mean, deviation], atol=0.05)


@pytest.mark.parametrize(
    ("inputs", "node", "message"),
    [
        ("float[2, 2] x", "Det(x)", r"Det \(node 'y'\): Operator Det not implemented"),
        ("float[2, 2] x, int64[1] n", "Reshape(x, n)", "'n' must be a constant"),
        ("float[2] x", "RandomNormalLike<seed = 3.0>(x)", "attribute seed=3.0"),
        ("float[2] x", "Relu<alpha = 3.0>(x)", "Relu .*alpha"),
        ("float[2] x", "Add(x, missing)", "'missing' is not"),
        ("float[2] x", "ai.onnx.ml.Binarizer(x)", "Binarizer .*domain ai.onnx.ml"),
        ("float[2] x", "Cast<to = 4>(x)", "Cast .*uint16"),
        ("string[2] x", "Identity(x)", "input 'x'.*strings"),
        ("float[0, 2] x", "Relu(x)", "input 'x'.*empty"),
        ("float[2, 3] x, float[3, 3] w", "Gemm<transA = 1>(x, w)", r"Gemm \(node 'y'\)"),
        ("seq(float[2]) x", "SequenceLength(x)", "input 'x'.*sequence"),
    ],
)
def check_what_cannot_be_imported_is_named(inputs, node, message):
    with pytest.raises(NotImplementedError, match=message):
        import_model(parsed(f"g ({inputs}) => (float y) {{ y = {node} }}"))


@pytest.mark.parametrize("contents", [b"", b"not a model"])
def check_a_file_that_is_no_model(contents, tmp_path):
    (tmp_path / "m.onnx").write_bytes(contents)
    with pytest.raises(ValueError, match=r"m\.onnx as an ONNX model"):
        mx.contrib.onnx.import_model(tmp_path / "m.onnx")


LAYERS = """g (float[N, 2] x) => (float[N, 2] y)
    <float[2, 2] w = {1, 2, 3, 4}, float[2] gamma = {1, 2}, float[2] beta = {0, 1},
     float[2] mean = {1, 0}, float[2] var = {2, 3}, int64[2] order = {1, 0}> {
    t = Transpose(w)  a = MatMul(x, t)  b = BatchNormalization(a, gamma, beta, mean, var)
    y = Gather<axis = 1>(b, order)
}"""


def check_the_released_entry_points_print_nothing_and_keep_names(capfd):
    from mxnet.contrib.onnx.onnx2mx.import_onnx import GraphProto

    model, inputs = parsed(LAYERS), {"x": numbers(3, 2)}
    model.graph.node[-1].name = "last"
    for imported in import_model(model), GraphProto().from_onnx(model.graph, 17):
        symbol, weights, states = imported
        assert (set(weights), set(states)) == ({"w", "gamma", "beta", "order"}, {"mean", "var"})
        assert symbol.list_outputs() == ["last_output"]
        assert_same(in_mxnet(imported, inputs), in_runtime(model, inputs))
    metadata = mx.contrib.onnx.get_model_metadata(as_file(model))
    assert metadata["input_tensor_data"] == [("x", (0, 2), onnx.TensorProto.FLOAT)]
    assert capfd.readouterr().out == ""


def check_a_block_can_be_trained_and_saved(tmp_path):
    model, inputs = parsed(LAYERS), {"x": numbers(3, 2)}
    block = mx.contrib.onnx.import_to_gluon(as_file(model), mx.cpu())
    x = mx.nd.array(inputs["x"])
    block.hybridize()
    assert_same([block(x).asnumpy()], in_runtime(model, inputs))
    block.export(str(tmp_path / "m"))
    assert_same(
        in_mxnet(mx.model.load_checkpoint(str(tmp_path / "m"), 0), inputs), [block(x).asnumpy()]
    )

    with mx.autograd.record():
        loss = (block(x) * x).sum()
    loss.backward()
    trained = {name for name, p in block.collect_params().items() if p.grad_req != "null"}
    assert trained == {"w", "gamma", "beta"}
    assert block.collect_params()["w"].grad().asnumpy().any()


def check_the_import_works_in_numpy_mode():
    mx.npx.set_np()
    try:
        imported = import_model(parsed(LAYERS))
        assert mx.util.is_np_array()
    finally:
        mx.npx.reset_np()
    assert_same(in_mxnet(imported, {"x": W[:, :2]}), in_runtime(parsed(LAYERS), {"x": W[:, :2]}))


@pytest.mark.slow
def check_what_was_exported(tmp_path):
    from check_onnx_operators import CASES, model_of

    refused = []
    for case in CASES:
        symbol, weights, inputs = model_of(case)
        file = onnx_support.export(symbol, weights, inputs, tmp_path)
        try:
            imported = mx.contrib.onnx.import_model(file)
        except NotImplementedError as error:
            refused.append(f"{case}: {error}")
            continue
        print(case)
        assert_same(in_mxnet(imported, inputs), onnx_support.in_mxnet(symbol, weights, inputs))
    print(*refused, sep="\n")
    assert len(refused) < len(CASES) / 10
