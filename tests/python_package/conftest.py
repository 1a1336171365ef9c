"""Prefixes laid out as conda would lay them out, around a staged package and the real library."""

import functools
import hashlib
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from mxforge.fetch.patches import patch_files
from mxforge.opgen import load_registry, read_library
from mxforge.staging.python_package import additions_to, stage_python_package
from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root, project_root
from support.apache import apache_package
from support.commands import run
from support.environments import shared_environment
from support.library import mended_library
from support.tour import EXTRAS, TOUR, unpatched

NO_VARIABLES = {
    **dict.fromkeys(["PYTHONPATH", "LD_LIBRARY_PATH", "MXNET_LIBRARY_PATH", "MXNET_INCLUDE_PATH"]),
    "OMP_NUM_THREADS": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
INSIDE = Path(__file__).with_name("inside")
INSTALLER_FILES = ("pip", "wheel", "setuptools", "pkg_resources", "_distutils", "distutils")


@dataclass(frozen=True)
class Prefix:
    """An environment with a Python of its own."""

    path: Path

    @property
    def site_packages(self):
        return next(self.path.glob("lib/python3*/site-packages"))

    def python(self, *arguments, env=None, **options):
        variables = {**NO_VARIABLES, **(env or {})}
        return run(self.path / "bin/python", *arguments, env=variables, **options)

    def check(self, file, *options):
        """Run a file of inside/ with this prefix's pytest, which fails if it runs nothing."""
        self.python("-m", "pytest", "-q", "--tb=short", INSIDE / file, *options)


def from_pypi(base, *commands):
    """Return a folder, kept between runs, with what each `pip install` command brings."""

    def install(folder):
        pip = (sys.executable, "-m", "pip", "--python", base.path / "bin/python", "install")
        for words in commands:
            run(*pip, "--no-compile", "--target", folder, *words.split(), env=NO_VARIABLES)

    name = hashlib.sha256(repr((base.path.name, commands)).encode()).hexdigest()[:12]
    return cached_folder(cache_root() / "test-environments" / f"pypi-{name}", install)


@functools.cache
def registry_of(version):
    if version == "1.7.0":
        saved = project_root() / "recipe/windows/operators-1.7.0.generated.json"
        return load_registry(saved)
    return read_library(apache_package() / "libmxnet.so")


def link_each(files, folder):
    folder.mkdir(exist_ok=True)
    for file in files:
        if not (folder / file.name).exists():
            (folder / file.name).symlink_to(file)


@pytest.fixture(scope="session")
def staged(tmp_path_factory):
    """Return a function from a version to the site-packages staged from its wheel."""

    @functools.cache
    def stage(version):
        package = apache_package({"1.7.0": "1.7.0-windows"}.get(version, version))
        folder = tmp_path_factory.mktemp("staged") / "site-packages"
        additions = additions_to(package, registry_of(version))
        stage_python_package(package, patch_files(version), version, folder, additions)
        return folder

    return stage


@pytest.fixture(scope="session")
def prefix_with(staged, tmp_path_factory):
    """Return a function that makes a prefix with conda-forge's `specs`, less pip and setuptools.

    `pip` holds the arguments of `pip install` commands, whose packages are added.
    """

    @functools.cache
    def create(specs, version="1.9.1", library_from=None, pip=()):
        base = Prefix(shared_environment(*specs.split(), "requests", "setuptools"))
        prefix = Prefix(tmp_path_factory.mktemp("prefix") / "with space")
        base.python("-m", "venv", "--without-pip", prefix.path)
        if pip:
            link_each(from_pypi(base, *pip).iterdir(), prefix.site_packages)
        installed = base.site_packages.iterdir()
        link_each(
            (path for path in installed if not path.name.startswith(INSTALLER_FILES)),
            prefix.site_packages,
        )
        shutil.copytree(staged(version), prefix.site_packages, dirs_exist_ok=True)
        link_each((library_from or mended_library().parent).glob("*.so*"), prefix.path / "lib")
        link_each((library_from or apache_package()).glob("include/*"), prefix.path / "include")
        return prefix

    return create


@pytest.fixture(scope="session")
def newest(prefix_with):
    return prefix_with("python=3.13 numpy")


@pytest.fixture(scope="session")
def todays_tools(prefix_with):
    """A prefix with the newest of the packages that people use beside MXNet."""
    return prefix_with("python=3.13", pip=("pytest numpy onnx onnxruntime matplotlib jedi",))


@pytest.fixture(scope="session")
def older_tools(prefix_with):
    pins = "numpy==1.23.5 onnx==1.14.1 onnxruntime==1.16.3"
    return prefix_with("python=3.10", pip=(f"pytest {pins} matplotlib jedi",))


@pytest.fixture(scope="session")
def baseline_with_extras(tmp_path_factory):
    """The results of the tour with SciPy and OpenCV, on Apache's wheel."""
    folder = tmp_path_factory.mktemp("baseline")
    old = shared_environment("python=3.10", "numpy=1.23", "requests", "setuptools", *EXTRAS)
    unpatched(TOUR, "run", folder, "--extras", python=old / "bin/python")
    return folder


@pytest.fixture
def plain_venv(tmp_path):
    """Return a function from a Python version to an empty venv of it."""

    def create(version):
        venv = Prefix(tmp_path / "my venv")
        base = Prefix(shared_environment(f"python={version}", "requests", "setuptools"))
        base.python("-m", "venv", "--without-pip", venv.path)
        return venv

    return create
