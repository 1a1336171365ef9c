"""ccache, Redis and shards, with the real programs."""

import shutil
import sys

import pytest

from mxforge.support.files import write_if_changed
from standin import build, compiled, shared_tree
from support.commands import assert_refused, run


def as_conda_does(prefix):
    return {"CPPFLAGS": f"-isystem '{prefix}/include' '-fdebug-prefix-map={prefix}=/conda'"}


def test_two_folders_give_the_same_library_and_op_h_with_or_without_the_cache(tmp_path):
    checkout = shutil.copytree(shared_tree(), tmp_path / "other $checkout", symlinks=True)
    cache = f"ccache_dir={tmp_path / 'my $cache'}"
    builds = {
        "plain": (shared_tree(),),
        "filling": (checkout, cache),
        "warm": (shared_tree(), cache),
    }
    results = {
        name: build(source, tmp_path / name, *words, "op.h")
        for name, (source, *words) in builds.items()
    }
    assert compiled(results["plain"]) == compiled(results["filling"]) != set()
    assert not compiled(results["warm"])
    for pattern in ("libmxnet.so", "op.h"):
        copies = [next((tmp_path / name).rglob(pattern)).read_bytes() for name in builds]
        assert len(set(copies)) == 1

    assert "is up to date" in build(shared_tree(), tmp_path / "plain", cache, "op.h").stdout
    assert "is up to date" in build(shared_tree(), tmp_path / "warm", "pch=false", "op.h").stdout


def test_the_key_has_flags_headers_and_libraries_but_no_folders(make, tree, tmp_path):
    cache = f"ccache_dir={tmp_path / 'ccache'}"
    write_if_changed(tree / "src/operator/a.cc", "#include <cblas.h>\n#warning mind the gap\n")
    first = make("first", cache, env=as_conda_does(sys.prefix))

    prefix = tmp_path / "another prefix"
    (prefix / "include").mkdir(parents=True)
    (prefix / "lib").symlink_to(f"{sys.prefix}/lib")
    for header in ("cblas.h", "openblas_config.h"):
        shutil.copy(f"{sys.prefix}/include/{header}", prefix / "include")
    moved = make("moved", cache, f"prefix={prefix}", env=as_conda_does(prefix))
    assert not compiled(moved) and moved.objects == first.objects
    assert "mind the gap" in first.stdout and "mind the gap" in moved.stdout
    counters = run("ccache", "--dir", tmp_path / "ccache", "--print-stats").stdout
    assert f"direct_cache_hit\t{len(first.objects)}\n" in counters

    write_if_changed(tree / "src/value.h", "constexpr int kValue = 2;\n")
    assert compiled(make("header", cache, env=as_conda_does(sys.prefix))) == {
        f"src/operator/{name}.cc" for name in "bcd"
    }
    flags = {**as_conda_does(sys.prefix), "CXXFLAGS": "-fno-plt"}
    assert compiled(make("flags", cache, env=flags)) == compiled(first)
    with (prefix / "include/cblas.h").open("a") as header:
        header.write("// another version\n")
    updated = make("library", cache, f"prefix={prefix}", env=as_conda_does(prefix))
    assert "src/operator/a.cc" in compiled(updated)


def test_onednn_is_built_by_one_shard_and_fetched_by_the_last_job(make, tree, tmp_path):
    words = ("use_onednn=true", f"ccache_dir={tmp_path / 'ccache'}")
    make("job2", *words, "shard=2/2")
    make("job1", *words, "shard=1/2")
    checkout = shutil.copytree(tree, tmp_path / "checkout", symlinks=True)
    last = make("last", *words, source=checkout)
    counters = run("ccache", "--dir", tmp_path / "ccache", "--print-stats").stdout
    assert f"direct_cache_hit\t{len(last.objects) + 1}\n" in counters and not compiled(last)
    first, second, fetched = (tmp_path / at / "onednn/libdnnl.a" for at in ("job1", "job2", "last"))
    assert fetched.read_bytes() == first.read_bytes() and not second.exists()


def test_the_last_job_compiles_nothing_from_merged_shards(make, tmp_path):
    shares = [
        compiled(make(f"job{n}", f"shard={n}/3", env={"CCACHE_DIR": tmp_path / f"ccache{n}"}))
        for n in (1, 2, 3)
    ]
    for n in (1, 2, 3):
        run("cp", "-R", f"{tmp_path}/ccache{n}/.", tmp_path / "merged")
    last = make("last", env={"CCACHE_DIR": tmp_path / "merged"})
    assert "Objects: 0 compiled here" in last.stdout
    assert all(shares) and sum(map(len, shares)) == len(last.objects)


def test_shards_meet_in_redis_even_if_one_had_its_objects(make, redis, tmp_path):
    make("job1", f"ccache_dir={tmp_path / 'job1/ccache'}")
    for name, words in {"job1": ["shard=1/2"], "job2": ["shard=2/2"], "last": []}.items():
        env = {"CCACHE_DIR": tmp_path / name / "ccache", "CCACHE_REMOTE_STORAGE": redis.url}
        result = make(name, *words, env=env)
    assert result.objects and not compiled(result)


def test_redis_may_die_during_a_build_but_must_be_there_at_the_start(make, redis, rigged, tmp_path):
    words = (f"ccache_dir={tmp_path / 'ccache'}", f"ccache_remote={redis.url}", "-j1")
    refused = make("build", *words, f"ccache_remote=redis://wrong@{redis.address}", check=False)
    assert_refused(refused, f"redis://***@{redis.address} (ccache_remote=)")

    result = make("build", *words, env=rigged({"operator/b.cc": f"kill -9 {redis.pid}"}))
    assert result.stderr.count("does not answer") == 1 and "sesame" not in result.stderr
    assert len(result.objects) == len(compiled(result)) > 4
    assert_refused(make("again", *words, check=False), "does not answer")


def test_a_local_cache_that_breaks_costs_only_time(make, rigged, tmp_path):
    cache = tmp_path / "ccache"
    env = rigged({"operator/b.cc": f"rm -r {cache}; touch {cache}"})
    result = make("build", f"ccache_dir={cache}", "-j1", env=env)
    assert len(result.objects) == len(compiled(result)) > 4
    refused = make("again", f"ccache_dir={cache}", check=False)
    assert_refused(refused, f"cannot write to the cache {cache} (ccache_dir=)")


@pytest.mark.parametrize("remote", ["nonsense", "carrier-pigeon://127.0.0.1", "sesame@127.0.0.1"])
def test_an_address_that_ccache_cannot_use_is_refused(make, remote, tmp_path):
    words = (f"ccache_dir={tmp_path / 'ccache'}", f"ccache_remote={remote}")
    result = make("build", *words, check=False)
    assert_refused(result, remote.partition(":")[0].replace("sesame", "***"))
    assert "sesame" not in result.stderr
