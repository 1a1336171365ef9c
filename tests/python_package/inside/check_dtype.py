"""An array where a dtype is expected. Each call gives this on Apache's wheel with NumPy 1.23."""

import mxnet as mx
import numpy as np
import pytest

CALLS = """
    x.astype(like); x.astype(like, copy=False); nd.cast(x, like); nd.array([1], dtype=like)
    nd.array(x, dtype=like); nd.array(np.ones(2), dtype=like); nd.zeros(2, dtype=like)
    nd.ones(2, dtype=like); nd.empty(2, dtype=like); nd.full(2, 3, dtype=like)
    nd.arange(3, dtype=like); nd.eye(2, dtype=like); nd.one_hot(x, 2, dtype=like)
    nd.random.uniform(dtype=like); nd.softmax(x, dtype=like); nd.topk(x, dtype=like)
    x.tostype('csr').astype(like, copy=False); nd.sparse.zeros('csr', (1, 1), dtype=like)
    nd.sparse.csr_matrix(x, dtype=like); mx.np.ones(2).astype(like, copy=False)
    mx.np.array([1], dtype=like); mx.np.zeros(2, dtype=like); mx.np.empty(2, dtype=like)
    mx.np.ones(2, dtype=like); mx.np.arange(2, dtype=like); mx.np.full(2, 1, dtype=like)
    mx.np.ones(2).sum(dtype=like); mx.sym.zeros(2, dtype=like).eval()[0]
    mx.sym.var('a').astype(like).eval(a=x)[0]; parameter(dtype=like).data()
    (mx.sym.var('a', dtype=like) + 1).simple_bind(mx.cpu(), a=(1,)).outputs[0]
    cast_block(like).weight.data()
"""
CALLS = [call.strip() for call in CALLS.strip().replace("\n", ";").split(";")]
# NumPy 2.3 offers no way to teach its own functions.
if not np.__version__.startswith("2.3."):
    CALLS += ["np.zeros(2, like)", "x.asnumpy().astype(like)"]


def parameter(**options):
    weight = mx.gluon.Parameter("weight", shape=(1,), **options)
    weight.initialize()
    return weight


def cast_block(dtype):
    block = mx.gluon.nn.Dense(1, in_units=1)
    block.initialize()
    block.cast(dtype)
    return block


@pytest.mark.parametrize("dtype", ["float16", "float64"])
@pytest.mark.parametrize("call", CALLS)
def check_the_result_has_the_dtype_of_the_array(call, dtype):
    names = {"nd": mx.nd, "x": mx.nd.ones((1, 2)), "like": mx.nd.zeros(3, dtype=dtype)}
    assert np.dtype(eval(call, globals() | names).dtype) == dtype
