"""Loads the library of swish.cpp, and prints the operator's values and gradients."""

import sys
from pathlib import Path

import mxnet as mx

if len(sys.argv) != 2:
    sys.exit(f"usage: {sys.argv[0]} LIBRARY")
mx.library.load(str(Path(sys.argv[1]).absolute()), verbose=False)

x = mx.nd.array([-1, 0, 2])
x.attach_grad()
with mx.autograd.record():
    y = mx.nd.swish(x, beta=1.5)
y.backward()

for row in zip(x.asnumpy(), y.asnumpy(), x.grad.asnumpy(), strict=True):
    print("x {:.4f}  swish {:.4f}  gradient {:.4f}".format(*row))
