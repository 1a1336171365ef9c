"""The Python package trains on the prefix's library, and BLAS and LAPACK give right values."""

import sys
from pathlib import Path

import mxnet as mx
import numpy as np

library = "Library/bin/libmxnet.dll" if sys.platform == "win32" else "lib/libmxnet.so"
assert Path(mx.base._LIB._name).samefile(Path(sys.prefix, library))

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

if mx.runtime.Features().is_enabled("LAPACK"):
    lower = np.tril(np.arange(1.0, 17.0).reshape(4, 4))
    factor = mx.nd.array(lower, dtype="float64")
    square = mx.nd.linalg.gemm2(factor, factor, transpose_b=True)
    np.testing.assert_allclose(mx.nd.linalg.potrf(square).asnumpy(), lower, atol=1e-9)
