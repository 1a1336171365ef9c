"""Loads the library of swish.cpp, and prints the operator's values and gradients."""

import ctypes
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

if sys.platform == "win32":  # MXNet 1.7.0 can abort as it unloads the library, so leave first.
    sys.stdout.flush()
    ctypes.windll.kernel32.TerminateProcess(ctypes.c_void_p(-1), 0)
