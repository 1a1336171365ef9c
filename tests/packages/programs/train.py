"""Fits y = 2a - 3b + 1 with Gluon, and checks the coefficients."""

import mxnet as mx
import numpy as np

data = mx.nd.array([[0, 0], [1, 0], [0, 1], [1, 1]])
label = mx.nd.array([1, 3, -2, 0])
line = mx.gluon.nn.Dense(1)
line.initialize()
trainer = mx.gluon.Trainer(line.collect_params(), "sgd", {"learning_rate": 0.8})
for _ in range(200):
    with mx.autograd.record():
        loss = mx.gluon.loss.L2Loss()(line(data), label)
    loss.backward()
    trainer.step(len(data))
np.testing.assert_allclose(line.weight.data().asnumpy(), [[2, -3]], atol=1e-3)
np.testing.assert_allclose(line.bias.data().asnumpy(), [1], atol=1e-3)
