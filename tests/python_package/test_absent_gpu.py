"""A program can try the GPU, and else use the CPU. The GPUs here are simulated."""

from pathlib import Path

import pytest

from support.gpus import DRIVER_TOO_OLD, simulated_gpus

SAVE = """
import mxnet as mx, pickle
x = mx.nd.array([[1, 0], [0, 2]])
kinds = [x, x.astype("float16"), x.tostype("csr"), x.tostype("row_sparse"), x.astype("int64")]
arrays = [array.copyto(mx.gpu(number)) for array in kinds for number in (3, 0)]
mx.nd.save("classic", arrays)
pickle.dump(arrays, open("pickled", "wb"))
mx.npx.set_np()
mx.npx.save("numpy", [mx.np.array(values, ctx=mx.gpu(3)) for values in (5, [], [6])])
"""
LOAD = """
import mxnet as mx, pickle
buffer, pickled = open("classic", "rb").read(), open("pickled", "rb").read()
for arrays in mx.nd.load("classic"), mx.nd.load_frombuffer(buffer), pickle.loads(pickled):
    print([x.ctx for x in arrays], [x.copyto(mx.cpu()).asnumpy().tolist() for x in arrays])
mx.npx.set_np()
print([(x.ctx, x.tolist()) for x in mx.npx.load("numpy")])
"""


def assert_every_way_raises(prefix, number, reason, variables=None):
    program = Path(__file__).with_name("inside") / "absent_gpu.py"
    *ways, last = prefix.python(program, number, env=variables).stdout.splitlines()
    endings = {line.partition(": ")[2] for line in ways}
    assert endings == {f"found no GPU number {number}: {reason}"}
    assert last == "the CPU gives 4.0"


def test_a_library_without_cuda(newest):
    assert_every_way_raises(newest, 0, "this libmxnet was built without CUDA")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "driver_error", "reason"),
    [
        (0, 0, "the driver says: no CUDA-capable device is detected"),
        (1, 0, "there is only GPU 0"),
        (4, 0, "there are only GPUs 0 to 3"),
        (
            0,
            DRIVER_TOO_OLD,
            "the driver says: CUDA driver version is insufficient for CUDA runtime version",
        ),
    ],
)
def test_a_library_with_cuda(count, driver_error, reason, newest):
    assert_every_way_raises(newest, count, reason, simulated_gpus(count, driver_error=driver_error))


@pytest.mark.slow
def test_arrays_that_were_saved_on_an_absent_gpu_load_on_the_cpu(newest, tmp_path):
    newest.python("-c", SAVE, env=simulated_gpus(4), cwd=tmp_path)
    *classic, numpy = newest.python(
        "-c", LOAD, env=simulated_gpus(1), cwd=tmp_path
    ).stdout.splitlines()
    values = [[[1.0, 0.0], [0.0, 2.0]]] * 8 + [[[1, 0], [0, 2]]] * 2
    assert classic == [f"[{', '.join(['cpu(0), gpu(0)'] * 5)}] {values}"] * 3
    assert numpy == "[(cpu(0), 5.0), (cpu(0), []), (cpu(0), [6.0])]"
