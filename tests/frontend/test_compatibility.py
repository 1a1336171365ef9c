"""Programs that compiled against a release go on compiling, whatever their style."""

import sys
from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_package
from support.commands import run
from support.cpp import check_syntax

STYLES = sorted((Path(__file__).parent / "styles").glob("*.cpp"))
RELEASES = ("40dff14", "fc8aedb")


def check_out(release, folder, *paths):
    archive = folder / "release.tar"
    run("git", "-C", project_root(), "archive", "--output", archive, release, *paths)
    run("tar", "-xf", archive, "-C", folder)


@pytest.mark.parametrize("program", STYLES, ids=lambda path: path.stem)
def test_style_compiles(program):
    check_syntax(program.read_text())


@pytest.mark.slow
def test_the_styles_compiled_against_the_first_release(tmp_path):
    check_out(RELEASES[0], tmp_path)
    headers = tmp_path / "cpp-package/include"
    library = apache_package() / "libmxnet.so"
    run(
        sys.executable,
        tmp_path / "bin/mxforge",
        "op-header",
        library,
        "-o",
        headers / "mxnet-cpp/op.h",
    )
    for program in STYLES:
        check_syntax(program.read_text(), headers)


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_the_examples_of_a_release_compile(release, tmp_path):
    check_out(release, tmp_path, "cpp-package/example")
    examples = sorted(tmp_path.glob("cpp-package/example/*.cpp"))
    assert examples
    for example in examples:
        check_syntax(f'#include "{example}"\n', None, "-std=c++17")
