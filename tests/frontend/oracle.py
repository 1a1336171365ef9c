"""Runs in MXNet's own Python API, as the reference for suite/oracle.cpp.

`oracle.py write` saves inputs and results under python/. `oracle.py read NAME` loads the model
that C++ saved, and checks that it gives the outputs that C++ got.
"""

import sys
from pathlib import Path

import mxnet as mx
import numpy as np

OPTIMIZERS = [
    ("sgd", {}),
    ("sgd", {"momentum": 0.9}),
    ("signum", {}),
    ("signum", {"momentum": 0.8, "wd_lh": 0.01}),
    ("rmsprop", {}),
    ("rmsprop", {"gamma1": 0.8, "gamma2": 0.7, "epsilon": 1e-4, "clip_weights": 0.9}),
    ("adam", {}),
    ("adam", {"beta1": 0.7, "beta2": 0.9, "epsilon": 1e-4}),
    ("adagrad", {}),
    ("adagrad", {"eps": 1e-2}),
    ("adadelta", {}),
    ("adadelta", {"rho": 0.8, "epsilon": 1e-3}),
]
COMMON_SETTINGS = [{"lr": 0.01}, {"lr": 0.1, "wd": 0.05, "rescale_grad": 0.5, "clip_gradient": 0.4}]
# Where the frontend's defaults differ from Python's.
FRONTEND_DEFAULTS = {"signum": {"momentum": 0}, "rmsprop": {"centered": True}}


def normal(*shape):
    return mx.nd.random.normal(shape=shape)


def save(name, arrays):
    mx.nd.save(f"python/{name}", {key: mx.nd.array(value) for key, value in arrays.items()})


def write_optimizers():
    start, grads = normal(1, 16), normal(6, 16)
    results = {}
    for name, own in OPTIMIZERS:
        for common in COMMON_SETTINGS:
            settings = {**common, **own}
            line = " ".join([name, *(f"{key} {value}" for key, value in settings.items())])
            settings["learning_rate"] = settings.pop("lr")
            optimizer = mx.optimizer.create(name, **{**FRONTEND_DEFAULTS.get(name, {}), **settings})
            update, weight, steps = mx.optimizer.get_updater(optimizer), start.copy(), []
            for step in range(len(grads)):
                update(0, grads[step : step + 1].copy(), weight)
                steps.append(weight.copy())
            results[line] = mx.nd.concat(*steps, dim=0)
    Path("python/optimizers.txt").write_text("\n".join(results))
    save("optimizers", {"start": start, "grads": grads, **results})

    schedule = mx.lr_scheduler.FactorScheduler(3, 0.7, 0.1, base_lr=0.5)
    save("schedule", {"rates": [schedule(update) for update in range(20)]})


def write_metrics():
    preds, targets = normal(20, 4).softmax(), normal(20, 4)
    classes = mx.nd.random.randint(0, 4, shape=20).astype("float32")
    # Python has no PSNR, so that one is the definition.
    psnr = mx.metric.np(lambda truth, guess: 10 * np.log10(255**2 / np.mean((truth - guess) ** 2)))
    results = {"preds": preds, "targets": targets, "classes": classes}
    for name, metric, labels in [
        ("accuracy", mx.metric.Accuracy(), classes),
        ("logloss", mx.metric.CrossEntropy(), classes),
        ("mae", mx.metric.MAE(), targets),
        ("mse", mx.metric.MSE(), targets),
        ("rmse", mx.metric.RMSE(), targets),
        ("psnr", psnr, targets),
    ]:
        for batch in (slice(0, 7), slice(7, 20)):
            metric.update([labels[batch]], [preds[batch]])
        results[name] = [metric.get()[1]]
    save("metrics", results)


def write_initializers():
    by_name = ("a_bias", "a_gamma", "a_beta", "a_min", "a_max")
    results = {}
    for name, initializer, size in [
        ("zero_weight", mx.init.Zero(), 2),
        ("one_weight", mx.init.One(), 2),
        ("constant_weight", mx.init.Constant(0.3), 2),
        ("even_weight", mx.init.Bilinear(), 4),
        ("odd_weight", mx.init.Bilinear(), 5),
        ("upsampling_weight", mx.init.Bilinear(), 8),
        *((name, mx.init.Uniform(), 2) for name in by_name),
    ]:
        results[name] = mx.nd.full((2, 1, size, size), 7)
        initializer(mx.init.InitDesc(name), results[name])
    save("initializers", results)


def classifier(features):
    scores = mx.sym.FullyConnected(features, num_hidden=3, name="fc")
    return mx.sym.SoftmaxOutput(scores, mx.sym.var("label"), name="out")


def write_network(name, net, shape):
    """Save one training pass over four samples, and return the executor."""
    executor = net.simple_bind(mx.cpu(), data=shape)
    for array in executor.arg_arrays:
        array[:] = normal(*array.shape) / 2
    executor.arg_dict["label"][:] = [0, 2, 1, 2]
    for key, array in executor.aux_dict.items():
        array[:] = float(key.endswith("var"))
    executor.forward(is_train=True)
    executor.backward()
    mx.nd.waitall()  # BatchNorm updates its states without telling the engine.
    grads = {f"grad:{key}": array for key, array in executor.grad_dict.items()}
    states = {f"aux:{key}": array for key, array in executor.aux_dict.items()}
    save(name, {**executor.arg_dict, **grads, **states, "output": executor.outputs[0]})
    return executor


def write_networks():
    data = mx.sym.var("data")
    x = mx.sym.RNN(data, state_size=5, num_layers=2, mode="lstm", name="lstm")
    write_network("recurrent", classifier(mx.sym.SequenceLast(x)), (6, 4, 3))

    x = mx.sym.Convolution(data, kernel=(3, 3), pad=(1, 1), num_filter=4, name="conv")
    x = mx.sym.Activation(mx.sym.BatchNorm(x, fix_gamma=False, name="bn"), act_type="tanh")
    net = classifier(mx.sym.Pooling(x, kernel=(2, 2), stride=(2, 2), pool_type="max"))
    executor = write_network("convolutional", net, (4, 2, 6, 6))

    weights = dict(executor.arg_dict)
    images, _ = weights.pop("data"), weights.pop("label")
    mx.model.save_checkpoint("python/checkpoint", 3, net, weights, executor.aux_dict)
    save("checkpoint", {"data": images, "output": executor.forward(is_train=False)[0]})


def write_gluon(name, layers, data):
    net = mx.gluon.nn.HybridSequential()
    net.add(*layers, mx.gluon.nn.Dense(3))
    net.initialize(mx.init.Xavier())
    net.hybridize()
    save(name, {"data": data, "output": net(data)})
    net.export(f"python/{name}", 3)


def write():
    Path("python").mkdir()
    mx.random.seed(1)
    write_optimizers()
    write_metrics()
    write_initializers()
    write_networks()
    nn = mx.gluon.nn
    write_gluon("gluon", [nn.Conv2D(4, 3), nn.BatchNorm(), nn.Dropout(0.5)], normal(2, 3, 5, 5))
    write_gluon("gluon_lstm", [mx.gluon.rnn.LSTM(4, layout="NTC", input_size=3)], normal(2, 5, 3))


def read(name):
    net, weights, states = mx.model.load_checkpoint(name, 0)
    inputs = mx.nd.load(f"python/{name}")
    args = {**weights, "data": inputs["data"], "label": inputs["label"]}
    output = net.bind(mx.cpu(), args, aux_states=states).forward(is_train=False)[0]
    np.testing.assert_allclose(output.asnumpy(), mx.nd.load(f"{name}-outputs")[0].asnumpy(), 1e-5)
    print("same outputs")


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](*sys.argv[2:])
