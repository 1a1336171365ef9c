"""linux-aarch64 prefixes, the cross compiler and qemu, all from conda-forge."""

import os
from functools import cache

from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root, package_cache_for
from support.commands import run
from support.environments import create_environment, shared_environment


def create_arm_environment(prefix, *specs, channels=()):
    options = ("--platform", "linux-aarch64")
    variables = {"CONDA_OVERRIDE_GLIBC": "2.28", **package_cache_for("linux-aarch64")}
    create_environment(prefix, *specs, channels=channels, options=options, env=variables)
    return prefix


def shared_arm_environment():
    """Return a prefix with what the graph needs, kept between runs. Never write there."""
    specs = ("python=3.13", "openblas", "libgomp", "libstdcxx")
    folder = cache_root() / "test-environments/linux-aarch64"
    return cached_folder(folder, lambda into: create_arm_environment(into / "env", *specs)) / "env"


@cache
def cross_tools():
    specs = ("gxx_linux-aarch64=14", "sysroot_linux-aarch64=2.28", "qemu-execve-aarch64")
    return shared_environment(*specs)


def cross_compiler():
    return cross_tools() / "bin/aarch64-conda-linux-gnu-g++"


def with_cross_tools():
    """The variables with which mxforge finds the cross compiler and qemu by itself."""
    return {"PATH": f"{os.environ['PATH']}:{cross_tools() / 'bin'}", "CXX": None}


def qemu():
    sysroot = cross_tools() / "aarch64-conda-linux-gnu/sysroot"
    return [cross_tools() / "bin/qemu-execve-aarch64", "-L", sysroot]


def under_qemu(*command, env=None, **options):
    # Idle threads spin, which on a busy machine slows training many times over.
    variables = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": None}
    return run(*qemu(), *command, env=variables | (env or {}), **options)


def segment_alignments(file):
    """qemu has 4 KiB pages, so only this shows that a kernel with 64 KiB ones would load a file."""
    rows = run("readelf", "--wide", "--segments", file).stdout.splitlines()
    loads = [row.split() for row in rows if " LOAD " in row]
    assert all((int(row[1], 16) - int(row[2], 16)) % int(row[-1], 16) == 0 for row in loads)
    return {int(row[-1], 16) for row in loads}
