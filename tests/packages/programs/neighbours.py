"""Imports the modules named as arguments, in that order, and computes with each."""

import importlib
import sys
from pathlib import Path

modules = {name: importlib.import_module(name) for name in sys.argv[1:]}
mx, cv2, xgboost, linalg = (modules[name] for name in ("mxnet", "cv2", "xgboost", "scipy.linalg"))
np = importlib.import_module("numpy")

random = np.random.default_rng(0)
matrix = random.normal(size=(200, 200))
inverse = mx.nd.linalg.inverse(mx.nd.array(matrix, dtype="float64")).asnumpy()
np.testing.assert_allclose(inverse, linalg.inv(matrix), atol=1e-8)

# libmxnet may hold an OpenCV of its own, which must not answer cv2's calls, or the reverse.
image = random.integers(0, 256, size=(16, 16, 3), dtype=np.uint8)
png = cv2.imencode(".png", image)[1]
np.testing.assert_array_equal(mx.image.imdecode(png.tobytes(), to_rgb=False).asnumpy(), image)
np.testing.assert_array_equal(cv2.imdecode(png, cv2.IMREAD_COLOR), image)

# XGBoost has its own dmlc-core.
table = xgboost.DMatrix(matrix, label=matrix[:, 0] > 0)
booster = xgboost.train({"objective": "binary:logistic", "nthread": 2}, table, 5)
assert np.mean((booster.predict(table) > 0.5) == (matrix[:, 0] > 0)) > 0.95

mapped = {
    Path(line.split(maxsplit=5)[-1]) for line in Path("/proc/self/maps").read_text().splitlines()
}
print(
    *sorted(path.name for path in mapped if path.name.startswith(("libgomp", "libomp", "libiomp")))
)
