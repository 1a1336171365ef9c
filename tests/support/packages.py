"""Building the packages, and looking inside them."""

import atexit
import hashlib
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from conda_package_handling.api import create as create_package
from conda_package_streaming.package_streaming import stream_conda_info

from mxforge.support.files import write_if_changed
from mxforge.support.paths import project_root
from support.commands import mxforge, run
from support.environments import create_environment

NATIVE = ("libmxnet", "mxnet-cpp-dev", "mxnet-cpp-examples")
PACKAGES = (*NATIVE, "mxnet", "mxnet-julia")
"""What every build for linux-64 makes."""
_QUICKLY = (".tar.zst", "zstd", "zstd:compression-level=1")


@dataclass(frozen=True)
class Package:
    path: Path

    @cached_property
    def info(self):
        """The contents of the package's info/ folder, by name."""
        return {
            member.name.removeprefix("info/"): archive.extractfile(member).read()
            for archive, member in stream_conda_info(self.path)
            if member.isfile()
        }

    @property
    def index(self):
        return json.loads(self.info["index.json"])

    @property
    def files(self):
        return [entry["_path"] for entry in json.loads(self.info["paths.json"])["paths"]]

    @property
    def files_but_licenses(self):
        return [name for name in self.files if "share/licenses/libmxnet/" not in name]


def packages_in(channel):
    """Map each name to its package, in a channel that holds one variant."""
    return {path.name.rsplit("-", 2)[0]: Package(path) for path in channel.glob("*/*.conda")}


@cache
def scratch_root():
    folder = Path(tempfile.mkdtemp(prefix="mxforge-tests-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def snapshot_of_project(folder):
    """Copy the project as it is now into a new git repository."""
    ignored = shutil.ignore_patterns(".git", "dist", ".*_cache", "__pycache__")
    shutil.copytree(project_root(), folder, ignore=ignored)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        run(*git, *words)
    return folder


def built_channel(*variants):
    """Run `mxforge build`, package tests included, once per test run.

    MXFORGE_TEST_CHANNELS names a folder that keeps the builds, for work on the tests themselves.
    """
    channel = Path(os.environ.get("MXFORGE_TEST_CHANNELS") or scratch_root()) / "-".join(variants)
    if not (channel / "noarch/repodata.json").exists():
        mxforge("build", *variants, "--output-folder", channel, env={"MXNET_SOURCE": None})
    return channel


@cache
def installed(channel, *specs):
    """Return a prefix with `specs` and a space in its path, made once per test run."""
    prefix = Path(tempfile.mkdtemp(dir=scratch_root())) / "my env"
    create_environment(prefix, *specs, channels=[channel.as_uri()])
    return prefix


def write_packages(channel, records, content="", variant=None):
    """Write tiny packages. Each installs one file, share/NAME, which holds `content`."""
    for record in records:
        installed_file = f"share/{record['name']}"
        path = {
            "_path": installed_file,
            "path_type": "hardlink",
            "sha256": hashlib.sha256(content.encode()).hexdigest(),
            "size_in_bytes": len(content),
        }
        about = {"channels": [], "root_pkgs": [], "extra": {"parent_recipe": {"path": "/recipe"}}}
        files = {
            installed_file: content,
            "info/index.json": json.dumps(record),
            "info/paths.json": json.dumps({"paths": [path], "paths_version": 1}),
            "info/about.json": json.dumps(about),
            "info/hash_input.json": json.dumps(variant or {}),
        }
        folder = channel / record["subdir"]
        folder.mkdir(parents=True, exist_ok=True)
        name = f"{record['name']}-{record['version']}-{record['build']}.conda"
        with tempfile.TemporaryDirectory() as prefix:
            for file, text in files.items():
                write_if_changed(Path(prefix, file), text)
            create_package(prefix, list(files), name, str(folder), compression_tuple=_QUICKLY)


def write_channel(channel, records):
    """Index tiny packages, for real clients to install."""
    write_packages(channel, records)
    run("conda", "index", channel)
