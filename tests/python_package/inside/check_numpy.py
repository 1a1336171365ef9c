"""MXNet's arrays in NumPy, in Matplotlib, and through DLPack."""

import gc
import io

import mxnet as mx
import numpy as np
import pytest
from matplotlib.figure import Figure

DTYPES = ["float16", "float32", "float64", "uint8", "int8", "int32", "int64"]
HAS_DLPACK_BOOL = np.lib.NumpyVersion(np.__version__) >= "1.25.0"
both_kinds = pytest.mark.parametrize("module", [mx.nd, mx.np], ids=["nd", "np"])


def assert_equal(actual, expected):
    assert type(actual) is np.ndarray
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tolist() == expected.tolist()


@both_kinds
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("convert", [np.asarray, np.array, np.ascontiguousarray, np.from_dlpack])
def check_numpy_gets_the_values(convert, dtype, module):
    values = np.arange(6, dtype=dtype).reshape(3, 2)
    x = module.array(values, dtype=dtype)
    assert_equal(convert(x), values)
    assert_equal(convert(x[1:] * 2), values[1:] * 2)
    assert_equal(convert(x[2]), values[2])


@both_kinds
def check_lists_casts_and_copies(module):
    x = module.array([1.5, 2.5])
    assert_equal(np.array([x, x]), np.float32([[1.5, 2.5]] * 2))
    assert_equal(np.asarray(x, dtype="int16"), np.int16([1, 2]))
    np.asarray(x)[0] = 9
    assert x.asnumpy()[0] == 1.5
    with pytest.raises(ValueError, match="from_dlpack"):
        x.__array__(copy=False)


def check_unusual_arrays():
    with mx.np_shape():
        for values in [np.float32(2)[...], np.zeros((0, 3), "float32"), np.array([True, False])]:
            x = mx.np.array(values, dtype=values.dtype)
            assert_equal(np.asarray(x), values)
            assert_equal(mx.np.from_dlpack(values).asnumpy(), values)
            if values.dtype != bool or HAS_DLPACK_BOOL:
                assert_equal(np.from_dlpack(x), values)
    sparse = mx.nd.eye(2).tostype("csr")
    assert_equal(np.asarray(sparse), np.eye(2, dtype="float32"))
    with pytest.raises(BufferError, match="dense"):
        np.from_dlpack(sparse)
    with pytest.raises(BufferError, match="complex128"):
        mx.nd.from_dlpack(np.ones(2, complex))


def check_the_result_of_a_convolution_goes_through_dlpack():
    x, weight = mx.nd.ones((1, 16, 5, 5)), mx.nd.arange(16 * 16 * 9).reshape((16, 16, 3, 3))
    y = mx.nd.Convolution(x, weight, kernel=(3, 3), num_filter=16, no_bias=True)
    assert_equal(np.from_dlpack(y), y.asnumpy())


@both_kinds
def check_dlpack_shares_memory_and_keeps_it_alive(module):
    x, values = module.zeros(3), np.zeros(3, "float32")
    view, y = np.from_dlpack(x), module.from_dlpack(values)
    assert type(y) is type(x)
    x += 1
    y += 2
    mx.nd.waitall()
    assert (view.tolist(), values.tolist()) == ([1] * 3, [2] * 3)
    del x, values
    gc.collect()
    others = [module.zeros(3).asnumpy() for _ in range(9)]
    assert (view.tolist(), y.asnumpy().tolist(), len(others)) == ([1] * 3, [2] * 3, 9)


@both_kinds
@pytest.mark.parametrize("dtype", DTYPES)
def check_dlpack_takes_any_numpy_array(dtype, module):
    grid = np.arange(12, dtype=dtype).reshape(3, 4)
    for values in [grid, grid[1:], grid.T, grid[::-1, ::2], np.broadcast_to(grid, (2, 3, 4))]:
        assert_equal(module.from_dlpack(values).asnumpy(), values)


@both_kinds
def check_numpy_still_hands_over_and_gradients_flow(module):
    x = module.array([1, 2])
    x.attach_grad()
    with mx.autograd.record():
        y = np.float32(3) * x * x
        seen = np.asarray(y).tolist(), np.from_dlpack(y).tolist()
        total = np.sum(np.add(y, x)) if module is mx.np else (y + x).sum()
    total.backward()
    assert type(y) is type(total) is type(x)
    assert (seen, x.grad.asnumpy().tolist()) == (([3, 12], [3, 12]), [7, 13])


@both_kinds
def check_matplotlib(module):
    x, grid = module.array([1, 2, 4]), module.arange(6).reshape((3, 2))
    axes = Figure().subplots()
    assert axes.plot(x)[0].get_xydata().tolist() == [[0, 1], [1, 2], [2, 4]]
    assert axes.plot(x, x * x)[0].get_xydata().tolist() == [[1, 1], [2, 4], [4, 16]]
    assert [line.get_xydata()[:, 1].tolist() for line in axes.plot(x, grid)] == [
        [0, 2, 4],
        [1, 3, 5],
    ]
    assert axes.scatter(x, x).get_offsets().tolist() == [[1, 1], [2, 2], [4, 4]]
    assert axes.imshow(grid).get_array().tolist() == [[0, 1], [2, 3], [4, 5]]
    axes.figure.savefig(io.BytesIO())
