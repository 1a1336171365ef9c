"""A broad run through MXNet's Python interface, for comparing two installations.

    python tour.py run FOLDER [--extras]   compute; write results.json and saved files to FOLDER
    python tour.py compare FOLDER OTHER    compare the values and types of two runs
    python tour.py open FOLDER             load the files that another installation saved

It needs only mxnet; --extras adds what needs SciPy and OpenCV. Every step must succeed on
Apache's wheel with NumPy 1.23, so two runs cannot agree by failing alike.
"""

import argparse
import json
import logging
import os
import pickle
import random
import struct
import sys
import warnings
import zlib
from pathlib import Path

import mxnet as mx
import numpy as onp
from mxnet import autograd, gluon, nd, np, npx
from mxnet.gluon import nn

DTYPES = ["float16", "float32", "float64", "uint8", "int8", "int32", "int64"]
# Wide enough for another BLAS. A loss of precision shows in the dtype, which must be equal.
TOLERANCE = {"rtol": 1e-3, "atol": 1e-5}
SECTIONS, EXTRAS = [], []


def section(function):
    SECTIONS.append(function)


def extra(function):
    EXTRAS.append(function)


def noise(*shape):
    return onp.random.uniform(0.1, 1, shape).astype("float32")


def grid(*shape):
    return onp.arange(onp.prod(shape), dtype="float32").reshape(shape)


def evaluated(expressions, **names):
    """Yield each line of `expressions` with its value, so that a result is named by its code."""
    for line in filter(None, map(str.strip, expressions.splitlines())):
        yield line, eval(line, {**globals(), **names})


@section
def ndarray():
    for dtype in DTYPES:
        a = nd.array(grid(2, 3), dtype=dtype)
        yield dtype, [a, a + 2, a * a, a / 2, a > 2, a.T, a.astype("float32", copy=False)]
        yield f"{dtype} scalars", [a[1, 2].asscalar(), a * onp.float64(2), onp.int8(2) * a, str(a)]
    yield from evaluated(
        """
        nd.array([[1, 2], [3, 4]]), nd.array(onp.arange(3)), nd.array(2.5), nd.array([])
        nd.array([True, False], dtype=bool), nd.array([-1, 300], dtype="uint8")
        nd.array(onp.asfortranarray(grid(2, 3))), nd.from_numpy(grid(2, 3))
        nd.from_dlpack(x.to_dlpack_for_read())
        nd.zeros((i2, i3)), nd.ones([i2, onp.int32(1)]), nd.full((i2,), onp.float32(0.1))
        nd.arange(i2, onp.float32(5)), nd.linspace(0, 1, i3), nd.eye(i2)
        x[1], x[i2 - 1], x[:, 1:], x[..., ::-2], x[None, 0], x[:, i2:i3], x[:, :: -i2]
        x[[0, 1], [2, 0]], x[onp.array([1, 0])], x[[0, 1], :, [1, 2]], x[nd.array([1]), None, 1:]
        nd.arange(300)[onp.uint8(250) :], nd.array(grid(3, 100))[onp.int8(1) : onp.int8(3)]
        x.reshape((i2, -1)), nd.reshape(x, shape=(i3, -1)), x.transpose(tuple(onp.arange(3)))
        nd.moveaxis(x, 0, -1), nd.moveaxis(x, [0, 1], [-1, -2]), x.expand_dims(i2)
        nd.ones((1, 3)).broadcast_to((2, 3)), nd.ones((3,)).broadcast_to((i2, i3))
        x.sum(axis=(onp.int64(0), i2)), x.mean(), x.norm(), x.max(axis=1, keepdims=onp.True_)
        nd.dot(x[0], x[1].T), nd.linalg.gemm2(x, x, transpose_b=True), nd.topk(x, k=i2)
        nd.split(x, 2, axis=0), nd.split_v2(x, (1, i2), axis=1), nd.concat(x, x, dim=i2)
        nd.histogram(x, bins=3), nd.histogram(x, bins=3, range=(onp.float32(0), onp.float32(9)))
        nd.tile(x[0], reps=(i2, 1)), nd.one_hot(nd.array([0, 2]), i3), x.clip(onp.float32(2), 9)
        float(nd.ones((1, 1)).asscalar()), "%.1f" % nd.ones((1, 1, 1)).asscalar(), bool(x[0, 0, 0])
        nd.random.uniform(shape=(i2, i3)), nd.random.randint(0, 9, shape=(i3,))
        nd.contrib.MultiBoxPrior(x[None], sizes=list(onp.float32([0.5, 0.25])))
        """,
        x=nd.array(grid(2, 3, 4)),
        i2=onp.int64(2),
        i3=onp.int64(3),
    )
    x = nd.zeros((3, 4), dtype="uint8")
    x[:] = [[-1, 2, 3, 4]] * 3
    x[0] = onp.float32(7)
    x[1:, onp.int64(1) :: 2] = grid(2, 2)
    x[[0, 2], [0, 0]] = [8, 9]
    yield "assignment", x


@section
def numpy_interface():
    npx.set_np()
    for dtype in DTYPES:
        a = np.array(grid(2, 3), dtype=dtype)
        yield dtype, [a, a + 1, a * a, a > 2, a.sum(), a[1, 2].item(), a.tolist(), repr(a)]
    names = {
        "x": np.array(noise(3, 3)) + np.eye(3),
        "v": np.array([3.0, 1, 2, 5]),
        "n": np.array([3, 1, 2, 5], dtype="int32"),
        "i2": onp.int64(2),
    }
    yield from evaluated(
        """
        np.bool is bool, np.bool_ is onp.bool_, np.finfo("float32").eps, np.pi, np.e
        np.PZERO, str(np.NZERO), np.NINF, np.PINF, np.NAN, np.NaN, np.inf
        np.array([1, 2]), np.array(onp.arange(2)), np.array(onp.float64(1)), np.array(True)
        np.array([-1, 256], dtype="uint8"), np.array([1, 0], dtype=np.bool), np.array([v, v])
        np.full((2,), True), np.full((i2,), onp.float32(3)), np.zeros((i2, 0)), np.ones(i2)
        np.arange(i2), np.linspace(0, 1, 3), np.identity(2), np.indices((2, 2))
        v[v > 2], v[True], v[False], v[[True, False, True, False]], x[i2], x[[0, 2], 1:], x[()]
        x.reshape(i2 - 1, -1), np.tile(v, (i2, 1)), np.split(v, [i2]), np.roll(x, (i2,), (0,))
        np.pad(x, ((1, 1), (0, 2)), mode="edge"), np.pad(x, ((1, 1), (0, 2)))
        np.einsum("ij,jk", x, x), np.tensordot(x, x, 1), x @ x, np.where(v > 2, v, -v)
        np.linalg.inv(x), np.linalg.det(x), np.linalg.norm(v), np.linalg.solve(x, x[0])
        np.unique(n, return_counts=True), np.argsort(v), np.cumsum(n), np.histogram(v, 2, (0, 6))
        np.empty_like(x).shape, np.resize(v, (i2, 3)), np.unravel_index(n, (i2, 3))
        np.fix(2.5), np.fix(-v / 2), np.add(1, 2.5), np.sqrt(4), np.round_(x, 2)
        np.sometrue(v > 4), np.product(v), np.row_stack([v, v])
        np.random.uniform(size=(i2, 2)), np.random.normal(size=3), np.random.choice(5, (i2,))
        np.random.multivariate_normal(v[:2], np.eye(2), size=(i2,)).shape
        npx.relu(x - 1), npx.softmax(x), npx.one_hot(n, 6), npx.topk(v, k=i2), npx.batch_flatten(x)
        npx.reshape(x, (-1, i2 - 1)), npx.pick(x, np.array([0, 1, 2])), npx.sigmoid(v)
        float(v[0]), int(n[1]), x.astype("float32", copy=False) is x, str(v)
        """,
        **names,
    )
    # These are NumPy's own functions, which MXNet offers under its name.
    yield from evaluated(
        """
        np.alltrue(v > 0), np.alltrue(x > 1, axis=0), np.msort(x), np.msort(v > 2)
        np.in1d(n.reshape(2, 2), n[:2]), np.in1d(n, [1], invert=True)
        np.trapz(v), np.trapz(x, dx=2)
        np.allclose(v, v), np.isclose(v, 2), np.array_equal(v, n), np.argwhere(v > 2)
        np.cov(x), np.corrcoef(x), np.interp(v, np.arange(6), np.arange(6)), np.ptp(v)
        np.divmod(v, 2), np.modf(x), np.frexp(v), np.heaviside(v, 0), np.signbit(v), np.spacing(v)
        np.nanmax(v), np.nanmedian(v), np.nancumsum(v), np.searchsorted(np.sort(v), v)
        np.isin(n, n[:2]), np.union1d(n, n + 1), np.setdiff1d(n, n[:1]), np.vander(v)
        np.polyfit(v, v * v, 2), np.polymul(v, v), np.take_along_axis(v, np.argsort(v), 0)
        np.linalg.qr(x), np.linalg.matrix_power(x, 2), np.linalg.multi_dot([x, x, x])
        np.linalg.cond(x), np.ndim(x), np.size(x), np.histogram_bin_edges(v, 2)
        """,
        **names,
    )
    # NumPy hands these calls to MXNet through the array protocols.
    yield from evaluated(
        """
        onp.sum(x, axis=0), onp.mean(x), onp.max(v), onp.amin(v), onp.all(v > 0), onp.prod(v)
        onp.round(x, 1), onp.around(x), onp.clip(v, 2, 3), onp.sort(v), onp.reshape(v, (2, 2))
        onp.concatenate([v, v]), onp.vstack([v, v]), onp.dot(x, x), onp.linalg.inv(x)
        onp.add(v, v), onp.multiply(v, 2), onp.divide(v, v), onp.exp(v), onp.abs(-v), onp.mod(v, 2)
        onp.greater(v, 2), onp.invert(n), onp.isnan(v), onp.logaddexp(v, v), onp.median(v)
        onp.float32(2) * v, onp.float64(2) + v, onp.int64(2) - v, v / onp.float32(2)
        onp.array(x, dtype="float64"), onp.float32(v[0]), onp.linalg.slogdet(x)
        """,
        **names,
    )
    v = np.arange(4)
    v[v > 2] = 9
    v[onp.int64(0)] = onp.float32(5)
    v[True] += 1
    yield "assignment", v
    yield "split_data", gluon.utils.split_data(np.arange(7), 3, even_split=False)
    net = nn.HybridSequential()
    net.add(nn.Dense(4, activation="relu"), nn.Dense(1))
    yield "training", train(net, np.array(noise(8, 3)), np.array(noise(8, 1)))
    yield "symbolic full", mx.sym.np.full((2,), True).eval()


class Square(mx.operator.CustomOp):
    def forward(self, is_train, req, in_data, out_data, aux):
        self.assign(out_data[0], req[0], in_data[0].asnumpy() ** 2)

    def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
        self.assign(in_grad[0], req[0], 2 * in_data[0] * out_grad[0])


@mx.operator.register("tour_square")
class SquareProperties(mx.operator.CustomOpProp):
    def create_operator(self, ctx, shapes, dtypes):
        return Square()


@section
def automatic_gradients():
    functions = {
        "arithmetic": lambda x: (x * x + onp.float32(2) * x).exp().sum(),
        "indexing": lambda x: x[1:, ::2].sum() * x[[0, 1], [1, 2]].sum(),
        "custom operator": lambda x: nd.Custom(x, op_type="tour_square"),
        "second order": lambda x: autograd.grad(nd.sin(x), [x], create_graph=True)[0],
        "foreach": lambda x: nd.contrib.foreach(lambda r, s: (r * s, r + s), x, nd.ones(3))[0],
        "through NumPy": lambda x: onp.sum(onp.tanh(x.as_np_ndarray()), axis=0),
    }
    for name, function in functions.items():
        x = nd.array(noise(2, 3))
        x.attach_grad()
        with autograd.record():
            y = function(x)
        y.backward()
        yield name, [y, x.grad]


@section
def sparse():
    csr = nd.sparse.csr_matrix(([1, 2, 3], [1, 0, 2], [0, 1, 3]))
    rows = nd.sparse.row_sparse_array((grid(2, 2) + 1, [0, 2]))
    yield from evaluated(
        """
        csr, csr.indices, csr.indptr, csr.data, csr[1:], csr * 2, csr + csr, csr.astype("float64")
        rows, rows.indices, rows * onp.float32(2), nd.sparse.retain(rows, nd.array([2]))
        nd.sparse.dot(csr, nd.ones((3, 2))), nd.sparse.dot(csr, nd.ones((2, 2)), transpose_a=True)
        nd.sparse.zeros("csr", (onp.int64(2), 3)), nd.array(grid(2, 2)).tostype("row_sparse")
        nd.sparse.row_sparse_array(([[-1]], [1]), dtype="uint8")
        """,
        csr=csr,
        rows=rows,
    )
    embedding = nn.Embedding(9, 2, sparse_grad=True)
    yield "training", train(embedding, nd.array([1, 4, 4]), nd.ones((3, 2)), "adagrad")
    store = mx.kv.create("local")
    store.init("rows", rows)
    pulled = nd.sparse.zeros("row_sparse", rows.shape)
    store.row_sparse_pull("rows", out=pulled, row_ids=nd.array([2]))
    yield "kvstore", pulled


def descend(trainer, loss, batch_size):
    loss.backward()
    trainer.step(batch_size)
    # In Apache's Linux 1.7.0, a read of BatchNorm's statistics can overtake their update.
    nd.waitall()


def train(net, x, y, optimizer="sgd", hybridize=True, **settings):
    """Return the losses of a few steps, and the parameters after them."""
    net.initialize(mx.init.Xavier())
    net.hybridize(hybridize)
    trainer = gluon.Trainer(net.collect_params(), optimizer, settings)
    losses = []
    for _ in range(3):
        with autograd.record():
            loss = gluon.loss.L2Loss()(net(x), y)
        descend(trainer, loss, len(x))
        losses.append(loss.mean())
    return losses, [parameter.data() for parameter in net.collect_params().values()]


def convolutional_net():
    net = nn.HybridSequential(prefix="net_")
    with net.name_scope():
        net.add(nn.Conv2D(2, (onp.int64(3), 3), use_bias=False), nn.BatchNorm())
        net.add(nn.Activation("tanh"), nn.MaxPool2D(), nn.Dense(onp.int64(2)))
    return net


@section
def gluon_training():
    for hybridize in (False, True):
        images, targets = nd.array(noise(4, 1, 6, 6)), nd.array(noise(4, 2))
        yield (
            f"convolution {hybridize}",
            train(convolutional_net(), images, targets, "sgd", hybridize),
        )
        steps, targets = nd.array(noise(3, 2, 4)), nd.array(noise(3, 2, 2))
        yield f"LSTM {hybridize}", train(gluon.rnn.LSTM(2), steps, targets, "adam", hybridize)
    x, y = nd.array(noise(6, 3)), nd.array(noise(6, 2))
    for name in sorted(mx.optimizer.Optimizer.opt_registry.keys() - {"test", "groupadagrad"}):
        yield name, train(nn.Dense(2), x, y, name)
    yield "lbsgd with lars", train(nn.Dense(2), x, y, "lbsgd", warmup_strategy="lars")
    yield "lars rate", onp.asarray(mx.optimizer.LARS(eta=0.1)._get_lars(0, x, y, 0.1, 0.01))
    schedule = mx.lr_scheduler.CosineScheduler(3, base_lr=0.1)
    yield "schedule", train(nn.Dense(2), x, y, lr_scheduler=schedule, momentum=0.9)
    yield "clip_global_norm", gluon.utils.clip_global_norm([x.copy(), y.copy()], 1)
    for name in ["Uniform", "Normal", "MSRAPrelu", "Bilinear", "Orthogonal"]:
        weight = nd.zeros((2, 1, 2, 2))
        getattr(mx.init, name)()(mx.init.InitDesc("a_weight"), weight)
        yield name, weight.abs()  # The signs of singular vectors are LAPACK's choice.
    for name in ["L1Loss", "HuberLoss", "HingeLoss", "KLDivLoss", "SigmoidBCELoss"]:
        yield name, getattr(gluon.loss, name)()(y, y * y)


@section
def estimator():
    from mxnet.gluon.contrib import estimator as estimators

    net = nn.Dense(2)
    net.initialize()
    fitter = estimators.Estimator(net, gluon.loss.SoftmaxCELoss(), context=mx.cpu())
    fitter.logger.setLevel(logging.ERROR)
    loader = gluon.data.DataLoader(gluon.data.ArrayDataset(noise(8, 3), onp.arange(8) % 2), 4)
    accuracy = fitter.train_metrics[0]
    handlers = [
        estimators.EarlyStoppingHandler(accuracy, patience=5),
        estimators.CheckpointHandler("estimator", monitor=accuracy, save_best=True),
    ]
    fitter.fit(loader, epochs=2, event_handlers=handlers)
    yield "fit", [[metric.get()[1] for metric in fitter.train_metrics], net.weight.data()]


def classifier():
    hidden = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=onp.int64(4), name="hidden")
    active = mx.sym.reshape(mx.sym.tanh(hidden, name="tanh"), (-1, onp.int64(4)), name="reshape")
    scores = mx.sym.FullyConnected(active, num_hidden=2, name="scores")
    return mx.sym.SoftmaxOutput(scores, name="softmax")


@section
def module():
    batches = mx.io.NDArrayIter(noise(12, 3), onp.arange(12) % 2, 4, shuffle=True)
    model = mx.mod.Module(classifier())
    model.fit(batches, num_epoch=2, optimizer_params={"learning_rate": 0.1})
    yield "fit", [model.get_params(), model.predict(batches), model.score(batches, ["acc", "ce"])]
    yield "graph", [node.get("attrs") for node in json.loads(classifier().tojson())["nodes"]]
    yield "shapes", classifier().infer_shape(data=(onp.int64(5), 3))
    yield "types", [onp.dtype(kind).name for kind in classifier().infer_type(data="float64")[0]]
    variable = mx.sym.var("x", shape=(onp.int64(2), 3), lr_mult=onp.float32(0.1))
    yield "variable", [variable.list_attr(), variable.infer_shape()]
    mx.test_utils.check_numeric_gradient(mx.sym.tanh(variable), [noise(2, 3)], atol=1e-2)
    yield (
        "test_utils",
        [
            mx.test_utils.almost_equal(noise(2), noise(2)),
            mx.test_utils.rand_ndarray(mx.test_utils.rand_shape_nd(2)),
            mx.test_utils.rand_ndarray((4, 2), "row_sparse", density=0.5),
        ],
    )


@section
def calibration():
    from mxnet.contrib import quantization

    collector = quantization._LayerHistogramCollector(num_bins=1001, include_layer=["layer"])
    for scale in (1, 0.5, 3):
        output = nd.array(noise(500) * scale)
        collector.collect(b"layer", output.handle)
        output.handle = None  # The collector has freed it.
    histogram = collector.hist_dict["layer"]
    threshold = quantization._get_optimal_threshold(histogram, "int8")[2]
    yield "entropy", [histogram[:2], float(threshold)]


@section
def data_loading():
    dataset = gluon.data.ArrayDataset(noise(7, 2), onp.arange(7))
    doubled = dataset.transform_first(double)
    for name, options in {
        "shuffled": {"shuffle": True},
        "rollover": {"last_batch": "rollover"},
        "threads": {"num_workers": 2, "thread_pool": True},
        "processes": {"num_workers": 2},
    }.items():
        yield name, list(gluon.data.DataLoader(doubled, 3, **options))
    yield "split", gluon.utils.split_and_load(grid(4, 2), [mx.cpu(0), mx.cpu(1)], batch_axis=1)
    onp.savetxt("table.csv", grid(4, 2), delimiter=",")
    Path("table.svm").write_text("1 0:0.5 2:1.5\n0 1:2.5\n")
    iterators = {
        "pad": mx.io.NDArrayIter(grid(5, 2), onp.arange(5), 2),
        "prefetch": mx.io.PrefetchingIter(mx.io.NDArrayIter(grid(4, 2), onp.arange(4), 2)),
        "CSV": mx.io.CSVIter(data_csv="table.csv", data_shape=(onp.int64(2),), batch_size=2),
        "LibSVM": mx.io.LibSVMIter(data_libsvm="table.svm", data_shape=(3,), batch_size=2),
        "buckets": mx.rnn.BucketSentenceIter([[1, 2], [3], [4, 5, 6], [7, 8, 9]], 2, [2, 3]),
    }
    for name, batches in iterators.items():
        yield name, [(batch.data[0].copy(), batch.label[0].copy(), batch.pad) for batch in batches]


def double(x):
    return x * 2


@section
def metrics():
    labels = nd.array(onp.arange(8) % 2)
    for dtype in ["float16", "float32"]:
        scores = nd.softmax(nd.array(noise(8, 2))).astype(dtype)
        large = nd.array(noise(8) * 100, dtype=dtype)
        cases = [
            *((name, scores) for name in ["acc", "f1", "mcc", "pcc", "ce", "nll_loss"]),
            *((name, large) for name in ["mae", "mse", "rmse", "loss", "pearsonr"]),
            (mx.metric.Perplexity(ignore_label=1), scores),
            (mx.metric.TopKAccuracy(2), scores),
            (mx.metric.np(lambda label, output: output.sum(), "custom"), large),
            (mx.metric.np(lambda label, output: (output.sum(), onp.uint8(8)), "pair"), large),
        ]
        for name, outputs in cases:
            metric = mx.metric.create(name)
            for _ in range(200):  # Enough for a sum in float16 to overflow.
                metric.update([labels.astype(dtype)], [outputs])
            yield f"{metric.name} {dtype}", [metric.get(), metric.get_global()]
    accuracy = mx.metric.Accuracy()
    accuracy.update([labels], [labels])
    yield "text", str(accuracy)


def png(pixels):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def picture():
    return onp.random.randint(0, 256, (12, 10, 3)).astype("uint8")


def write_records(name, labels):
    records = mx.recordio.MXIndexedRecordIO(f"{name}.idx", f"{name}.rec", "w")
    for index, label in enumerate(labels):
        header = mx.recordio.IRHeader(0, label, index, 0)
        records.write_idx(index, mx.recordio.pack(header, png(picture())))
    records.close()


def read_records(name):
    records = mx.recordio.MXIndexedRecordIO(f"{name}.idx", f"{name}.rec", "r")
    unpacked = [mx.recordio.unpack(records.read_idx(key)) for key in records.keys]
    return [(header, mx.image.imdecode(body)) for header, body in unpacked]


@section
def images():
    image = mx.image.imdecode(png(picture()))
    yield from evaluated(
        """
        image, mx.image.imresize(image, 5, 6), mx.image.resize_short(image, 6)
        mx.image.center_crop(image, (4, 4)), mx.image.random_crop(image, (4, 6))
        mx.image.random_size_crop(image, (4, 4), (0.3, 0.9), (0.75, 1.3))
        mx.image.imrotate(transforms.ToTensor()(image), 30)
        mx.image.copyMakeBorder(image, 1, 1, 0, 2)
        transforms.Normalize(tuple(noise(3)), tuple(noise(3)))(transforms.ToTensor()(image))
        transforms.RandomResizedCrop(4)(image), transforms.Resize((onp.int64(4), 5))(image)
        """,
        image=image,
        transforms=gluon.data.vision.transforms,
    )
    write_records("classes", [0.0, 1.0, onp.float32(2), 3])
    write_records("boxes", [[2, 5, index, 0.1, 0.2, 0.8, 0.9] for index in range(4)])
    yield "RecordIO", [read_records("classes"), read_records("boxes")]
    yield "dataset", gluon.data.vision.ImageRecordDataset("classes.rec")[1]
    shape = {"batch_size": 2, "data_shape": (3, 8, 8)}
    colours = {"mean": True, "std": True, "brightness": 0.2, "hue": 0.2, "pca_noise": 0.1}
    iterators = {
        "native": mx.io.ImageRecordIter(path_imgrec="classes.rec", **shape),
        "augmented": mx.image.ImageIter(
            path_imgrec="classes.rec", rand_crop=True, rand_resize=True, **shape, **colours
        ),
        "detection": mx.image.ImageDetIter(
            path_imgrec="boxes.rec", rand_crop=1, rand_pad=1, rand_mirror=True, **shape, **colours
        ),
    }
    for name, batches in iterators.items():
        yield name, [(batch.data[0].copy(), batch.label[0].copy()) for batch in batches]


@section
def saving():
    arrays = {dtype: nd.array(grid(2, 3), dtype=dtype) for dtype in DTYPES}
    arrays |= {kind: nd.array(grid(2, 3)).tostype(kind) for kind in ["csr", "row_sparse"]}
    nd.save("arrays.nd", arrays)
    Path("array.pickle").write_bytes(pickle.dumps(arrays["int32"]))
    with mx.np_shape(), mx.np_array():
        npx.save("arrays.npx", [np.array(2.5), np.arange(3) > 0])

    net = convolutional_net()
    net.initialize()
    net.hybridize()
    trainer = gluon.Trainer(net.collect_params(), "adam")
    one_step(net, trainer)
    net.save_parameters("net.params")
    net.export("exported")
    trainer.save_states("trainer.states")

    model = mx.mod.Module(classifier())
    model.fit(mx.io.NDArrayIter(noise(4, 3), onp.arange(4) % 2, 4), num_epoch=1, optimizer="adam")
    model.save_checkpoint("module", 1, save_optimizer_states=True)
    write_records("saved", [1.5, [1, 2, 3]])
    yield from load_saved()


def one_step(net, trainer):
    with autograd.record():
        loss = net(nd.array(grid(2, 1, 6, 6)).sin()) ** 2
    descend(trainer, loss, 2)


def load_saved():
    yield "arrays", [nd.load("arrays.nd"), pickle.loads(Path("array.pickle").read_bytes())]
    with mx.np_shape(), mx.np_array():
        yield "mx.np arrays", npx.load("arrays.npx")
    images = nd.array(grid(2, 1, 6, 6))
    exported = gluon.SymbolBlock.imports("exported-symbol.json", "data", "exported-0000.params")
    yield "exported", exported(images)

    net = convolutional_net()
    net.load_parameters("net.params")
    trainer = gluon.Trainer(net.collect_params(), "adam")
    trainer.load_states("trainer.states")
    one_step(net, trainer)
    yield "resumed training", net(images)

    model = mx.mod.Module.load("module", 1, load_optimizer_states=True)
    batches = mx.io.NDArrayIter(grid(4, 3), onp.arange(4) % 2, 4)
    model.fit(batches, begin_epoch=1, num_epoch=2, optimizer="adam")
    yield "resumed module", model.predict(batches)
    yield "records", read_records("saved")


@extra
def scipy_interface():
    import scipy.sparse

    matrix = scipy.sparse.csr_matrix(grid(2, 3))
    yield "from SciPy", [nd.array(matrix), nd.sparse.array(matrix), nd.sparse.csr_matrix(matrix)]
    yield "to SciPy", nd.sparse.array(matrix).asscipy().toarray()
    yield "coordinates", nd.sparse.csr_matrix((noise(2), ([0, 1], [2, 0])), shape=(2, 3))
    draw = onp.random.random_sample
    yield "chi square", mx.test_utils.chi_square_check(draw, [(0, 0.5), (0.5, 1)], [0.5] * 2, 100)


@extra
def opencv_interface():
    record = mx.recordio.pack_img((0, [1, 2], 7, 0), picture(), quality=3, img_fmt=".png")
    yield "pack_img", mx.recordio.unpack_img(record)


def described(value):
    """Return `value` as JSON data that keeps its type, dtype and shape."""
    if isinstance(value, nd.NDArray):
        return {**described(value.asnumpy()), "type": f"mxnet {type(value).__name__}"}
    if isinstance(value, (onp.ndarray, onp.generic)):
        kind = "numpy array" if isinstance(value, onp.ndarray) else "numpy scalar"
        layout = {"type": kind, "dtype": value.dtype.name, "shape": list(value.shape)}
        return {**layout, "values": value.ravel().tolist()}
    if isinstance(value, (bool, int, float)):
        return {"type": type(value).__name__, "values": [value]}
    if isinstance(value, dict):
        return {key: described(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return {str(index): described(item) for index, item in enumerate(value)}
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"cannot describe {value!r}")


def differences(left, right, where=""):
    if isinstance(left, dict) and isinstance(right, dict):
        for key in {**left, **right}:
            yield from differences(
                left.get(key, "absent"), right.get(key, "absent"), f"{where}/{key}"
            )
    elif not agree(left, right):
        yield f"{where}: {left!s:.200} != {right!s:.200}"


def agree(left, right):
    if not (isinstance(left, list) and isinstance(right, list) and len(left) == len(right)):
        return left == right
    if all(isinstance(value, int) for value in left):
        return left == right
    return onp.allclose(left, right, equal_nan=True, **TOLERANCE)


def results_of(steps):
    for seed in (random.seed, onp.random.seed, mx.random.seed):
        seed(7)
    npx.reset_np()
    return {name: described(value) for name, value in steps()}


def read_results(folder):
    return json.loads((folder / "results.json").read_text(encoding="utf-8"))


def report(found, count):
    print(*found, f"{len(found)} differences in {count} results", sep="\n")
    return bool(found)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("command", choices=["run", "compare", "open"])
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("other", type=Path, nargs="?")
    parser.add_argument("--extras", action="store_true")
    arguments = parser.parse_args()
    folder = arguments.folder
    if arguments.command == "compare":
        left, right = (
            read_results(folder),
            read_results(arguments.other or parser.error("no OTHER")),
        )
        return report(list(differences(left, right)), sum(map(len, left.values())))
    if arguments.command == "open":
        expected = read_results(folder)["saving"]
        os.chdir(folder)
        return report(list(differences(expected, results_of(load_saved))), len(expected))
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    # Printed, so that a caller sees what the next Python or NumPy will break.
    warnings.filterwarnings("default", category=DeprecationWarning, module="mxnet")
    chosen = SECTIONS + EXTRAS * arguments.extras
    results = {steps.__name__: results_of(steps) for steps in chosen}
    (folder / "results.json").write_text(json.dumps(results), encoding="utf-8")
    print(f"mxnet {mx.__version__}, NumPy {onp.__version__}: wrote {folder / 'results.json'}")
    return False


if __name__ == "__main__":
    sys.exit(main())
