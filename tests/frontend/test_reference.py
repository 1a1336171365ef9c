"""The reference renders, and has a comment for every public name."""

import shutil
import sys

import pytest

from maintenance.cpp_reference import render
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import project_root
from support.commands import run
from support.registries import registry_of


def test_one_command_renders_the_interface_and_nothing_internal(tmp_path):
    output = tmp_path / "my pages"
    result = run(sys.executable, project_root() / "tools/cpp-reference", "-o", output)
    assert result.stdout == f"{output / 'index.html'}\n"
    text = "".join(page.read_text() for page in output.glob("*.html"))
    for phrase in ("Waits for every queued operation", "SaveOptimizer", "Rectified Linear Unit"):
        assert phrase in text
    assert "PlainNumbers" not in text


def in_frontend(code):
    return f"/// \\file\n/// New.\nnamespace mxnet {{ namespace cpp {{\n{code}\n}} }}\n"


@pytest.mark.parametrize(
    "header",
    [
        in_frontend("inline void Silent() {}"),
        in_frontend("struct Silent { int size; };"),
        in_frontend("/// A class.\nclass New {\n protected:\n  int Silent;\n};"),
        in_frontend("/// An enum.\nenum class New { Silent };"),
        in_frontend("namespace fresh {\ninline void Silent() {}\n}"),
        in_frontend("#define Silent 1"),
        "inline void Function() {}",
    ],
    ids=["function", "class", "member", "enumerator", "nested", "macro", "file"],
)
def test_a_name_without_a_comment_fails(tmp_path, header):
    package = shutil.copytree(project_root() / "cpp-package", tmp_path / "package")
    name = "new.h" if "Silent" in header else "Silent.h"
    (package / "include/mxnet-cpp" / name).write_text(header)
    with pytest.raises(MxforgeError, match="Silent"):
        render(package, registry_of(), tmp_path / "pages")
    assert not (tmp_path / "pages").exists()
