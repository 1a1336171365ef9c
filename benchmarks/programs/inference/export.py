"""`export.py FOLDER REQUEST` writes the models for MXNet and for ONNX Runtime.

REQUEST is JSON. "seeded" gives the shape of one sample for each network with random weights, and
"trained" for each that trained.py has written. "batches" lists the batch sizes, and "any_batch"
names the network that ONNX Runtime also needs with an open one. "precisions" are the smaller types.
"""

import json
import sys
from pathlib import Path
from typing import Any

import mxnet as mx
from mxnet.convert import convert


def seeded_network(name: str) -> Any:
    mx.random.seed(0)
    nn = mx.gluon.nn
    net = nn.HybridSequential()
    if name == "perceptron":
        net.add(nn.Dense(128, "relu"), nn.Dense(64, "relu"), nn.Dense(10))
    elif name == "lstm":
        net.add(mx.gluon.rnn.LSTM(200, 2, layout="NTC", input_size=200), nn.Dense(10))
    else:
        net.add(mx.gluon.model_zoo.vision.get_model(name))
    # This keeps the values of a deep network in range. Tiny ones would time denormal arithmetic.
    net.initialize(mx.init.Xavier(factor_type="in", magnitude=4))
    return net


def save_seeded(prefix: Path, sample: list[int]) -> None:
    net = seeded_network(prefix.name)
    net.hybridize()
    net(mx.nd.zeros((1, *sample))).wait_to_read()
    net.export(str(prefix))


def to_onnx(prefix: Path, sample: list[int], batch: int | None) -> None:
    mx.onnx.export_model(
        f"{prefix}-symbol.json",
        f"{prefix}-0000.params",
        in_shapes=[(batch or 1, *sample)],
        in_types=["float32"],
        onnx_file_path=f"{prefix}-{batch or 'any'}.onnx",
        dynamic=batch is None,
        dynamic_input_shapes=[(None, *sample)] if batch is None else None,
    )


def main(folder: Path, request: dict[str, Any]) -> None:
    for name, sample in request["seeded"].items():
        save_seeded(folder / name, sample)
    for name, sample in (request["seeded"] | request["trained"]).items():
        for batch in request["batches"]:
            to_onnx(folder / name, sample, batch)
    to_onnx(folder / request["any_batch"], request["seeded"][request["any_batch"]], None)
    for name, sample in request["trained"].items():
        for precision in request["precisions"]:
            samples = folder / "calibration.npz" if precision == "int8" else None
            output = folder / f"{name}-{precision}"
            convert(
                folder / name, precision, output, inputs={"data": (1, *sample)}, samples=samples
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
