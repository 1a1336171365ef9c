"""Bundles of small programs, linked in each of the ways that people link them."""

import json

import pytest

from mxforge.bundle import write_bundle
from mxforge.support.errors import MxforgeError
from support.bundles import assert_self_contained, moved_bundle
from support.commands import assert_refused, mxforge, run
from support.consumers import output_of
from support.mock_library import build_library, set_search_path

LEAF = "int leaf(void) { return 7; }"
MIDDLE = "int leaf(void); int value(void) { return leaf(); }"
VALUE = "int value(void) { return 7; }"
MAIN = 'int value(void), printf(const char *, ...); int main(void) { printf("%d", value()); }'
OPENER = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int count, char **words) {
      int (*value)(void) = dlsym(dlopen(words[1], RTLD_NOW), "value");
      printf("%d", value());
    }
"""


def build_program(path, *needs, source=MAIN, search=None, runpath=False):
    path.parent.mkdir(exist_ok=True)
    flags = ("-Wl,--no-as-needed,--allow-shlib-undefined", "-ldl", "-o", path)
    run("gcc", "-xc", "-", "-xnone", *flags, *needs, input=source)
    run("patchelf", "--remove-rpath", path)
    if search:
        set_search_path(path, search, runpath=runpath)
    return path


@pytest.fixture
def built(tmp_path):
    return tmp_path / "built"


@pytest.fixture
def shipped(tmp_path, built):
    """Bundle a program, move the bundle, remove the originals, and return the program's copy."""

    def ship(program, *options, **variables):
        copy = moved_bundle(program, tmp_path, *options, **variables)
        built.rename(tmp_path / "gone")
        return copy

    return ship


@pytest.mark.parametrize("way", ["rpath", "runpath", "option", "variable"])
def test_exactly_what_is_needed_comes_along_however_it_is_found(built, shipped, way):
    leaf = build_library(built / "deep/libleaf.so.1", LEAF)
    middle = build_library(built / "lib/libmiddle.so", MIDDLE, needs=[leaf])
    build_library(built / "lib/libunused.so")
    set_search_path(middle, leaf.parent, runpath=True)
    search = middle.parent if way.endswith("path") else None
    program = build_program(built / "app", middle, search=search, runpath=way == "runpath")
    options = ("--library-dir", middle.parent) if way == "option" else ()
    copy = shipped(program, *options, LD_LIBRARY_PATH=middle.parent if way == "variable" else None)
    assert output_of(copy) == "7"
    assert_self_contained(copy)
    assert sorted(path.name for path in copy.parent.glob("lib/*")) == [leaf.name, middle.name]
    for file in (copy, *copy.parent.glob("lib/*")):
        assert bytes(built) not in file.read_bytes()


def test_the_search_path_of_the_other_machine_does_not_get_in(built, shipped, tmp_path):
    library = build_library(built / "libvalue.so", VALUE)
    copy = shipped(build_program(built / "app", library, search=built, runpath=True))
    build_library(tmp_path / "other/libvalue.so", VALUE.replace("7", "8"))
    assert output_of(f"LD_LIBRARY_PATH={tmp_path}/other", copy) == "7"


def test_a_link_to_a_program_keeps_its_name(built, shipped):
    library = build_library(built / "real/libvalue.so", VALUE)
    (built / "link").symlink_to(build_program(built / "real/app", library, search="$ORIGIN"))
    assert output_of(shipped(built / "link")) == "7"


def test_a_program_that_needs_only_the_system_is_copied_as_it_is(built, shipped):
    program = build_program(built / "app", source=VALUE + MAIN)
    original = program.read_bytes()
    copy = shipped(program)
    assert (copy.read_bytes(), output_of(copy)) == (original, "7")


def nameless_library(path, source):
    """Without a soname, a library is recorded under the path by which it was linked."""
    path.parent.mkdir(parents=True, exist_ok=True)
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", path, input=source)
    return path


def test_a_library_that_is_needed_by_its_path(built, shipped):
    library = nameless_library(built / "libvalue.so", VALUE)
    assert output_of(shipped(build_program(built / "app", library))) == "7"


def test_two_libraries_of_one_name_are_refused(built, tmp_path):
    twins = [nameless_library(built / folder / "libvalue.so", VALUE) for folder in "ab"]
    result = mxforge(
        "bundle", build_program(built / "app", *twins), "-o", tmp_path / "b", check=False
    )
    assert_refused(result, *twins)


def test_a_library_with_two_names_is_loaded_once(built, shipped):
    counter = "__attribute__((constructor)) static void f(void) { putchar('x'); }"
    library = nameless_library(built / "libreal.so", f"#include <stdio.h>\n{counter}{VALUE}")
    for name in ("libone.so", "libtwo.so"):
        (built / name).symlink_to(library)
    program = build_program(built / "app", f"-L{built}", "-lone", "-ltwo", search=built)
    assert output_of(shipped(program)) == "x7"


def test_an_included_library_brings_its_own_needs(built, shipped):
    leaf = build_library(built / "plugins/libleaf.so", LEAF)
    plugin = build_library(built / "plugins/libplugin.so", MIDDLE, needs=[leaf])
    copy = shipped(build_program(built / "app", source=OPENER), "--include", plugin)
    assert output_of(copy, "libplugin.so") == "7"


def test_every_missing_library_is_named_and_nothing_is_written(built, tmp_path):
    away = [build_library(tmp_path / "away" / name) for name in ("libcudnn.so.8", "libdeep.so")]
    middle = build_library(built / "libmiddle.so", VALUE, needs=away[1:])
    cut_off = build_library(built / "libcut.so")
    program = build_program(built / "app", away[0], middle, cut_off, search=built)
    cut_off.write_bytes(cut_off.read_bytes()[:999])
    result = mxforge("bundle", program, "-o", tmp_path / "out/bundle", check=False)
    assert_refused(result, "libdeep.so is missing", "package cudnn", "libcut.so is cut off")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("search", ["$ORIGIN", "$ORIGIN:$ORIGIN/driver"], ids=["absent", "present"])
def test_the_gpu_driver_stays_behind(built, tmp_path, search):
    driver = build_library(built / "driver/libcuda.so.99")
    library = build_library(built / "libvalue.so", VALUE, needs=[driver])
    program = build_program(built / "app", library, search=search)
    assert "driver (libcuda.so.99)" in mxforge("bundle", program, "-o", tmp_path / "b").stdout
    assert [path.name for path in tmp_path.glob("b/lib/*")] == ["libvalue.so"]


def record(prefix, name, files, **facts):
    (prefix / "conda-meta").mkdir(exist_ok=True)
    content = {"name": name, "build": "0", "files": files, **facts}
    (prefix / f"conda-meta/{name}.json").write_text(json.dumps(content))


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_deleted_part_of_mkl_is_missed(built, tmp_path, is_recorded):
    names = ["libmkl_rt.so.2", "libmkl_core.so.2", "libmkl_def.so.2", "libmkl_avx2.so.2"]
    parts = [build_library(built / name, VALUE) for name in names]
    program = build_program(built / "app", parts[0], search=built)
    assert write_bundle(program, tmp_path / "b").libraries == sorted(f"lib/{n}" for n in names)
    if is_recorded:
        record(built, "mkl", names)
    parts[3 if is_recorded else 1].unlink()
    with pytest.raises(MxforgeError, match="libmkl_avx2" if is_recorded else "libmkl_core"):
        write_bundle(program, tmp_path / "b")


def test_licences_come_from_the_prefix_or_the_cache_or_are_missed_aloud(built, tmp_path):
    names = ("installed", "cached", "cleaned", "unowned")
    libraries = [build_library(built / f"lib/lib{name}.so", VALUE) for name in names]
    for text in (built / "share/licenses/installed/A", tmp_path / "cache/info/licenses/sub/B"):
        text.parent.mkdir(parents=True)
        text.write_text(text.name)
    record(built, "installed", ["lib/libinstalled.so", "share/licenses/installed/A"])
    record(built, "cached", ["lib/libcached.so"], extracted_package_dir=f"{tmp_path}/cache")
    record(built, "cleaned", ["lib/libcleaned.so"], extracted_package_dir=f"{tmp_path}/absent")
    program = build_program(tmp_path / "app", *libraries, search=built / "lib")
    result = mxforge("bundle", program, "-o", tmp_path / "b")
    assert "no licence text for lib/libcleaned.so, lib/libunowned.so." in result.stderr
    assert (tmp_path / "b/licenses/installed/A").read_text() == "A"
    assert (tmp_path / "b/licenses/cached/sub/B").read_text() == "B"
