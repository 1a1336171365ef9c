"""Memory that is lent through DLPack. check_numpy.py has the types and shapes."""

import ctypes
import gc
import subprocess
import sys
import weakref

import mxnet as mx
import numpy as np
import pytest
from mxnet.ndarray.ndarray import DLManagedTensor

both_kinds = pytest.mark.parametrize("module", [mx.nd, mx.np], ids=["nd", "np"])
RANDOM = np.random.RandomState(0)
PIXELS = mx.nd.array(RANDOM.rand(1, 16, 6, 6))
WEIGHT = RANDOM.rand(16, 16, 3, 3).astype("float32")


def convolve(weight, operator=mx.nd.Convolution, **options):
    return operator(
        PIXELS, weight, kernel=(3, 3), pad=(1, 1), num_filter=16, no_bias=True, **options
    )


def normalise(x, out):
    ones = mx.nd.ones(16)
    return mx.nd.BatchNorm(x, ones, ones, ones, ones, out=out)


# Each gets the result of a convolution, which oneDNN keeps in a layout of its own.
WRITERS = {
    "convolution": lambda x, out: convolve(mx.nd.array(WEIGHT), out=out),
    "activation": lambda x, out: mx.nd.Activation(x, "relu", out=out),
    "pooling": lambda x, out: mx.nd.Pooling(x, kernel=(1, 1), out=out),
    "normalisation": normalise,
    "sum": lambda x, out: mx.nd.elemwise_add(x, x, out=out),
    "sum in place": lambda x, out: mx.nd.elemwise_add(out, x, out=out),
    "identity": lambda x, out: mx.nd.identity(x, out=out),
    "copy": lambda x, out: x.copyto(out),
}


@pytest.mark.parametrize("name", WRITERS)
def check_a_lent_output_gets_its_values_in_order(name):
    wanted, lender = mx.nd.ones(PIXELS.shape), np.ones(PIXELS.shape, "float32")
    for out in (wanted, mx.nd.from_dlpack(lender)):
        WRITERS[name](convolve(mx.nd.array(WEIGHT)), out)
    mx.nd.waitall()
    np.testing.assert_allclose(lender, wanted.asnumpy(), rtol=1e-5)


def through_gluon(weight):
    variables = mx.sym.var("x"), mx.sym.var("weight")
    net = mx.sym.Convolution(*variables, kernel=(3, 3), pad=(1, 1), num_filter=16, no_bias=True)
    return mx.gluon.SymbolBlock(net, variables)(PIXELS, weight)


def through_an_executor(weight):
    net = mx.sym.Convolution(mx.sym.var("x"), kernel=(3, 3), num_filter=16, no_bias=True)
    return net.bind(mx.cpu(), [PIXELS, weight], grad_req="null").forward()[0]


READERS = {
    "deconvolution": lambda weight: convolve(weight, mx.nd.Deconvolution),
    "convolution": convolve,
    "gluon": through_gluon,
    "executor": through_an_executor,
}


@pytest.mark.parametrize("borrow", [mx.nd.from_dlpack, mx.nd.from_numpy])
@pytest.mark.parametrize("name", READERS)
def check_a_lent_weight_is_never_rearranged(name, borrow):
    lender = WEIGHT.copy()
    weight, wanted = borrow(lender), READERS[name](mx.nd.array(WEIGHT)).asnumpy()
    for _ in range(2):
        np.testing.assert_allclose(READERS[name](weight).asnumpy(), wanted, rtol=1e-5)
    mx.nd.waitall()
    assert (lender == WEIGHT).all()


class Producer:
    """Another library's array: all but the first value of `values`, marked by byte_offset."""

    def __init__(self, values):
        self.values = values

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **_):
        capsule = self.values[:-1].__dlpack__()
        address = ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")
        DLManagedTensor.from_address(address).dl_tensor.byte_offset = self.values.itemsize
        return capsule


@both_kinds
def check_byte_offset(module):
    values = np.arange(4, dtype="float32")
    for source in (Producer(values), Producer(values).__dlpack__()):
        assert module.from_dlpack(source).asnumpy().tolist() == [1, 2, 3]


def shares(array, values):
    values += 1
    return bool((array.asnumpy() == values).all())


@both_kinds
def check_copy_and_device(module):
    values = np.zeros((2, 3), "float32")
    for options in [{}, {"copy": False}, {"device": "cpu"}, {"device": mx.cpu(), "copy": False}]:
        assert shares(module.from_dlpack(values, **options), values)
    assert shares(module.from_dlpack(values[:1, None], copy=False), values[:1, None])
    assert not shares(module.from_dlpack(values, copy=True), values)
    assert not shares(module.from_dlpack(values.T, copy=True), values.T)
    assert module.from_dlpack(values, device=mx.cpu(1)).ctx == mx.cpu(1)
    with pytest.raises(ValueError, match="'tpu'"):
        module.from_dlpack(values, device="tpu")


@both_kinds
def check_copy_false_refuses_what_needs_a_copy(module):
    values = np.zeros((2, 3), "float32")
    for source, device in [(values.T, None), (np.broadcast_to(values, (2, 3)), None), (values, 1)]:
        with pytest.raises(BufferError, match="copy=False"):
            module.from_dlpack(source, device=device and mx.cpu(device), copy=False)


def check_what_mxnet_lends_follows_copy_and_device():
    x = mx.nd.zeros(3)
    shared = mx.nd.from_dlpack(x.__dlpack__(copy=False, dl_device=(1, 0)))
    copied = mx.nd.from_dlpack(x.__dlpack__(copy=True))
    x += 1
    mx.nd.waitall()
    assert (shared.asnumpy().tolist(), copied.asnumpy().tolist()) == ([1] * 3, [0] * 3)
    with pytest.raises(BufferError, match="type 10"):
        x.__dlpack__(dl_device=(10, 0))


def check_a_capsule_serves_once():
    capsule = mx.nd.ones(2).to_dlpack_for_read()
    assert mx.nd.from_dlpack(capsule).asnumpy().tolist() == [1, 1]
    with pytest.raises(AssertionError, match="only once"):
        mx.nd.from_dlpack(capsule)


@pytest.mark.parametrize("borrow", [mx.nd.from_dlpack, mx.nd.from_numpy])
@pytest.mark.parametrize(
    "occasion", [mx.nd.waitall, gc.collect, lambda: mx.nd.from_numpy(np.ones(1))]
)
def check_the_lender_lives_as_long_as_any_view_and_no_longer(occasion, borrow):
    values = np.ones((2, 3), "float32")
    lender, row = weakref.ref(values), borrow(values)[1]
    del values
    occasion()
    assert lender() is not None
    del row
    occasion()
    assert lender() is None


FORKING = """
import os, mxnet as mx, numpy as np
for borrow in (mx.nd.from_dlpack, mx.nd.from_numpy):
    for _ in range(2000):
        borrow(np.ones(5, "float32")) + 1
    lent = borrow(np.ones((600, 600), "float32"))
    product = mx.nd.dot(mx.nd.dot(lent, lent), lent)
    del lent
    if os.fork() == 0:
        os._exit(0)
    os.wait()
kept_to_the_end = mx.nd.from_dlpack(np.ones(5))
"""


def check_loans_end_without_a_crash_or_a_hung_fork():
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=120)
