"""The installed example of a custom operator, built and shipped as its page says."""

import math
import re

import pytest

from mxforge.support.paths import project_root
from support.bundles import assert_self_contained, moved_bundle
from support.commands import run
from support.consumers import output_of
from support.packages import built_channel, installed
from support.windows import create_windows_environment, mingw, under_wine, windows_path

EXAMPLE = "share/mxnet/examples/custom_operator"


def swish(x, beta=1.5):
    return x / (1 + math.exp(-beta * x))


EXPECTED = "\n".join(
    f"x {x:.4f}  swish {swish(x):.4f}  gradient {(swish(x + 1e-6) - swish(x - 1e-6)) / 2e-6:.4f}"
    for x in (-1, 0, 2)
)


@pytest.fixture(scope="module")
def prefix(channel):
    return installed(channel, "mxnet-cpp-dev", "mxnet")


def build_example(root, folder, *flags):
    flags += (f"-DCMAKE_PREFIX_PATH={root}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
    run("cmake", "-S", root / EXAMPLE, "-B", folder, "-G", "Ninja", *flags)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def build(prefix, tmp_path_factory):
    return build_example(prefix, tmp_path_factory.mktemp("operators"))


def test_one_library_serves_cpp_and_python(prefix, build):
    library = build / "libswish.so"
    assert output_of(build / "use_swish", library) == EXPECTED
    assert output_of(prefix / "bin/python", prefix / EXAMPLE / "use_swish.py", library) == EXPECTED
    assert "libmxnet" not in run("patchelf", "--print-needed", library).stdout
    assert EXPECTED in (project_root() / "docs/operators.md").read_text()


def test_two_libraries_a_saved_model_and_the_operators_own_errors(prefix, build, tmp_path):
    source = (prefix / EXAMPLE / "swish.cpp").read_text().replace("OP(swish)", "OP(second)")
    support, second = prefix / "share/mxnet/src/lib_api.cc", tmp_path / "second.so"
    flags = ("-shared", "-fPIC", f"-I{prefix}/include", "-D_GLIBCXX_USE_CXX11_ABI=0")
    run("g++", *flags, support, "-xc++", "-", "-o", second, input=source)
    script = """if True:
        import sys, mxnet as mx
        for library in sys.argv[1:]:
            mx.library.load(library, False)
        net = mx.sym.load_json(mx.sym.second(mx.sym.swish(mx.sym.var("x"), beta=2)).tojson())
        print(net.eval(x=mx.nd.ones(1))[0].asscalar())
        for dtype, beta in ("float32", "much"), ("float64", 1):
            try:
                mx.nd.swish(mx.nd.ones(1, dtype=dtype), beta=beta)
            except mx.MXNetError as error:
                print(error)
    """
    printed = output_of(prefix / "bin/python", "-c", script, build / "libswish.so", second)
    assert float(printed.split()[0]) == pytest.approx(swish(swish(1, 2), 1))
    assert re.search("beta must be a number, not 'much'.*only float32", printed, re.DOTALL)


def test_a_bundle_holds_the_operators_and_mxnets_licences(prefix, build, tmp_path):
    program = moved_bundle(build / "use_swish", tmp_path, "--include", build / "libswish.so")
    assert_self_contained(program)
    assert output_of(program, "libswish.so") == EXPECTED
    assert (program.parent / "licenses/libopenblas/LICENSE").is_file()
    assert_has_the_texts_of_its_notice(program.parent, "libjpeg-turbo", "LGPL-3.0", "MPL-2.0")


def assert_has_the_texts_of_its_notice(bundle, *some):
    folder = bundle / "licenses/libmxnet/mxnet"
    named = set(re.findall(r"\[(\S+?)\]", (folder / "NOTICE").read_text()))
    assert {"Apache-2.0", "libpng", "zlib", "IJG", *some} < named
    assert {*named, "NOTICE"} == {path.name for path in folder.iterdir()}


@pytest.mark.slow
@pytest.mark.debian
def test_the_same_on_windows(tmp_path):
    prefix, channel = tmp_path / "env", built_channel("cpu", "prebuilt", "win64")
    packages = ("mxnet-cpp-dev", "mxnet", "python=3.13", "libstdcxx")
    root = create_windows_environment(prefix, *packages, channels=[channel.as_uri()]) / "Library"
    cross = ("-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_CXX_COMPILER={mingw()}")
    build = build_example(root, tmp_path / "build", *cross)
    options = ("--include", build / "libswish.dll", "--library-dir", root / "bin")
    # 1.7.0's fault at exit shows under a long path.
    (deep := tmp_path / ("long" * 20)).mkdir()
    program = moved_bundle(build / "use_swish.exe", deep, *options)
    assert under_wine(program, "libswish.dll").stdout.strip() == EXPECTED
    assert_has_the_texts_of_its_notice(program.parent, "JasPer")
    script = (root / EXAMPLE / "use_swish.py", windows_path(build / "libswish.dll"))
    assert under_wine(prefix / "python.exe", *script, prefix=prefix).stdout.strip() == EXPECTED
