"""Reads the names of workloads, and answers each with its runs per second."""

import ctypes
import json
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import mxnet as mx

Step = Callable[[], object]
SECONDS = 0.15


def gemm() -> Step:
    matrix = mx.nd.random.uniform(shape=(1024, 1024))
    return lambda: mx.nd.dot(matrix, matrix)


def cholesky() -> Step:
    root = mx.nd.random.uniform(shape=(1024, 1024))
    matrix = mx.nd.dot(root, root.T) + 1024 * mx.nd.eye(1024)
    return lambda: mx.nd.linalg.potrf(matrix)


def training(net: Any, data: Any) -> Step:
    net.initialize()
    net.hybridize()
    trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.01})
    loss, labels = mx.gluon.loss.SoftmaxCrossEntropyLoss(), mx.nd.arange(len(data)) % 10

    def step() -> None:
        with mx.autograd.record():
            error = loss(net(data), labels)
        error.backward()
        trainer.step(len(data))

    return step


def mlp() -> Step:
    net = mx.gluon.nn.HybridSequential()
    net.add(*(mx.gluon.nn.Dense(units, "relu") for units in (128, 64)), mx.gluon.nn.Dense(10))
    return training(net, mx.nd.random.uniform(shape=(100, 784)))


def lstm() -> Step:
    net = mx.gluon.nn.HybridSequential()
    net.add(mx.gluon.rnn.LSTM(200, 2, layout="NTC", input_size=200), mx.gluon.nn.Dense(10))
    return training(net, mx.nd.random.uniform(shape=(32, 35, 200)))


def inference(network: str) -> Step:
    """Bind a network of the model zoo without gradients, which makes the library fuse it."""
    symbol = mx.gluon.model_zoo.vision.get_model(network)(mx.sym.var("data"))
    executor = symbol.simple_bind(mx.cpu(), grad_req="null", data=(1, 3, 224, 224))
    for array in (*executor.arg_arrays, *executor.aux_arrays):
        mx.nd.random.uniform(0.01, 0.02, out=array)
    return lambda: executor.forward()


@cache
def warmed_up(name: str) -> Step:
    mx.random.seed(0)
    workloads = {each.__name__: each for each in (gemm, cholesky, mlp, lstm)}
    step = workloads[name]() if name in workloads else inference(name)
    for _ in range(2):
        step()
        mx.nd.waitall()
    return step


def runs_per_second(step: Step) -> float:
    started, runs = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < SECONDS:
        step()
        mx.nd.waitall()
        runs += 1
    return runs / elapsed


def blas() -> dict[str, str]:
    """Ask the OpenBLAS that libmxnet itself is linked to."""
    library = mx.base._LIB
    library.openblas_get_config.restype = library.openblas_get_corename.restype = ctypes.c_char_p
    return {
        "version": library.openblas_get_config().decode().split()[1],
        "kernels": library.openblas_get_corename().decode(),
        "threading": ("serial", "pthreads", "openmp")[library.openblas_get_parallel()],
    }


if __name__ == "__main__":
    for request in map(str.strip, sys.stdin):
        answer = blas() if request == "blas" else runs_per_second(warmed_up(request))
        print(json.dumps(answer), flush=True)
