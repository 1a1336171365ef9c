"""What the patches change on purpose, and so a comparison with the wheel cannot show."""

import pytest

FILES = ["check_saving.py", "check_models.py", "check_workers.py", "check_pictures.py"]

PROGRAM = """
import mxnet as mx, numpy

rows = mx.nd.ones((3, 2)).tostype("row_sparse")
print(rows.retain(mx.nd.array([1])).asnumpy().sum(axis=1).tolist())

print(type(mx.nd.ones((1, 1)).asscalar()).__name__)

x = mx.np.array([2, 4])
x.attach_grad()
with mx.autograd.record():
    y = numpy.divide(numpy.float32(8), x)
y.backward()
print(y.tolist(), x.grad.tolist())

for name in ["mirr", "npv", "pmt", "ppmt", "pv", "rate"]:
    try:
        getattr(mx.np.fallback, name)(0.1, x)
    except RuntimeError as error:
        print(f"numpy_financial.{name}" in str(error), end=" ")
"""

# No __main__ guard, and a transform that cannot be pickled: both need fork.
WORKERS = """
import mxnet as mx

dataset = mx.gluon.data.SimpleDataset(range(4)).transform(lambda n: n * 2)
print([batch.asnumpy().tolist() for batch in mx.gluon.data.DataLoader(dataset, 2, num_workers=1)])
"""


def test_calls_that_fail_on_the_wheel(newest):
    assert newest.python("-c", PROGRAM).stdout.splitlines() == [
        "[0.0, 2.0, 0.0]",
        "float32",
        "[4.0, 2.0] [-2.0, -0.5]",
        "True " * 6,
    ]


@pytest.mark.parametrize("file", FILES)
def test_with_todays_python(file, todays_tools):
    todays_tools.check(file)


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_with_the_oldest_python(file, older_tools):
    older_tools.check(file)


@pytest.mark.slow
def test_data_workers_fork_on_python_3_14(prefix_with, tmp_path):
    (tmp_path / "train.py").write_text(WORKERS)
    result = prefix_with("python=3.14 numpy").python(tmp_path / "train.py", timeout=300)
    assert result.stdout == "[[0, 2], [4, 6]]\n"
