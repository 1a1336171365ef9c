"""What is compiled again, and what SCons' own options say about it."""

import re
import subprocess
import threading

import pytest

from mxforge.support.files import write_if_changed
from mxforge.support.paths import project_root
from standin import compiled
from standin.builds import arguments
from support.commands import assert_refused, scons

A = "src/operator/a.cc"
DMLC = "3rdparty/dmlc-core/src/io.cc"
VALUE = "int value = kValue;\n"
TWO = "constexpr int kValue = 2;\n"
OPTIONAL = '#if __has_include("{0}")\n#include "{0}"\n#else\n#include "value.h"\n#endif\n'


@pytest.mark.parametrize(
    ("source", "code", "newcomer"),
    [
        (A, '#include "value.h"\n', "src/operator/value.h"),
        (A, "#include <cblas.h>\n#ifdef CBLAS_H\n#include <value.h>\n#endif\n", "include/cblas.h"),
        (A, '#include "value.inc"\n', "src/operator/value.inc"),
        (A, '\ufeff#define NAME "value.h"\r\n#include NAME\r\n', "src/operator/value.h"),
        (A, OPTIONAL.format("local.h"), "src/local.h"),
        (DMLC, '#include "value.h"\n', "3rdparty/dmlc-core/src/value.h"),
    ],
    ids=["beside", "a library's", "inc", "by a macro", "has_include", "dmlc"],
)
def test_a_new_file_that_hides_another_is_seen_by_the_cache_too(
    make, tree, tmp_path, source, code, newcomer
):
    write_if_changed(tree / "src/value.inc", '#include "value.h"\n')
    write_if_changed(tree / source, code + VALUE)
    cache = f"ccache_dir={tmp_path / 'ccache'}"
    before = make("build", cache)
    write_if_changed(tree / newcomer, TWO)
    elsewhere = make("elsewhere", cache)
    assert source in compiled(elsewhere)
    assert make("build", cache).objects == elsewhere.objects != before.objects


@pytest.mark.parametrize("how", ["CPATH", "CPLUS_INCLUDE_PATH", "-I", "-isystem", "-include"])
def test_the_users_own_headers_are_followed(make, tree, tmp_path, how):
    write_if_changed(tree / A, "#include <mine.h>\n" * (how != "-include") + VALUE)

    def made_with(folder, number):
        write_if_changed(tmp_path / folder / "mine.h", f"#define kValue {number}\n")
        path = tmp_path / folder / ("mine.h" * (how == "-include"))
        env = {"CXXFLAGS": f"{how} {path}"} if how.startswith("-") else {how: path}
        made = make("build", f"ccache_dir={tmp_path / 'ccache'}", env=env).objects
        return next(data for name, data in made.items() if name.name == "a.cc.o")

    for name in "bcd":
        (tree / f"src/operator/{name}.cc").unlink()
    assert len({made_with("one", 1), made_with("two", 2), made_with("two", 3)}) == 3


def test_a_second_run_in_the_folder_waits_for_the_first(make, tree, rigged, tmp_path):
    go = tmp_path / "go"
    write_if_changed(tree / "src/value.h", "constexpr int kValue = NUMBER;\n")
    env = rigged({"operator/b.cc": f"touch {go}.waiting; until [ -e {go} ]; do sleep 0.1; done"})
    slow = threading.Thread(
        target=make, args=["build"], kwargs={"env": env | {"CXXFLAGS": "-DNUMBER=1"}}
    )
    slow.start()
    while slow.is_alive() and not go.with_suffix(".waiting").exists():
        slow.join(0.05)
    command = [
        "env",
        f"CXX={env['CXX']}",
        "CXXFLAGS=-DNUMBER=2",
        "scons",
        "-Q",
        "-C",
        project_root(),
    ]
    command += arguments(tree, tmp_path / "build", "objects")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as second:
        try:
            assert b"Waiting for another build" in second.stderr.readline()
        finally:
            go.touch()
        second.communicate()
    slow.join()
    after = make("build", env=env | {"CXXFLAGS": "-DNUMBER=2"})
    assert not compiled(after)
    assert after.objects == make("fresh", env=env | {"CXXFLAGS": "-DNUMBER=2"}).objects


def test_explain_tree_dry_run_question_and_clean(make, tree):
    built = make("build")
    assert make("build", "-q", check=False).returncode == 0
    listing = make("build", "--tree=prune").stdout
    assert f"{tree}/{A}\n" in listing and f"{tree}/src/value.h\n" in listing

    write_if_changed(tree / "src/value.h", TWO)
    assert make("build", "-q", check=False).returncode == 1
    dry = make("build", "-n", "--debug=explain")
    assert dry.stdout.count("src/value.h' changed") == dry.stdout.count("Compiling ") == 4
    assert dry.objects == built.objects
    flags = make("build", "-n", "--debug=explain", env={"CXXFLAGS": "-DX"}).stdout
    old, new = (re.search(rf"{which}: (.*)", flags)[1].split() for which in ("old", "new"))
    assert set(new) - set(old) == {"-DX"} and "-O3" in old
    assert make("build", "-c").objects == {}


@pytest.mark.parametrize("flag", ["-n", "-c", "-h", "-q"])
def test_looking_downloads_nothing(tmp_path, flag):
    nowhere = {"MXFORGE_CACHE": tmp_path, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path}
    result = scons("variant=prebuilt", flag, "install", env=nowhere, check=False)
    assert result.returncode == (flag == "-q"), result.stderr
    assert ("Downloading the wheel mxnet" in result.stdout) == (flag == "-n")
    assert not (tmp_path / "downloads").exists()


def test_an_unclosed_quote_gets_a_message(tmp_path):
    words = ("variant=prebuilt", f"build_dir={tmp_path}", tmp_path / "bin/mxnet-example-mlp")
    result = scons(*words, env={"CXXFLAGS": "-DA='b"}, check=False)
    assert_refused(result, "CXXFLAGS has an unclosed quote")
