"""Copying a model, binding it, reshaping its arrays, and resuming its training."""

import copy
import pickle

import mxnet as mx
import numpy as np
import pytest
from mxnet.gluon import nn

X = mx.nd.arange(6).reshape((2, 3))
each_way_of_copying = pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))], ids=["copy", "pickle"]
)


def network():
    mx.random.seed(1)
    net = nn.HybridSequential()
    net.add(nn.Dense(4, "tanh", in_units=3), nn.Dense(2, in_units=4))
    net.initialize()
    return net


def train(net, trainer, steps, x=X):
    for _ in range(steps):
        with mx.autograd.record():
            loss = (net(x) - 1) ** 2
        loss.backward()
        trainer.step(2)
    return net(x).asnumpy()


def descent(net, **options):
    return mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.1}, **options)


@each_way_of_copying
@pytest.mark.parametrize("kind", ["plain", "hybridized", "static", "imported", "kvstore"])
def check_a_copy_computes_and_learns_as_the_original_does(kind, duplicate):
    net = network()
    net.hybridize(kind != "plain", static_alloc=kind == "static")
    if kind == "imported":
        data = mx.sym.var("data")
        net = mx.gluon.SymbolBlock(net(data), data, net.collect_params())
    trainer = descent(net, kvstore=mx.kv.create() if kind == "kvstore" else None)
    before = train(net, trainer, 1)
    other = duplicate(net)
    assert (other(X).asnumpy() == before).all()
    learnt = train(other, descent(other), 2)
    assert (net(X).asnumpy() == before).all() and (learnt != before).all()
    np.testing.assert_allclose(train(net, trainer, 2), learnt, rtol=1e-5)


@each_way_of_copying
def check_a_copy_in_numpy_mode(duplicate):
    with mx.util.np_shape(), mx.util.np_array():
        net, x = network(), X.as_np_ndarray()
        net.hybridize()
        net(x)
        other = duplicate(net)
        assert type(other(x)) is mx.np.ndarray
        assert (train(other, descent(other), 2, x) == train(net, descent(net), 2, x)).all()


def check_two_variables_of_one_name_get_their_own_arrays():
    def doubled(name):
        weight = mx.sym.var(name)
        return mx.sym.Convolution(
            mx.sym.var("x"), weight, kernel=(1, 1), num_filter=1, no_bias=True
        )

    net = doubled("left") - doubled("right")
    values = [mx.nd.full((1, 1, 1, 1), value) for value in (5, 2, 3, 2)]
    assert net.bind(mx.cpu(), values, grad_req="null").forward()[0].asscalar() == 4
    for request in ("null", "write"):
        executor = net.simple_bind(mx.cpu(), request, x=(1, 1, 1, 1))
        for array, value in zip(executor.arg_arrays, values, strict=True):
            array[:] = value
        assert executor.forward()[0].asscalar() == 4


@pytest.mark.parametrize(
    ("codes", "reverse", "shape"),
    [
        ((-4, 1, 2, -1, 2), False, (1, 2, 12, 2)),
        ((-2, -1), False, (2, 4, 6, 1)),
        ((0, -4, -1, 2, -2), False, (2, 2, 2, 6)),
        ((-1, -2), True, (1, 2, 4, 6)),
    ],
)
def check_reshape_infers_the_right_axis(codes, reverse, shape):
    x = mx.nd.zeros((2, 4, 6))
    view = x.reshape(codes, reverse=reverse)
    view += 1
    assert (view.shape, x.sum().asscalar()) == (shape, 48)


# What the pickles of MXNet 1.0 to 1.3 lack. test_old_states.py has real ones.
ADDED = ["_all_index_update_counts", "aggregate_num", "allow_np_array", "lazy_update"]
ADDED_TO_SCHEDULES = ["warmup_steps", "warmup_mode", "final_lr", "max_steps"]
SCHEDULES = {
    "sgd": lambda: mx.lr_scheduler.PolyScheduler(9),
    "adam": lambda: None,
    "rmsprop": lambda: mx.lr_scheduler.FactorScheduler(2, 0.5),
}


@pytest.mark.parametrize("device", [0, 1])
@pytest.mark.parametrize("old_order", [list, sorted])
@pytest.mark.parametrize("name", SCHEDULES)
def check_older_states_resume_where_they_stopped(name, old_order, device, tmp_path):
    def trainer_of(parameters):
        return mx.gluon.Trainer(parameters, name, {"lr_scheduler": SCHEDULES[name]()})

    net, file = network(), tmp_path / "states"
    parameters = net.collect_params()
    trainer = trainer_of([parameters[key] for key in old_order(parameters.keys())])
    train(net, trainer, 3)
    trainer.save_states(str(file))
    states, optimizer = pickle.loads(file.read_bytes())
    for attribute in ADDED:
        vars(optimizer).pop(attribute, None)
    for attribute in ADDED_TO_SCHEDULES if optimizer.lr_scheduler else []:
        vars(optimizer.lr_scheduler).pop(attribute, None)
    file.write_bytes(pickle.dumps((states, optimizer)))

    other = network()
    net.save_parameters(f"{tmp_path}/weights")
    other.load_parameters(f"{tmp_path}/weights")
    other.collect_params().reset_ctx(mx.cpu(device))
    resumed = trainer_of(other.collect_params())
    resumed.load_states(str(file))
    actual = train(other, resumed, 3, X.copyto(mx.cpu(device)))
    np.testing.assert_allclose(actual, train(net, trainer, 3), rtol=1e-5)
