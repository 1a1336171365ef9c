"""The Python package loads the prefix's library, whose BLAS and LAPACK give right values."""

import sys
from pathlib import Path

import mxnet as mx
import numpy as np

library = "Library/bin/libmxnet.dll" if sys.platform == "win32" else "lib/libmxnet.so"
assert Path(mx.base._LIB._name).samefile(Path(sys.prefix, library))

expected = np.random.default_rng(0).random((64, 64)) + 64 * np.eye(64)
matrix = mx.nd.array(expected)
np.testing.assert_allclose(mx.nd.dot(matrix, matrix).asnumpy(), expected @ expected, rtol=1e-5)

if mx.runtime.Features().is_enabled("LAPACK"):
    inverse = mx.nd.linalg.inverse(matrix).asnumpy()
    np.testing.assert_allclose(inverse, np.linalg.inv(expected), atol=1e-7)
