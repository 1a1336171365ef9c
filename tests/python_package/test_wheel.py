"""`mxforge build --wheel`, and its wheel in a plain venv."""

import os
import sys
import zipfile
from pathlib import Path

import pytest

from mxforge.staging.wheel import runtime_licenses
from support import arm
from support.commands import assert_refused, mxforge, run
from support.environments import shared_environment
from support.im2rec import assert_packs_pictures
from support.packages import installed, packages_in
from support.tour import assert_same_tour

pytestmark = pytest.mark.slow

LOADED = """
import mxnet
print(mxnet.libinfo.find_include_path())
for file in {line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps")}:
    print(file)
"""
# A gradient through BLAS, and a factor from LAPACK.
COMPUTE = """
import mxnet as mx
x = mx.nd.array([[4, 2], [2, 5]])
x.attach_grad()
with mx.autograd.record():
    y = mx.nd.dot(x, mx.nd.full((2, 2), 3))
y.backward()
print(x.grad.asnumpy().tolist(), mx.nd.linalg.potrf(x).asnumpy().tolist())
"""


@pytest.fixture(scope="module")
def channel(tmp_path_factory):
    kept = os.environ.get("MXFORGE_TEST_CHANNELS") or tmp_path_factory.mktemp("channels")
    folder = Path(kept, "with-wheel")
    if not (folder / "wheels").exists():
        mxforge("build", "--wheel", "--output-folder", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(channel):
    (file,) = (channel / "wheels").iterdir()
    return file


def test_the_wheel_holds_the_packages_files_and_every_licence(wheel, channel):
    assert wheel.name == "mxnet-1.9.1+mxforge-py3-none-manylinux_2_17_x86_64.whl"
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
    packages = packages_in(channel)

    def within(folder, files):
        return {name.removeprefix(folder) for name in files if name.startswith(folder)}

    headers = within("include/", packages["mxnet-cpp-dev"].files)
    code = within("site-packages/mxnet/", packages["mxnet"].files)
    assert {"tools/im2rec.py", "ndarray/gen_op.pyi"} < code and "mxnet-cpp/op.h" in headers
    libraries = {"libmxnet.so", "libmxnet-mends.so"}
    assert within("mxnet/", names) == {*libraries, *code, *(f"include/{h}" for h in headers)}
    assert within("mxnet-1.9.1+mxforge.dist-info/licenses/", names) == {
        *within("licenses/stage/licenses/", packages["libmxnet"].info),
        *(f"runtime/{name}" for name in runtime_licenses()),
    }
    assert '"manylinux_2_17_x86_64"' in run("auditwheel", "show", wheel).stdout


@pytest.mark.parametrize("python", ["3.10", "3.14"])
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_tour_in_a_plain_venv(installer, python, wheel, plain_venv, baseline_with_extras):
    venv = plain_venv(python)
    interpreter, folder = venv.path / "bin/python", venv.path.parent
    wanted = ("--python", interpreter, wheel, "scipy", "opencv-python-headless")
    if installer == "pip":
        run(sys.executable, "-m", "pip", *wanted[:2], "install", "--no-compile", *wanted[2:])
    else:
        run(shared_environment("uv") / "bin/uv", "pip", "install", *wanted)

    headers, *mapped = venv.python("-c", LOADED).stdout.splitlines()
    assert Path(headers, "mxnet/c_api.h").is_file()
    for name in ("libmxnet", "libopenblas", "libgomp"):
        files = [Path(file) for file in mapped if name in file]
        assert files and all(file.is_relative_to(venv.path) for file in files), files
    assert_same_tour(venv, baseline_with_extras, folder / "tour", "--extras")
    assert_packs_pictures(interpreter, [venv.path / "bin/im2rec.py"], folder)


def test_the_conda_package_has_the_command_too(channel):
    command = installed(channel, "mxnet") / "bin/im2rec.py"
    assert_refused(run(command, "--help", check=False), "needs OpenCV")


def test_the_wheel_for_arm_computes_under_qemu(tmp_path):
    mxforge("build", "cpu", "prebuilt", "aarch64", "--wheel", "--no-test", cwd=tmp_path)
    (file,) = tmp_path.glob("dist/wheels/*-manylinux_2_17_aarch64.whl")
    installed_in = tmp_path / "site-packages"
    for_arm = ("--platform", "manylinux_2_28_aarch64", "--platform", "manylinux_2_17_aarch64")
    pip = (sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--python-version=3.13")
    run(*pip, *for_arm, "--target", installed_in, file)
    for library in installed_in.glob("mxnet*/*.so*"):
        assert min(arm.segment_alignments(library)) >= 2**16
    python = arm.shared_arm_environment() / "bin/python"
    printed = arm.under_qemu(python, "-c", COMPUTE, env={"PYTHONPATH": installed_in}).stdout
    assert printed == "[[6.0, 6.0], [6.0, 6.0]] [[2.0, 0.0], [1.0, 2.0]]\n"
