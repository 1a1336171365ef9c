"""Importing a model, and running it in MXNet and in ONNX Runtime."""

import io

import mxnet as mx
import numpy as np
import onnx
import onnxruntime

onnxruntime.disable_telemetry_events()


def parsed(text, opset=17):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> {text}')


def as_file(model):
    return io.BytesIO(model.SerializeToString())


def import_model(model, **options):
    return mx.contrib.onnx.import_model(as_file(model), **options)


def as_mxnet_has_it(value):
    """A scalar has one axis, and a truth value is a float."""
    value = np.atleast_1d(value)
    return value.astype("float32") if value.dtype == bool else value


def in_mxnet(imported, inputs):
    symbol, weights, states = imported
    values = {
        name: as_mxnet_has_it(inputs[name]) for name in symbol.list_inputs() if name in inputs
    }
    arrays = {name: mx.nd.array(value, dtype=value.dtype.name) for name, value in values.items()}
    executor = symbol.bind(mx.cpu(), weights | arrays, aux_states=states, grad_req="null")
    return [output.asnumpy() for output in executor.forward()]


def in_runtime(model, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    serialized = model.SerializeToString()
    session = onnxruntime.InferenceSession(serialized, options, ["CPUExecutionProvider"])
    return session.run(None, inputs)


def assert_same(actual, expected, tolerance=1e-4):
    expected = [as_mxnet_has_it(value) for value in expected]
    assert [(x.shape, x.dtype) for x in actual] == [(x.shape, x.dtype) for x in expected]
    for got, wanted in zip(actual, expected, strict=True):
        if wanted.dtype.kind != "f":
            np.testing.assert_array_equal(got, wanted)
            continue
        allowed = max(tolerance, 4e-3) if wanted.dtype == np.float16 else tolerance
        scale = float(np.abs(wanted[np.isfinite(wanted)]).max(initial=0.1))
        np.testing.assert_allclose(got, wanted, rtol=allowed, atol=allowed * scale)


def assert_imports_rightly(model, inputs, **options):
    assert_same(in_mxnet(import_model(model, **options), inputs), in_runtime(model, inputs))
