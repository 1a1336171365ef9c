"""`save` converts networks where MXNet is installed, and `load` runs them where PyTorch is."""

import json
import sys
from pathlib import Path

import numpy as np

SHAPES = {"convolutional": (2, 3, 12, 12), "recurrent": (5, 2), "layers": (2, 4, 6)}


def in_mxnet():
    import mxnet as mx

    s = mx.sym
    x = s.Convolution(
        s.var("data"), kernel=(3, 3), stride=(2, 1), pad=(1, 0), num_filter=8, name="a"
    )
    x = s.relu(s.BatchNorm(x, name="b"))  # By default its gamma is stored, and is not used.
    x = s.Convolution(x, kernel=(2, 2), dilate=(2, 2), num_group=2, num_filter=6, name="c")
    x = s.LeakyReLU(s.BatchNorm(x, fix_gamma=False, eps=0.2, name="d"), act_type="prelu", name="e")
    x = s.Deconvolution(x, kernel=(3, 3), stride=(2, 2), adj=(1, 0), num_filter=4, name="f")
    x = s.InstanceNorm(s.GroupNorm(x, num_groups=2, name="g"), name="h")
    yield "convolutional", s.FullyConnected(x, num_hidden=5, name="i")

    rnn = mx.gluon.rnn
    x = s.Embedding(s.var("data"), input_dim=9, output_dim=4, name="a")
    x = rnn.LSTM(6, 2, bidirectional=True, input_size=4, prefix="b_")(x)
    x = rnn.GRU(5, 2, input_size=12, prefix="c_")(x)
    x = rnn.LSTM(7, projection_size=3, input_size=5, prefix="d_")(x)
    yield "recurrent", rnn.RNN(4, activation="relu", input_size=3, prefix="e_")(x)

    x = s.LayerNorm(s.Convolution(s.var("data"), kernel=(3,), num_filter=3, name="a"), name="b")
    state = s.zeros((1, 3, 5))
    x = s.RNN(
        x, s.var("c_parameters"), state, state, mode="lstm", state_size=5, num_layers=1, name="c"
    )
    yield "layers", s.FullyConnected(x, num_hidden=2, flatten=False, no_bias=True, name="d")


def save(folder):
    import mxnet as mx
    from mxnet.convert import convert

    generator = np.random.default_rng(0)
    for name, symbol in in_mxnet():
        executor = symbol.simple_bind(mx.cpu(), grad_req="null", data=SHAPES[name])
        for key, array in (executor.arg_dict | executor.aux_dict).items():
            array[:] = generator.uniform(0.5 if key.endswith("var") else -1, 1, array.shape)
        data = executor.arg_dict["data"]
        if name == "recurrent":
            data[:] = generator.integers(9, size=data.shape)
        weights = {key: array for key, array in executor.arg_dict.items() if key != "data"}
        mx.model.save_checkpoint(str(folder / name), 0, symbol, weights, executor.aux_dict)
        convert(
            folder / name,
            "safetensors",
            folder / f"{name}.safetensors",
            inputs={"data": data.shape},
        )
        np.savez(folder / name, x=data.asnumpy(), y=executor.forward()[0].asnumpy())


def load(folder):
    import torch
    from safetensors import safe_open
    from safetensors.torch import load_file

    for name in SHAPES:
        file = folder / f"{name}.safetensors"
        with safe_open(file, "pt") as opened:
            settings = {k: json.loads(v) for k, v in opened.metadata().items() if k != "format"}
        layers = torch.nn.ModuleDict()
        for key, layer in sorted(settings.items()):
            suffix = "2d" if layer["class"] in ("BatchNorm", "InstanceNorm") else ""
            layers[key] = getattr(torch.nn, layer["class"] + suffix)(**layer["arguments"])
        layers.load_state_dict(load_file(file), strict=True)

        arrays = np.load(folder / f"{name}.npz")
        x = torch.tensor(arrays["x"], dtype=torch.long if name == "recurrent" else torch.float)
        for key, layer in layers.eval().items():
            x = layer(x.flatten(1) if settings[key]["mxnet"].get("flatten") else x)
            x = x[0] if isinstance(x, tuple) else x
            x = x.relu() if (name, key) == ("convolutional", "b") else x
        assert arrays["y"].std() > 0.01
        np.testing.assert_allclose(x.detach(), arrays["y"], rtol=1e-3, atol=1e-5)
        print(name)


if __name__ == "__main__":
    {"save": save, "load": load}[sys.argv[1]](Path(sys.argv[2]))
