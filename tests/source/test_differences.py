"""The manual's table of differences from upstream's commands, against our real command lines."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml

from mxforge.config.libraries import LIBRARIES
from mxforge.config.scons_arguments import parse_arguments
from mxforge.origin.source import plan, tree
from mxforge.origin.source.onednn import plan_onednn
from mxforge.origin.source.preflight import Build
from mxforge.origin.source.survey import Machine
from mxforge.support.paths import project_root
from mxforge.toolchain.dependencies import Dependency
from mxforge.toolchain.gnu import Gnu
from mxforge.toolchain.nvcc import Nvcc
from standin import shared_tree

UPSTREAM = {
    name: set(text.split())
    for name, text in yaml.safe_load(Path(__file__).with_name("upstream.yaml").read_text()).items()
}
FLAGS_WITH_A_VALUE = ("-include", "-Xlinker", "-ccbin", "-x", "-c", "-o")
# What every build has in its own way: its inputs, its output and its GPUs.
NOT_A_CHOICE = (
    "-c src/*",
    "-c 3rdparty/*",
    "-c tools/*",
    "-o *",
    "-ccbin *",
    "*.o",
    "*.a",
    "-genc*",
)


def planned(device):
    """Return the jobs of a build with oneDNN and the default options, and CMake's arguments."""
    words = {"device": device, "use_onednn": "true", "build_dir": "/build"}
    config, settings = parse_arguments(words, [], {}, Path("/"))
    opencv = Dependency(LIBRARIES["OpenCV"], (Path("/prefix/include"),), (), ())
    toolkit = Nvcc(Path("/cuda"), config.cuda_version) if config.use_cuda else None
    machine = Machine(Gnu.find(config, None, {}), {"OpenCV": opencv}, toolkit)
    sources = replace(tree.discover(shared_tree()), nnvm=(tree.REGISTRY,))
    build = Build(config, settings, machine, sources)
    onednn = plan_onednn(build, {})
    return plan.plan_jobs(build, onednn, plan.describe(build, onednn)), onednn.configure


def choices(arguments):
    words = iter(arguments)
    joined = {f"{word} {next(words)}" if word in FLAGS_WITH_A_VALUE else word for word in words}
    return {word for word in joined if not matches(word, NOT_A_CHOICE)}


def matches(word, patterns):
    return any(fnmatchcase(word, pattern) for pattern in patterns)


def upstreams(job, device):
    if job.kind == "link":
        return UPSTREAM["link"] | UPSTREAM["library" if job.name == "libmxnet.so" else "program"]
    if job.name.startswith("3rdparty/dmlc-core"):
        return UPSTREAM["g++"] | UPSTREAM["every file"] | UPSTREAM["dmlc-core"]
    compiler = UPSTREAM["nvcc" if job.kind == "cuda" else "g++"]
    switches = UPSTREAM["mxnet"] | UPSTREAM["cpu" if device == "cpu" else "cuda"]
    return compiler | UPSTREAM["every file"] | switches


@pytest.fixture(scope="module")
def differences():
    added, left_out = set(), set()
    for device in ("cpu", "cuda11", "cuda12"):
        jobs, cmake = planned(device)
        for job in jobs:
            ours, theirs = choices(job.command[1:]), upstreams(job, device)
            added |= ours - theirs
            # The page says in words that nnvm's files get none of MXNet's own switches.
            if not job.name.startswith("3rdparty/tvm"):
                left_out |= theirs - ours
        added |= set(cmake) - UPSTREAM["onednn"]
        left_out |= UPSTREAM["onednn"] - set(cmake)
    return {"We add": added, "We leave out": left_out}


def documented(column):
    page = (project_root() / "docs/building-from-source.md").read_text()
    section = page.partition("## What differs from upstream's commands")[2].partition("\n## ")[0]
    header, _, *rows = (line.split("|") for line in section.splitlines() if line.startswith("|"))
    place = [cell.strip() for cell in header].index(column)
    return [pattern for row in rows for pattern in re.findall(r"`([^`]+)`", row[place])]


@pytest.mark.parametrize("column", ["We add", "We leave out"])
def test_the_table_has_every_difference_and_no_other(differences, column):
    words, patterns = differences[column], documented(column)
    assert sorted(word for word in words if not matches(word, patterns)) == []
    assert [each for each in patterns if not any(matches(word, [each]) for word in words)] == []
