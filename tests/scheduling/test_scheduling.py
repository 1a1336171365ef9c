"""Order, memory and records in real builds."""

import itertools
import re
import sys

from mxforge.support.files import write_if_changed
from standin import compiled
from support.commands import assert_refused

OWN = {f"src/operator/{name}.cc" for name in "abcd"}


def overlap(one, other):
    return one["ts"] < other["ts"] + other["dur"] and other["ts"] < one["ts"] + one["dur"]


def own_spans(result):
    return [span for span in result.spans if span["name"] in OWN]


def hog(mebibytes, seconds):
    code = f"import time; x = bytes([1]) * ({mebibytes} << 20); time.sleep({seconds})"
    return f"{sys.executable} -c '{code}'"


def test_the_longest_starts_first_by_estimate_and_then_by_measurement(make, tree, rigged, tmp_path):
    write_if_changed(tree / "src/operator/tensor/indexing_op.cc", '#include "value.h"\n')
    env = rigged({"operator/c.cc": "sleep 2"})
    first = make("build", "-j1", env=env)
    assert "Compiling src/operator/tensor/indexing_op.cc [1/" in first.stdout
    assert re.search(r"Costliest files\n +\d+\.\d +[\d.]+ MiB +src/operator/c.cc\n", first.stdout)

    write_if_changed(tree / "src/value.h", "constexpr int kValue = 2;\n")
    again = make("build", "-j1", env=env).stdout
    assert "Compiling src/operator/c.cc [1/" in again and "[6/" not in again


def test_a_first_run_at_j64_keeps_to_the_budget_and_leaves_a_trace(make):
    result = make("build", "-j64", "memory=2G")
    assert {span["name"] for span in result.spans} == compiled(result)
    assert not any(overlap(*pair) for pair in itertools.combinations(own_spans(result), 2))
    assert any(overlap(*pair) for pair in itertools.combinations(result.spans, 2))
    for one, other in itertools.combinations(result.spans, 2):
        assert one["tid"] != other["tid"] or not overlap(one, other)
    assert all(span["args"]["peak MiB"] > 0 for span in result.spans)


def test_files_that_outgrow_their_record_take_turns(make, tree, rigged):
    make("build", env=rigged({}))
    write_if_changed(tree / "src/value.h", "constexpr int kValue = 2;\n")
    env = rigged({"operator/[ab].cc": hog(300, 1.5)})
    result = make("build", "-j4", "memory=600M", env=env)
    assert "back in the queue" in result.stdout
    a, b = (s for s in result.spans if s["cat"] == "compiled" and s["args"]["peak MiB"] > 300)
    assert not overlap(a, b)


def test_a_killed_compiler_is_tried_once_more_alone(make, rigged, tmp_path):
    # The real driver reports the death of its cc1plus, as it does after the kernel's OOM kill.
    killer = tmp_path / "killer"
    write_if_changed(killer, f'#!/bin/sh\nmkdir {tmp_path}/once && kill -9 $$\nexec "$@"\n')
    killer.chmod(0o755)
    env = rigged({"operator/b.cc": f'set -- "$@" -wrapper {killer}'})
    result = make("build", "-j4", env=env)
    assert "src/operator/b.cc was killed" in result.stderr
    killed, retry = (span for span in result.spans if span["name"] == "src/operator/b.cc")
    assert (killed["cat"], retry["cat"]) == ("retried", "compiled")
    assert [span for span in result.spans if overlap(span, retry)] == [retry]


def test_a_second_kill_ends_the_build(make, rigged):
    result = make("build", "-j1", env=rigged({"operator/a.cc": "kill -9 $$"}), check=False)
    assert_refused(result, "src/operator/a.cc ran out of memory twice")
    assert [span["cat"] for span in result.spans] == ["retried", "failed"]


def test_an_error_stops_the_waiting_jobs_unless_told_to_keep_going(make, tree):
    write_if_changed(tree / "src/operator/a.cc", "oops\n")
    stopped = make("build", "-j8", "memory=2G", check=False)
    assert_refused(stopped, "Compiling src/operator/a.cc failed")
    assert stopped.stderr.count("scons: ***") == 1
    assert compiled(stopped) & OWN == {"src/operator/a.cc"}

    kept_going = make("build", "-j8", "memory=2G", "-k", check=False)
    assert_refused(kept_going, "Compiling src/operator/a.cc failed")
    assert compiled(kept_going) >= OWN


def test_a_header_edited_during_the_build_is_trusted_nowhere(make, tree, rigged, tmp_path):
    cache, original = f"ccache_dir={tmp_path / 'ccache'}", (tree / "src/value.h").read_text()
    make("build", cache, "-j1", env=rigged({"operator/b.cc": "sed -i s/1/2/ src/value.h"}))
    (tree / "src/value.h").write_text(original)
    assert compiled(make("build", cache, env=rigged({}))) == OWN - {"src/operator/a.cc"}
