"""Exporting a model, and running it in MXNet and in ONNX Runtime."""

import mxnet as mx
import numpy as np
import onnx
import onnxruntime

onnxruntime.disable_telemetry_events()


def numbers(*shape, low=-1.0, high=1.0):
    return np.random.RandomState(sum(shape)).uniform(low, high, shape).astype("float32")


def random_weights(symbol, inputs):
    shapes, _, state_shapes = symbol.infer_shape(**{name: x.shape for name, x in inputs.items()})
    dtypes, _, state_dtypes = symbol.infer_type(**{name: x.dtype for name, x in inputs.items()})
    if shapes is None or dtypes is None:
        raise mx.MXNetError("The shapes or types are incomplete.")
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    weights, random = {}, np.random.RandomState(0)
    for name, shape, dtype in zip(names, shapes + state_shapes, dtypes + state_dtypes, strict=True):
        if name not in inputs:
            values = random.randint(1 if name.endswith("var") else -4, 5, shape) / 4
            weights[name] = mx.nd.array(values, dtype=dtype)
    return weights


def in_mxnet(symbol, weights, inputs):
    arrays = {name: mx.nd.array(value, dtype=value.dtype) for name, value in inputs.items()}
    arrays |= weights
    states = {name: arrays.pop(name) for name in symbol.list_auxiliary_states()}
    arguments = {name: arrays[name] for name in symbol.list_arguments()}
    executor = symbol.bind(mx.cpu(), arguments, aux_states=states, grad_req="null")
    return [output.asnumpy() for output in executor.forward()]


def in_runtime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
    return session.run(None, inputs)


def export(symbol, weights, inputs, folder, **options):
    values = [inputs[name] for name in dict.fromkeys(symbol.list_inputs()) if name in inputs]
    shapes, dtypes = [value.shape for value in values], [value.dtype for value in values]
    file = mx.onnx.export_model(symbol, weights, shapes, dtypes, folder / "model.onnx", **options)
    onnx.checker.check_model(str(file), full_check=True)
    return file


def assert_same(actual, expected, tolerance=1e-4):
    assert [(a.shape, a.dtype) for a in actual] == [(e.shape, e.dtype) for e in expected]
    for got, wanted in zip(actual, expected, strict=True):
        assert np.isfinite(wanted).all()
        scale = float(np.abs(wanted).max())
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance * scale)


def at_two_sizes(symbol, weights, inputs, folder):
    """Export with the sizes open in which two sets of inputs differ. Yield both sides' outputs."""
    first, second = inputs
    shapes = open_shapes(symbol, first, second)
    file = export(symbol, weights, first, folder, dynamic=True, dynamic_input_shapes=shapes)
    for arrays in inputs:
        yield in_runtime(file, arrays), in_mxnet(symbol, weights, arrays)


def open_shapes(symbol, first, second):
    names = [name for name in dict.fromkeys(symbol.list_inputs()) if name in first]
    pairs = (zip(first[name].shape, second[name].shape, strict=True) for name in names)
    return [[size if size == other else None for size, other in pair] for pair in pairs]


def traced(block, *examples):
    """Return a block's symbol, and random weights that keep its values in range."""
    mx.random.seed(0)
    block.initialize(mx.init.Xavier(magnitude=4))
    block(*map(mx.nd.array, examples))
    weights = {name: parameter.data() for name, parameter in block.collect_params().items()}
    for name, weight in weights.items():
        if weight.ndim == 1:
            weight += mx.nd.array(numbers(weight.size + len(name))[: weight.size] / 4)
    outputs = block(*(mx.sym.var(f"data{i}") for i in range(len(examples))))
    return mx.sym.Group(outputs) if isinstance(outputs, list | tuple) else outputs, weights


def imported(file):
    symbol, arguments, states = mx.contrib.onnx.import_model(str(file))
    return symbol, arguments | states
