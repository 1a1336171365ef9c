"""Windows prefixes, MinGW and Wine for tests. Whatever calls `under_wine` is marked `debian`."""

import shutil
from functools import cache

from mxforge.loader import wine
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root, package_cache_for
from support.commands import run
from support.environments import create_environment, shared_environment


def create_windows_environment(prefix, *specs, channels=()):
    """Install win-64 packages, laid out as a client on Windows would."""
    options = ("--platform", "win-64")
    variables = {"CONDA_OVERRIDE_WIN": "10", **package_cache_for("win-64")}
    create_environment(prefix, *specs, channels=channels, options=options, env=variables)
    # A client on Linux puts noarch packages in lib/, which to Wine would hide Lib/.
    for misplaced in prefix.glob("lib/python*/site-packages"):
        shutil.copytree(misplaced, prefix / "Lib/site-packages", dirs_exist_ok=True)
    shutil.rmtree(prefix / "lib", ignore_errors=True)
    return prefix


def shared_windows_environment(*specs):
    """Return a win-64 prefix with conda-forge's `specs`, kept between runs. Never write there."""
    folder = cache_root() / "test-environments" / "-".join(["win-64", *specs])
    return (
        cached_folder(folder, lambda into: create_windows_environment(into / "env", *specs)) / "env"
    )


@cache
def mingw(program="g++"):
    return shared_environment("gxx_win-64=14") / f"bin/x86_64-w64-mingw32-{program}"


def under_wine(*command, prefix=None, path=(), env=None, timeout=600, **options):
    """Run a Windows program with the PATH that activating `prefix` gives, and no more."""
    folders = [*path, *((prefix, prefix / "Library/bin") if prefix else ())]
    variables = {**wine.variables(), "WINEPATH": ";".join(map(windows_path, folders)) or None}
    # Idle threads spin, which on a busy machine slows training many times over.
    variables |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    variables |= {"PYTHONPATH": None, "CONDA_PREFIX": None, "MXNET_SOURCE": None, **(env or {})}
    return run("wine", *command, env=variables, input="", timeout=timeout, **options)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")
