"""The settings for speed, and the limits that the machine sets."""

import psutil
import pytest

from mxforge.config.scons_arguments import parse_arguments
from mxforge.config.speed import Host
from mxforge.support import capacity
from mxforge.support.capacity import GIB, MIB
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed
from mxforge.support.paths import project_root
from support.commands import assert_refused, mxforge


def speed(targets=("objects",), variables=None, **words):
    return parse_arguments(words, targets, variables or {}, project_root())[1].speed


@pytest.mark.parametrize(
    ("text", "size"),
    [("4G", 4 * GIB), (" 1.5 gib\r", 1536 * MIB), ("4GB", 4 * 10**9), ("900m", 900 * MIB)],
)
def test_sizes(text, size):
    assert speed(variables={"MXFORGE_MEMORY": text}).memory == size


def test_hosts_are_read_as_distcc_does():
    hosts = speed(distcc_hosts="--randomize localhost/2 one two:4000/8,lzo me@three # four")
    assert hosts.distcc_hosts == (Host("one", 4), Host("two:4000", 8, ",lzo"), Host("me@three", 4))


@pytest.mark.parametrize(
    ("variable", "text", "fix"),
    [
        ("MXFORGE_MEMORY", "4", "such as 4G"),
        ("MXFORGE_MEMORY", "4M", "256M or more"),
        ("MXFORGE_MEMORY", "lots", "such as 4G"),
        ("MXFORGE_GET_CUDA", "perhaps", "true or false"),
        ("MXFORGE_PCH", "maybe", "true or false"),
        ("MXFORGE_NVCC_THREADS", "0", "from 1"),
        ("MXFORGE_SHARD", "0/4", "I/N"),
        ("MXFORGE_SHARD", "5/4", "I/N"),
        ("DISTCC_HOSTS", "one,cpp", "HOST"),
    ],
)
def test_a_bad_value_is_named_with_its_origin(variable, text, fix):
    with pytest.raises(MxforgeError, match=rf"'{text}' \({variable}\).*{fix}"):
        speed(variables={variable: text})


def test_no_header_is_precompiled_unless_asked():
    assert not speed().pch and speed(pch="on").pch


def test_the_cache_is_on_when_something_implies_it():
    assert not speed().ccache
    assert speed(variant="conda-build").ccache
    assert speed(shard="1/2").ccache and speed(ccache_dir="here").ccache
    assert not speed(ccache_dir="here", ccache="OFF").ccache


def test_a_shard_needs_the_cache_a_source_and_its_own_target():
    with pytest.raises(MxforgeError, match="ccache= turns off"):
        speed(shard="1/2", ccache="false")
    with pytest.raises(MxforgeError, match="`objects` alone"):
        speed(["install"], shard="1/2")
    assert_refused(mxforge("build", "--shard", "1/2", check=False), "nothing to compile")
    assert_refused(mxforge("build", "prebuilt", "--shard", "3/2", check=False), "'3/2'", "I/N")


@pytest.mark.parametrize(
    "files",
    [
        {
            "../../../proc/self/cgroup": "0::/outer/inner\n",
            "outer/inner/memory.max": "max\n",
            "outer/memory.max": f"{GIB}\n",
            "outer/memory.stat": f"anon {GIB // 2}\nfile {GIB // 2}\n",
            "outer/inner/cpu.max": "max 100000\n",
            "cpu.max": "50000 100000\n",
        },
        {
            "../../../proc/self/cgroup": "4:memory:/not/mounted\n2:cpu,cpuacct:/\n",
            "memory/memory.limit_in_bytes": f"{GIB}\n",
            "memory/memory.stat": f"total_rss {GIB // 2}\n",
            "cpu/cpu.cfs_quota_us": "100000\n",
            "cpu/cpu.cfs_period_us": "100000\n",
        },
    ],
    ids=["v2", "v1"],
)
def test_the_tightest_cgroup_sets_the_limits(files, tmp_path):
    for name, text in files.items():
        write_if_changed((tmp_path / "sys/fs/cgroup" / name).resolve(), text)
    own = psutil.Process().memory_info().rss
    assert capacity.budget(None, "", tmp_path) - own == pytest.approx(0.45 * GIB, abs=8 * MIB)
    assert capacity.processors(tmp_path) == 1
    with pytest.raises(MxforgeError, match=r"2 GiB \(memory=\) is more than the 1 GiB"):
        capacity.budget(2 * GIB, "memory=", tmp_path)
