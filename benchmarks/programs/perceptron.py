"""perceptron.jl in Python: `python perceptron.py FOLDER EPOCHS fit|loop`."""

import sys
from pathlib import Path
from typing import Any

import mxnet as mx
import numpy as np

BATCH, RATE, MOMENTUM, DECAY = 100, 0.1, 0.9, 0.00001
Samples = tuple[Any, Any]


def read_samples(folder: Path, stem: str) -> Samples:
    pixels = np.fromfile(folder / f"{stem}-images-idx3-ubyte", np.uint8, offset=16)
    labels = np.fromfile(folder / f"{stem}-labels-idx1-ubyte", np.uint8, offset=8)
    return pixels.reshape(-1, 28 * 28) / np.float32(255), labels.astype(np.float32)


def perceptron() -> Any:
    network = mx.sym.Variable("data")
    for units in (128, 64):
        network = mx.sym.FullyConnected(network, num_hidden=units)
        network = mx.sym.Activation(network, "relu")
    return mx.sym.SoftmaxOutput(mx.sym.FullyConnected(network, num_hidden=10), name="softmax")


def with_fit(training: Samples, validation: Samples, epochs: int) -> float:
    """Train as Python's tutorial does."""
    module, accuracies = mx.mod.Module(perceptron()), []
    module.fit(
        mx.io.NDArrayIter(*training, BATCH, shuffle=True),
        mx.io.NDArrayIter(*validation, BATCH),
        eval_end_callback=lambda state: accuracies.append(state.eval_metric.get()[1]),
        optimizer_params={"learning_rate": RATE, "momentum": MOMENTUM, "wd": DECAY},
        num_epoch=epochs,
    )
    return float(accuracies[-1])


def with_loop(training: Samples, validation: Samples, epochs: int) -> float:
    """Do the same work on a bare executor, with NumPy for the batches and the accuracy."""
    executor = perceptron().simple_bind(mx.cpu(), data=(BATCH, 28 * 28))
    data, *weights, label = executor.arg_arrays
    gradients = executor.grad_arrays[1:-1]
    momenta = [weight.zeros_like() for weight in weights]
    for weight in weights[::2]:
        mx.nd.random.uniform(-0.01, 0.01, shape=weight.shape, out=weight)
    settings = {"lr": RATE, "momentum": MOMENTUM, "wd": DECAY, "rescale_grad": 1 / BATCH}

    def one_pass(samples: Samples, is_training: bool) -> float:
        pictures, labels = samples
        order = np.random.permutation(len(labels)) if is_training else np.arange(len(labels))
        correct = 0
        for batch in order.reshape(-1, BATCH):
            data[:] = pictures[batch]
            label[:] = labels[batch]
            scores = executor.forward(is_train=is_training)[0]
            if is_training:
                executor.backward()
                for weight, gradient, momentum in zip(weights, gradients, momenta, strict=True):
                    mx.nd.sgd_mom_update(weight, gradient, momentum, out=weight, **settings)
            correct += int((scores.asnumpy().argmax(axis=1) == labels[batch]).sum())
        return correct / len(labels)

    for _ in range(epochs):
        one_pass(training, is_training=True)
        accuracy = one_pass(validation, is_training=False)
    return accuracy


def main(folder: str, epochs: str, way: str) -> None:
    training, validation = read_samples(Path(folder), "train"), read_samples(Path(folder), "t10k")
    train = {"fit": with_fit, "loop": with_loop}[way]
    mx.random.seed(0)
    np.random.seed(0)
    print(train(training, validation, int(epochs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
