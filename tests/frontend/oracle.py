"""Runs in MXNet's own Python API, as the reference for the C++ tests in suite/.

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


def write_typed():
    ends = {
        "float32": (-0.1, 3e38),
        "float64": (-0.1, 1e300),
        "float16": (-0.1, 65504),
        "uint8": (128, 255),
        "bool": (False, True),
        **{name: (np.iinfo(name).min, np.iinfo(name).max) for name in ("int8", "int32", "int64")},
    }
    arrays = {
        name: mx.nd.array(np.array([[[[[[[first, 0]]]]], [[[[[1, last]]]]]]], name), dtype=name)
        for name, (first, last) in ends.items()
    }
    arrays["bfloat16"] = mx.nd.Cast(arrays["float32"], dtype=np.dtype([("bfloat16", "uint16")]))
    # Every tie between two float16 values, and the float32 values beside it.
    halves = np.arange(0x7C00, dtype="uint16").view("float16").astype("float32")
    ties = np.append((halves[:-1] + halves[1:]) / 2, np.float32([65520, 1e9, np.inf]))
    floats = np.concatenate([ties, -ties, *(np.nextafter(ties, end) for end in (0, np.inf))])
    with np.errstate(over="ignore"):
        arrays["rounded"] = mx.nd.array(floats.astype("float16"), dtype="float16")
    mx.nd.save("python/typed", {**arrays, "to_round": mx.nd.array(floats)})


def write_sparse():
    matrix = mx.nd.array([[0, 0.1, 0], [0, 0, 0], [2, 0, 3], [0, 0, 0]], dtype="float64")
    arrays = {}
    for stype in ("csr", "row_sparse"):
        for name, dense in ((stype, matrix), (f"empty_{stype}", matrix * 0)):
            arrays[name], arrays[f"{name}:dense"] = dense.tostype(stype), dense
        arrays |= {f"{stype}:{part}": getattr(arrays[stype], part) for part in ("data", "indices")}
    arrays["csr:indptr"] = arrays["csr"].indptr
    arrays["empty_csr:indptr"] = mx.nd.zeros(5, dtype="int64")
    mx.nd.save("python/sparse", arrays)


def write_autograd():
    x, head = normal(2, 3), normal(2, 3)
    x.attach_grad("add")
    with mx.autograd.record():
        y = (x * x).tanh() * x.detach() + x.reshape(-1, 3)
    y.backward(head, retain_graph=True)
    y.backward()
    added = x.grad.copy()
    x.attach_grad()
    with mx.autograd.record():
        (first,) = mx.autograd.grad(x.sin(), [x], create_graph=True)
    first.backward()
    results = {"added": added, "first": first, "second": x.grad}
    save("autograd", {"x": x, "head": head, "samples": normal(7, 4), **results})

    nn, data = mx.gluon.nn, normal(4, 2, 4, 4)
    net = nn.HybridSequential()
    net.add(nn.Conv2D(2, 3), nn.BatchNorm(), nn.Activation("tanh"), nn.Dense(3))
    net.initialize(mx.init.Xavier())
    net.hybridize()
    results = {"data": data, "inferred": net(data)}
    net.export("python/block")
    data.attach_grad()
    with mx.autograd.record():
        output = net(data)
        loss = output * output
    loss.backward()
    mx.nd.waitall()
    for name, parameter in net.collect_params().items():
        is_state = parameter.grad_req == "null"
        results |= {name: parameter.data()} if is_state else {f"grad:{name}": parameter.grad()}
    save("block", {**results, "grad:data": data.grad})


def write_optimizer_file():
    """Files in this form exist, and must be read for ever."""
    settings = b"lr=0.25\nmomentum=0.5\nopt_type=sgd\nwd=0"
    arrays = {
        "header": mx.nd.array([1, 0, 2, 0], dtype="int64"),
        "settings": mx.nd.array(list(settings), dtype="uint8"),
        "count:3": mx.nd.array([2], dtype="int64"),
        "state0:3": mx.nd.array([4]),
    }
    mx.nd.save("python/format1.state", arrays)


def write_batches():
    arrays = {"data": normal(7, 2), "label": mx.nd.arange(7, dtype="int32")}
    for last, size in (("pad", 3), ("pad", 16), ("discard", 3)):
        batches = mx.io.NDArrayIter(arrays["data"], arrays["label"], size, last_batch_handle=last)
        for number, batch in enumerate(batches):
            parts = {
                "data": batch.data[0],
                "label": batch.label[0],
                "pad": mx.nd.full(1, batch.pad),
            }
            arrays |= {f"{last}{size}:{number}:{key}": part for key, part in parts.items()}
    mx.nd.save("python/batches", arrays)


def write_images():
    arrays = {}
    for path in Path().glob("picture.*"):
        image = mx.image.imread(str(path))
        batch = mx.nd.image.to_tensor(image).expand_dims(0)
        mean = np.array([0.5, 0.25, 1e-9]).reshape(3, 1, 1)
        forms = {
            "rgb": image,
            "bgr": mx.image.imdecode(path.read_bytes(), to_rgb=False),
            "gray": mx.image.imread(str(path), flag=0),
            "resized": mx.image.imresize(image, 5, 9, interp=2),
            "batch": batch,
            "shorter": mx.image.resize_short(image, 21, interp=1),
            "tall shorter": mx.image.resize_short(mx.image.imresize(image, 5, 9), 7, interp=1),
            "cropped": mx.image.center_crop(image, (15, 10))[0],
            "normalized": mx.nd.array((batch.asnumpy() - mean) / 0.25),
        }
        arrays |= {f"{path}:{key}": form for key, form in forms.items()}
    mx.nd.save("python/images", arrays)


class Scalars(mx.gluon.HybridBlock):
    """A network of NumPy mode, with a weight and an output of rank 0."""

    def __init__(self):
        super().__init__(prefix="")
        self.dense = mx.gluon.nn.Dense(3, in_units=4, prefix="dense_")
        self.scale = self.params.get("scale", shape=())

    def hybrid_forward(self, api, data, scale):
        return (api.np.tanh(self.dense(data)) * scale).sum()


def write_numpy_model():
    with mx.util.np_shape(), mx.util.np_array():
        net = Scalars()
        net.dense.initialize()
        net.scale._load_init(mx.np.array(2.0), mx.cpu())
        net.hybridize()
        data = normal(2, 4).as_np_ndarray()
        with mx.autograd.record():
            output = net(data)
        output.backward()
        net.export("python/numpy")
        results = {"data": data, "output": output, "grad": net.dense.weight.grad()}
        mx.npx.save("python/numpy-results", results)


def write_array_files():
    """What mx.nd.save writes, for C++ to match byte for byte."""
    dense = mx.nd.array([[0, 1], [0, 0], [2, 3]])
    arrays = {"": dense.astype("int8"), "csr": dense.tostype("csr"), "dense": dense}
    mx.nd.save("python/map", {**arrays, "rows": dense.tostype("row_sparse")})
    mx.nd.save("python/list", [dense, dense.astype("float16")])
    mx.nd.save("python/nothing", [])


def write():
    Path("python").mkdir()
    mx.random.seed(1)
    write_optimizers()
    write_metrics()
    write_initializers()
    write_networks()
    write_typed()
    write_sparse()
    write_autograd()
    write_optimizer_file()
    write_batches()
    write_images()
    write_numpy_model()
    write_array_files()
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


def read_numpy():
    mx.npx.set_np()
    net = mx.gluon.SymbolBlock.imports("numpy-symbol.json", "data", "numpy-0003.params")
    results = mx.npx.load("python/numpy-results")
    np.testing.assert_allclose(net(results["data"]).item(), results["output"].item(), 1e-5)
    print("same outputs")


if __name__ == "__main__":
    {"write": write, "read": read, "read_numpy": read_numpy}[sys.argv[1]](*sys.argv[2:])
