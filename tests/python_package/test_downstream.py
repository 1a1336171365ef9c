"""Other people's packages and tools on ours, installed as docs/python.md says."""

import os
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from mxforge.support.paths import project_root
from support.commands import run

MANUAL = project_root() / "docs/python.md"
GLUONCV_NEEDS = "setuptools tqdm matplotlib portalocker pillow scipy yacs pandas pyyaml autocfg"
INSTALLS = {
    "gluonts": ("pytest setuptools gluonts==0.17.0",),
    "gluoncv": (
        f"pytest onnx onnxruntime opencv-python-headless {GLUONCV_NEEDS}",
        "--no-deps gluoncv==0.10.5.post0",
    ),
    "sockeye": (
        "pytest numpy<2.4 pyyaml portalocker sacrebleu==1.4.14",
        "--no-deps sockeye==2.3.24",
    ),
}
# A server or the scheduler stays inside `import mxnet`.
WORKER = """
import mxnet as mx
store, total = mx.kv.create("dist_sync"), mx.nd.zeros(2)
store.init("sum", total)
store.push("sum", mx.nd.ones(2) * (store.rank + 1))
store.pull("sum", total)
print(total.asnumpy().tolist())
"""


def replace_numpys_old_names(prefix):
    """Run the manual's command, on a copy of GluonCV since the installed one is shared."""
    link = prefix.site_packages / "gluoncv"
    shared = link.resolve()
    link.unlink()
    shutil.copytree(shared, link)
    (command,) = re.findall(r"^find .*gluoncv.*", MANUAL.read_text(), re.MULTILINE)
    run("sh", "-c", command, env={"PATH": f"{prefix.path}/bin:{os.environ['PATH']}"})


def test_the_manuals_program_prints_what_it_says(newest, tmp_path):
    program, output = re.findall(
        r"```python\n(.*?)```\s+It prints `(.*?)`", MANUAL.read_text(), re.DOTALL
    )[0]
    assert newest.python("-c", program, cwd=tmp_path).stdout == f"{output}\n"


@pytest.mark.slow
@pytest.mark.parametrize("package", INSTALLS)
def test_a_small_model_trains(package, prefix_with):
    prefix = prefix_with("python=3.13", pip=INSTALLS[package])
    if package == "gluoncv":
        replace_numpys_old_names(prefix)
    prefix.check("check_downstream.py", "-k", package)


@pytest.mark.slow
def test_dist_sync_sums_over_two_workers(newest):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    cluster = {"DMLC_NUM_SERVER": 1, "DMLC_NUM_WORKER": 2, "DMLC_PS_ROOT_PORT": port}
    cluster |= dict.fromkeys(["DMLC_PS_ROOT_URI", "DMLC_NODE_HOST"], "127.0.0.1")

    def play(role):
        return newest.python("-c", WORKER, env={**cluster, "DMLC_ROLE": role}, timeout=120).stdout

    with ThreadPoolExecutor(4) as pool:
        printed = list(pool.map(play, ["scheduler", "server", "worker", "worker"]))
    assert printed == ["", "", "[3.0, 3.0]\n", "[3.0, 3.0]\n"]
