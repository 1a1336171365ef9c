"""Usage: faults.py NAME... Each case is ordinary use of MXNet, whose answer is plain to see."""

import sys

import mxnet as mx
import numpy as np
from mxnet import gluon, nd

S = mx.sym


def convolution(x, name, filters=16):
    return S.Convolution(x, kernel=(1, 1), num_filter=filters, no_bias=True, name=name)


def ones_bound(net, **shapes):
    executor = net.simple_bind(mx.cpu(), grad_req="null", **shapes)
    for array in executor.arg_arrays:
        array[:] = 1
    return executor


def refusal(work):
    try:
        work().wait_to_read()
    except mx.MXNetError as error:
        return str(error)
    return ""


def validation_follows_training():
    module = mx.mod.Module(S.FullyConnected(S.var("data"), num_hidden=1, name="fc"), label_names=[])
    module.bind([("data", (1, 2))], for_training=False)
    for value in (1, 5, -2):
        module.set_params({"fc_weight": nd.full((1, 2), value), "fc_bias": nd.ones(1)}, {})
        assert module.predict(nd.ones((1, 2))).asscalar() == 2 * value + 1


def an_optimised_block_follows_its_weights():
    net = gluon.nn.HybridSequential()
    net.add(gluon.nn.Conv2D(1, 1, use_bias=False), gluon.nn.Dense(1, use_bias=False))
    net.initialize(mx.init.One())
    x = nd.ones((1, 2, 1, 3))
    net.optimize_for(x, backend="MKLDNN", static_alloc=True, static_shape=True)
    assert net(x).asscalar() == 6
    for layer, expected in zip(net, (12, 24), strict=True):
        layer.weight.set_data(layer.weight.data() * 2)
        assert net(x).asscalar() == expected


def a_value_is_read_twice():
    y = convolution(-S.var("data"), "conv", filters=1)
    assert ones_bound(S.Activation(y, "relu") + y, data=(1, 2, 1, 1)).forward()[0] == -2


def a_residual_unit_follows_a_convolution():
    stem = convolution(S.var("data"), "stem")
    branch = convolution(S.Activation(S.BatchNorm(stem, eps=0), "relu"), "branch")
    executor = ones_bound(S.BatchNorm(stem + branch, eps=0), data=(1, 2, 1, 1))
    for name, array in executor.aux_dict.items():
        array[:] = name.endswith("var")
    # The stem gives 2, its normalised form 3, the branch 48, and the last beta adds 1.
    np.testing.assert_allclose(executor.forward()[0].asnumpy(), 51, rtol=1e-3)


def batch_norm_is_folded_only_into_float32():
    for dtype, is_folded in (("float32", True), (np.dtype([("bfloat16", np.uint16)]), False)):
        x, weight = (S.amp_cast(S.var(name), dtype=dtype) for name in ("data", "weight"))
        y = S.Convolution(x, weight, kernel=(1, 1), num_filter=4, no_bias=True)
        net = S.amp_cast(S.BatchNorm(y, name="norm"), dtype="float32")
        executor = net.simple_bind(mx.cpu(), "null", data=(1, 4, 2, 2), weight=(4, 4, 1, 1))
        values = executor.get_optimized_symbol().get_internals().list_outputs()
        assert ("norm_output" not in values) == is_folded


def dropout_works_without_gradients():
    executor = ones_bound(S.Dropout(convolution(S.var("data"), "conv")), data=(1, 1, 8, 8))
    assert set(executor.forward()[0].asnumpy().flat) == {1}
    assert set(executor.forward(is_train=True)[0].asnumpy().flat) == {0, 2}


def masked_regions_are_zero():
    for dtype in ("float32", "float64"):
        pictures = nd.stack(nd.ones((2, 8, 8)), nd.full((2, 8, 8), 3)).astype(dtype)
        for indices in ([0, -1, -1], [-1, 1, -1, 0], [-1]):
            regions = nd.array([[index, 1, 1, 5, 5] for index in indices], dtype=dtype)
            out = nd.full((len(indices), 2, 2, 2), 7, dtype=dtype)
            nd.contrib.ROIAlign(pictures, regions, (2, 2), 1.0, out=out)
            expected = [[{-1: 0, 0: 1, 1: 3}[index]] * 8 for index in indices]
            np.testing.assert_allclose(out.reshape(0, -1).asnumpy(), expected, rtol=1e-5)


def a_region_of_a_missing_picture_is_refused():
    pictures, regions = nd.ones((2, 1, 4, 4)), nd.array([[2, 0, 0, 1, 1]])
    assert "the batch has 2" in refusal(lambda: nd.contrib.ROIAlign(pictures, regions, (1, 1), 1.0))


def an_inverted_region_is_refused():
    pictures, regions = nd.ones((1, 1, 4, 4)), nd.array([[0, 3, 0, 1, 1]])
    options = {"pooled_size": (1, 1), "spatial_scale": 1.0, "aligned": True}
    assert "empty or inverted" in refusal(lambda: nd.contrib.ROIAlign(pictures, regions, **options))


def reshape_infers_the_right_axis():
    x = nd.ones((2, 4, 6))
    shapes = {
        (-4, 1, 2, -1, 2): (1, 2, 12, 2),
        (0, -4, 2, -1, -1): (2, 2, 2, 6),
        (-4, -1, 1, -3, -1): (2, 1, 24, 1),
        (-2, -1): (2, 4, 6, 1),
        (0, -4, -1, 2, 0): (2, 2, 2, 6),
    }
    for codes, expected in shapes.items():
        assert nd.reshape(x, shape=codes).shape == expected
        assert S.var("x").reshape(codes).infer_shape(x=x.shape)[1] == [expected]
    assert nd.reshape(x, shape=(2, -1, 3, 2, -4), reverse=True).shape == (2, 4, 3, 2)
    assert "cannot split 2" in refusal(lambda: nd.reshape(x, shape=(-4, 3, -1, -1)))


def a_deconvolution_meets_its_target_shape():
    ones = nd.ones((1, 1, 3, 3))
    options = {"kernel": (3, 3), "stride": (2, 2), "num_filter": 1, "target_shape": (6, 6)}
    row = [1, 2, 1, 2, 1, 1]
    assert (nd.Deconvolution(ones, ones, **options).asnumpy() == np.outer(row, row)).all()


def the_plain_deconvolution_refuses_what_it_gets_wrong():
    ones = nd.ones((1, 1, 2, 2), dtype="float64")
    options = {"kernel": (2, 2), "stride": (2, 2), "dilate": (2, 2), "num_filter": 1}
    assert "Use float32" in refusal(lambda: nd.Deconvolution(ones, ones, **options))


def a_decoder_with_one_channel_trains():
    x = nd.ones((1, 16, 2, 2))
    x.attach_grad()
    with mx.autograd.record():
        y = nd.Deconvolution(x, nd.ones((16, 1, 3, 3)), kernel=(3, 3), num_filter=1)
    y.backward()
    assert set(x.grad.asnumpy().flat) == {9}


def gradients_accumulate():
    for function, slope in ((lambda x: x.clip(0, 6), 1), (lambda x: x.repeat(3), 3)):
        x = nd.ones(2)
        x.attach_grad("add")
        for _ in range(2):
            with mx.autograd.record():
                y = function(x)
            y.backward()
        assert x.grad.asnumpy().tolist() == [2 * slope] * 2


def a_sum_keeps_its_gradients_apart():
    gradients = {"a": nd.full(1, 10), "b": nd.full(1, 20)}
    net = S.var("a") + S.var("b")
    executor = net.bind(mx.cpu(), {"a": nd.ones(1), "b": nd.ones(1)}, gradients, "add")
    executor.forward(is_train=True)
    executor.backward(nd.ones(1))
    assert [gradient.asscalar() for gradient in gradients.values()] == [11, 21]


def prelu_learns_its_slopes():
    net = S.LeakyReLU(2 * S.var("x"), S.var("slope"), act_type="prelu")
    gradients = {"x": nd.zeros((1, 2)), "slope": nd.zeros(2)}
    executor = net.bind(mx.cpu(), {"x": nd.array([[-1, 3]]), "slope": nd.full(2, 0.25)}, gradients)
    executor.forward(is_train=True)
    executor.backward(nd.ones((1, 2)))
    assert gradients["slope"].asnumpy().tolist() == [-2, 0]


def a_weight_may_be_a_view():
    values = np.random.RandomState(0).rand(2, 16, 16, 3, 3).astype("float32")
    weights, x = nd.array(values), nd.ones((1, 16, 3, 3))
    for _ in range(3):
        y = nd.Convolution(x, weights[1], kernel=(3, 3), num_filter=16, no_bias=True)
        np.testing.assert_allclose(y.asnumpy().flatten(), values[1].sum((1, 2, 3)), rtol=1e-5)
    x.attach_grad()
    for _ in range(3):
        with mx.autograd.record(train_mode=False):
            y = nd.Deconvolution(x[:, :, :1, :1], weights[1], kernel=(3, 3), num_filter=16)
        y.backward()
        np.testing.assert_allclose(y.asnumpy()[0], values[1].sum(0), rtol=1e-5)
        np.testing.assert_allclose(x.grad.asnumpy()[0, :, 0, 0], values[1].sum((1, 2, 3)), 1e-5)
    assert (weights.asnumpy() == values).all()


def batch_norm_writes_into_a_view():
    x = nd.Convolution(
        nd.ones((1, 16, 4, 4)), nd.ones((16, 16, 1, 1)), kernel=(1, 1), num_filter=16, no_bias=True
    )
    one, zero, both = nd.ones(16), nd.zeros(16), nd.zeros((2, 1, 16, 4, 4))
    nd.BatchNorm(x, one, zero, zero, one, eps=1e-5, out=both[1])
    np.testing.assert_allclose(both.mean(axis=0, exclude=True).asnumpy(), [0, 16], rtol=1e-3)


def softmax_follows_a_convolution():
    y = convolution(S.var("data"), "conv")
    executor = ones_bound(S.softmax(y, axis=-1) + y, data=(2, 16, 5, 4))
    for _ in range(3):
        np.testing.assert_allclose(executor.forward()[0].asnumpy(), 16.25, rtol=1e-5)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        globals()[name]()
        print(name)
