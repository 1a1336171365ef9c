"""`export.py FOLDER REQUEST` writes seeded models for MXNet and for ONNX Runtime.

REQUEST is JSON: the shape of one sample by model name, the batch sizes, and the models that are
also wanted in int8.
"""

import json
import sys
from pathlib import Path
from typing import Any

import mxnet as mx


def network(name: str) -> Any:
    nn = mx.gluon.nn
    net = nn.HybridSequential()
    if name == "perceptron":
        net.add(nn.Dense(128, "relu"), nn.Dense(64, "relu"), nn.Dense(10))
    elif name == "lstm":
        net.add(mx.gluon.rnn.LSTM(200, 2, layout="NTC", input_size=200), nn.Dense(10))
    else:
        net.add(mx.gluon.model_zoo.vision.get_model(name))
    return net


def export(prefix: Path, sample: list[int], batches: list[int]) -> Any:
    mx.random.seed(0)
    net = network(prefix.name)
    # This keeps the values of a deep network in range. Tiny ones would time denormal arithmetic.
    net.initialize(mx.init.Xavier(factor_type="in", magnitude=4))
    net.hybridize()
    net(mx.nd.zeros((1, *sample))).wait_to_read()
    net.export(str(prefix))
    files = f"{prefix}-symbol.json", f"{prefix}-0000.params"
    for batch in batches:
        mx.onnx.export_model(*files, [(batch, *sample)], ["float32"], f"{prefix}-{batch}.onnx")
    return net


def quantize(net: Any, prefix: Path, sample: list[int]) -> None:
    samples = mx.io.NDArrayIter(mx.nd.random.uniform(shape=(4, *sample)), batch_size=1)
    small = mx.contrib.quantization.quantize_net(net, calib_data=samples, calib_mode="naive")
    small.hybridize()
    small(mx.nd.zeros((1, *sample))).wait_to_read()
    small.export(f"{prefix}-int8")


if __name__ == "__main__":
    folder, request = Path(sys.argv[1]), json.loads(sys.argv[2])
    for name, sample in request["samples"].items():
        net = export(folder / name, sample, request["batches"])
        if name in request["int8"]:
            quantize(net, folder / name, sample)
