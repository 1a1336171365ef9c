"""Real distccd workers on loopback."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from mxforge.support.files import write_if_changed
from standin import compiled, shared_tree
from support.commands import assert_refused
from support.environments import create_environment

pytestmark = pytest.mark.debian


@pytest.fixture(scope="module")
def workers_prefix():
    """Our compiler in another folder, which distccd can still read after it gives up root."""
    records = Path(sys.prefix, "conda-meta")
    packages = ("gxx", "gcc_impl_linux-64", "binutils_impl_linux-64")
    builds = [next(records.glob(f"{name}-[0-9]*.json")).stem.rsplit("-", 2) for name in packages]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        create_environment(Path(folder, "env"), *map("=".join, builds))
        yield Path(folder, "env")


@pytest.fixture
def worker(serve, workers_prefix):
    """Start distccd with a g++ that first runs the shell command `prologue`."""
    assert shutil.which("distccd"), "run: apt-get install distcc"

    def start(prologue=""):
        compiler, allowed = (workers_prefix.parent / name for name in ("g++", "allowed"))
        compiler.write_text(f'#!/bin/sh\n{prologue}\nexec {workers_prefix}/bin/g++ "$@"\n')
        compiler.chmod(0o755)
        allowed.write_text(f"{compiler}\n")
        return serve(
            *("distccd", "--daemon", "--no-detach", "--jobs", "2", "--nice", "0", "--log-stderr"),
            *("--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", "{port}"),
            env={"PATH": os.environ["PATH"], "DISTCC_CMDLIST": str(allowed)},
        )

    return start


def test_a_worker_gives_the_same_objects_and_fills_the_cache(make, tree, worker, tmp_path):
    code = (shared_tree() / "src/libinfo.cc").read_text()
    write_if_changed(tree / "src/operator/a.cc", code)
    env = {"DISTCC_HOSTS": f"{worker().address}/2,lzo"}
    cache = f"ccache_dir={tmp_path / 'ccache'}"
    shared = make("shared", cache, env=env)
    assert {span["cat"] for span in shared.spans} == {"remote", "compiled"}
    assert "Compiling src/operator/a.cc on 127.0.0.1" in shared.stdout
    assert shared.objects == make("local").objects
    assert not compiled(make("warm", cache))


def test_a_worker_may_die_during_a_build_but_must_be_there_at_the_start(make, worker, tmp_path):
    # The first real file kills the server process that is compiling it.
    dying = worker('case "$*" in *-fno-plt*) kill -9 $PPID $$ ;; esac')
    env = {"DISTCC_HOSTS": dying.address, "CXXFLAGS": "-fno-plt"}
    result = make("build", env=env)
    assert f"the worker {dying.address} failed" in result.stderr
    assert len(result.objects) == len(compiled(result)) > 4
    dying.stop()
    assert_refused(make("again", env=env, check=False), f"{dying.address} (DISTCC_HOSTS) cannot")


def test_a_worker_with_another_compiler_is_refused(make, worker, tmp_path):
    other = worker('set -- "$@" -fno-ident')
    result = make("build", env={"DISTCC_HOSTS": other.address}, check=False)
    assert_refused(result, "not the same compiler")
