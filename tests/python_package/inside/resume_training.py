"""Trains for three steps and saves, or loads; then prints the weights after three more steps.

It runs on MXNet 1.0 with Python 2.7 too.
"""

import json
import sys

import mxnet as mx

OPTIMIZERS = ["sgd", "nag", "adam", "adagrad", "rmsprop", "adadelta", "ftrl", "adamax", "nadam"]


def train(net, trainer):
    for _ in range(3):
        with mx.autograd.record():
            loss = (net(mx.nd.array([[1, 2, 3], [0, 1, -1]])) - 1) ** 2
        loss.backward()
        trainer.step(2)


def weights_in_the_end(name, action):
    # Its parameters are not in the order of their names, and some have the same shape.
    net = mx.gluon.nn.Sequential()
    net.add(mx.gluon.nn.Dense(2, in_units=3, prefix="z_"))
    net.add(mx.gluon.nn.Dense(2, in_units=2, prefix="a_"))
    net.initialize(mx.init.Constant(0.5))
    options = {"learning_rate": 0.01, "lr_scheduler": mx.lr_scheduler.FactorScheduler(2, 0.5)}
    if name in ("sgd", "nag"):
        options["momentum"] = 0.9
    if name == "nag":
        # Its old and new formulas agree only while the rate stays the same.
        del options["lr_scheduler"]
    if name == "sgd" and hasattr(mx.lr_scheduler, "PolyScheduler"):
        options["lr_scheduler"] = mx.lr_scheduler.PolyScheduler(9)
    trainer = mx.gluon.Trainer(net.collect_params(), name, options)
    if action == "save":
        train(net, trainer)
        net.collect_params().save(name + ".params")
        trainer.save_states(name + ".states")
    else:
        net.collect_params().load(name + ".params")
        trainer.load_states(name + ".states")
    train(net, trainer)
    return net[0].weight.data().asnumpy().ravel().tolist()


print(json.dumps({name: weights_in_the_end(name, sys.argv[1]) for name in OPTIMIZERS}))
