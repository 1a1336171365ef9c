"""Python's half of test_checkpoints.py. Pictures, labels and scores are files of raw floats."""

import sys

import mxnet as mx
import numpy as np

SHAPE, BATCH = (12, 3, 10, 14), 4
OPTIMIZERS = {"sgd": {"learning_rate": 0.05, "momentum": 0.9}, "adam": {"learning_rate": 0.01}}


def network():
    """It has unequal kernels, states, a value that is read twice and a layer that learns slowly."""
    data = mx.sym.Variable("data")
    first = mx.sym.Convolution(data, kernel=(3, 5), stride=(1, 2), num_filter=8, no_bias=True)
    first = mx.sym.BatchNorm(first, fix_gamma=False, momentum=0.5)
    slow = mx.sym.Variable("slow_weight", lr_mult=0.1)
    second = mx.sym.Convolution(first.relu(), slow, kernel=(3, 3), pad=(1, 1), num_filter=8)
    pooled = mx.sym.Pooling(first + second, kernel=(2, 2), stride=(2, 2), pool_type="avg")
    return mx.sym.SoftmaxOutput(mx.sym.FullyConnected(pooled, num_hidden=5), name="softmax")


def batches():
    pictures = np.fromfile("pictures", np.float32).reshape(SHAPE)
    return mx.io.NDArrayIter(pictures, np.fromfile("labels", np.float32), BATCH)


def loaded(prefix):
    module = mx.mod.Module.load(prefix, 0)
    module.bind(batches().provide_data, batches().provide_label)
    return module


def save():
    pictures = mx.nd.random.normal(shape=SHAPE)
    pictures.asnumpy().tofile("pictures")
    (np.arange(SHAPE[0], dtype=np.float32) % 5).tofile("labels")
    module = mx.mod.Module(network())
    module.fit(batches(), initializer=mx.init.Xavier(), num_epoch=1)
    module.save_checkpoint("module", 0)
    module.predict(batches()).asnumpy().tofile("module.python")

    block = mx.gluon.model_zoo.vision.mobilenet_v2_0_25(classes=5)
    block.initialize(mx.init.Xavier(magnitude=6))
    expected = block(pictures)
    (expected / expected.abs().max()).asnumpy().tofile("gluon.python")
    block.hybridize()
    block(pictures)
    block.export("gluon")


def train():
    for name, settings in OPTIMIZERS.items():
        module = loaded("module")
        module.fit(batches(), optimizer=name, optimizer_params=settings, num_epoch=2)
        module.predict(batches()).asnumpy().tofile(f"{name}.python")
        loaded(name).predict(batches()).asnumpy().tofile(f"{name}.loaded")


if __name__ == "__main__":
    mx.random.seed(0)
    {"save": save, "train": train}[sys.argv[1]]()
