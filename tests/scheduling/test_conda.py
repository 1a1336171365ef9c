"""One cache across separate runs of conda-build."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from mxforge.support.paths import project_root
from standin import shared_tree
from standin.builds import CLEAN
from support.commands import mxforge, run
from support.packages import PACKAGES, packages_in

pytestmark = pytest.mark.slow


def counts(output):
    found = re.search(r"Objects: (\d+) compiled here, 0 on workers, (\d+) from the cache", output)
    return int(found[1]), int(found[2])


def test_shards_and_an_interrupted_build_leave_the_last_job_nothing_to_compile(tmp_path):
    variant = tmp_path / "lean.yaml"
    variant.write_text("use_opencv:\n  - 'false'\n")

    def job(name):
        """Each job has its own source folder and cache, as on separate machines."""
        source = shutil.copytree(shared_tree(), tmp_path / name / "source", symlinks=True)
        return {**CLEAN, "MXNET_SOURCE": source, "CCACHE_DIR": tmp_path / name / "ccache"}

    first, second, last = map(job, ("first", "second", "last"))
    plain = ["conda", "build", "recipe", "-m", variant, "--no-test", "--croot", tmp_path / "root"]
    with subprocess.Popen(
        plain,
        cwd=project_root(),
        env={name: str(value) for name, value in (os.environ | first).items() if value}
        | {"CPU_COUNT": "1", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        assert any(" [6/" in line and "Compiling" in line for line in process.stdout)
        os.killpg(process.pid, signal.SIGKILL)

    channel = ("--output-folder", tmp_path / "channel")
    resumed = counts(mxforge("build", variant, "--shard", "1/2", *channel, env=first).stderr)
    fresh = counts(mxforge("build", variant, "--shard", "2/2", *channel, env=second).stderr)
    assert min(resumed) > 0 and fresh[0] > 0
    assert not (tmp_path / "channel").exists()

    for shard in (first, second):
        run("cp", "-R", f"{shard['CCACHE_DIR']}/.", last["CCACHE_DIR"])
    result = mxforge("build", variant, "--no-test", *channel, env=last)
    assert counts(result.stderr) == (0, sum(resumed + fresh))
    assert set(packages_in(tmp_path / "channel")) == set(PACKAGES)
