"""Tries each way of using the GPU whose number is the argument, and prints how it ended."""

import gc
import sys

import mxnet as mx

gpu = mx.gpu(int(sys.argv[1]))
x = mx.nd.ones((1, 2))
data = mx.sym.var("data")


def in_scope():
    with gpu:
        return mx.nd.arange(3)


def initialize():
    net = mx.gluon.nn.Dense(1, in_units=2)
    net.initialize(ctx=gpu)
    return net.weight.data()


def bind_module():
    module = mx.mod.Module(mx.sym.relu(data), label_names=None, context=gpu)
    module.bind([("data", (1, 2))])
    return module


def bind_group():
    with mx.AttrScope(ctx_group="fast"):
        net = mx.sym.relu(data)
    return net.simple_bind(mx.cpu(), group2ctx={"fast": gpu}, data=(1, 2))


WAYS = {
    "array": lambda: mx.nd.array([1], gpu),
    "empty": lambda: mx.nd.empty(1, gpu),
    "zeros": lambda: mx.nd.zeros(1, gpu),
    "random": lambda: mx.nd.random.uniform(ctx=gpu),
    "by name": lambda: mx.nd.ones(1, ctx=str(gpu)),
    "sparse": lambda: mx.nd.sparse.zeros("csr", (1, 1), gpu),
    "copy": lambda: x.as_in_context(gpu),
    "scope": in_scope,
    "numpy array": lambda: mx.np.array([1], ctx=gpu),
    "numpy zeros": lambda: mx.np.zeros(1, ctx=gpu),
    "numpy ones": lambda: mx.np.ones(1, ctx=gpu),
    "gluon": initialize,
    "module": bind_module,
    "simple_bind": lambda: mx.sym.relu(data).simple_bind(gpu, data=(1, 2)),
    "bind": lambda: mx.sym.relu(data).bind(gpu, [x]),
    "group": bind_group,
}

for name, way in WAYS.items():
    try:
        way()
        mx.nd.waitall()
        print(f"{name}: works")
    except mx.MXNetError as error:
        print(f"{name}: {error}")
    gc.collect()
print("the CPU gives", (x + 1).sum().asscalar())
