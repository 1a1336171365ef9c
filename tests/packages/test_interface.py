"""What the installed libmxnet shows of itself to the C++ program that links it."""

import re
import signal

import pytest

from support.apache import apache_package
from support.commands import run
from support.consumers import PROGRAMS, pkg_config
from support.environments import shared_environment
from support.mock_library import exported_symbols

NEIGHBOURS = {
    "libprotobuf": "protobuf",
    "libpng": "png",
    "libtiff": "tiff",
    "libjpeg-turbo": "jpeg",
    "zeromq": "zmq",
    "zlib": "z",
    "onednn": "dnnl",
    "libxgboost=*=cpu*": "xgboost",
}


def test_the_whole_c_api_is_exported_and_no_other_project(dev_prefix):
    exported = exported_symbols(dev_prefix / "lib/libmxnet.so")
    original = exported_symbols(apache_package() / "libmxnet.so")
    c_api = {name for name in original if name.startswith(("MX", "NN"))}
    assert len(c_api) > 250
    assert {name for name in exported if not name.startswith("_Z")} == c_api
    names = run("c++filt", "--no-params", input="\n".join(exported - c_api)).stdout.splitlines()
    owners = {re.match(r"([\w -]+ (for|to) )?(\w+)", name)[3] for name in names}
    own_classes = {name for name in owners if name.startswith(("MX", "NN"))}
    assert owners - own_classes == {"mxnet", "nnvm", "mshadow", "dmlc"}


@pytest.fixture(scope="module")
def neighbours(dev_prefix, tmp_path_factory):
    """Return an object file that uses them all, and the flags that link them."""
    prefix, output = shared_environment(*NEIGHBOURS), tmp_path_factory.mktemp("cpp") / "main.o"
    includes = (f"-I{prefix}/include", f"-I{dev_prefix}/include")
    run("g++", "-std=c++17", "-c", *includes, PROGRAMS / "neighbours.cpp", "-o", output)
    libraries = [f"-l{name}" for name in NEIGHBOURS.values()]
    search = (f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined")
    return output, [*search, *libraries]


@pytest.mark.parametrize("order", [1, -1], ids=["mxnet first", "mxnet last"])
def test_newer_copies_of_its_own_libraries_work_beside_it(dev_prefix, neighbours, tmp_path, order):
    main, theirs = neighbours
    first, last = [pkg_config(dev_prefix, "--libs", "mxnet"), theirs][::order]
    run("g++", main, *first, *last, "-o", tmp_path / "app")
    assert run("env", "-i", tmp_path / "app", cwd=tmp_path).stdout == "ok\n"


def test_dmlc_streams_and_errors_still_reach_internal_consumers(dev_prefix, tmp_path):
    flags = pkg_config(dev_prefix, "--cflags", "--libs", "mxnet-internal")
    run("g++", PROGRAMS / "records.cpp", *flags, "-o", tmp_path / "app")
    assert run(tmp_path / "app", cwd=tmp_path).stdout == "record\n"


def test_a_crash_ends_the_program_by_its_signal(dev_prefix, tmp_path):
    flags = pkg_config(dev_prefix, "--cflags", "--libs", "mxnet")
    run("gcc", PROGRAMS / "crash.c", *flags, "-o", tmp_path / "app")
    raised = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT)
    expected = {"fault": -signal.SIGSEGV, "thread": -signal.SIGSEGV, **{+n: -n for n in raised}}
    assert expected == {
        way: run(tmp_path / "app", way, check=False, cwd=tmp_path).returncode for way in expected
    }
