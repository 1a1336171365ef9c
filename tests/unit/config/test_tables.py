"""Faults in the project's own tables, in a copy of the project."""

import shutil
import sys

import pytest

from mxforge.support.paths import project_root
from support.commands import assert_refused, run


@pytest.fixture
def edited(tmp_path):
    """Return the result of regenerating a copy of the project after one edit."""
    for name in ("site_scons", "tools", "variants", "recipe"):
        left_out = shutil.ignore_patterns("windows", "patches")
        shutil.copytree(project_root() / name, tmp_path / name, ignore=left_out)

    def edit(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1))
        return run(sys.executable, tmp_path / "tools/rerender", "--no-ci", check=False)

    return edit


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("recipe/options.yaml", "  compiled_in:", "  compield_in:", "compield_in"),
        ("recipe/options.yaml", "needs: use_sse", "needs: use_see", "'use_see'"),
        ("recipe/releases.yaml", "use_lapack:", "use_lapak:", "use_lapak=true"),
        ("recipe/releases.yaml", "devices: [cuda11]", "devices: [cpu]", "two rows offer"),
        ("recipe/toolkits.yaml", "added_in:", "added:", "`added`"),
        ("variants/mkl.yaml", "blas:", "blass:", "Did you mean 'blas'"),
        ("variants/mkl.yaml", "- mkl", "- mlk", "'mlk' (in variants/mkl.yaml"),
    ],
)
def test_a_misspelling_is_an_error(edited, name, old, new, message):
    assert_refused(edited(name, old, new), message)


def test_to_scons_a_new_option_is_one_row(edited, tmp_path):
    row = """use_tensorrt:
  help: TensorRT
  choices: switch
  default: "false"
  effects:
    "true": {feature: TENSORRT, macros: {MXNET_USE_TENSORRT: 1}}
debug:
"""
    assert edited("recipe/options.yaml", "debug:\n", row).returncode == 0
    assert "use_tensorrt" in (tmp_path / "docs/reference.md").read_text()
    code = """
from mxforge.config import Choice, resolve
from mxforge.origin.features import expected_features, mxnet_definitions
config = resolve([Choice("use_tensorrt", "yes", "here")])
print(mxnet_definitions(config)["MXNET_USE_TENSORRT"], expected_features(config)["TENSORRT"])
"""
    assert run(sys.executable, "-c", code, cwd=tmp_path / "site_scons").stdout == "1 True\n"


@pytest.mark.parametrize(
    ("value", "outcome"), [("true", "['OpenBLAS', 'OpenCV', 'Zip']"), ("ture", "debug=ture is not")]
)
def test_a_new_library_is_one_row(edited, tmp_path, value, outcome):
    with (tmp_path / "recipe/libraries.yaml").open("a") as table:
        table.write(f'Zip:\n  when: {{debug: "{value}"}}\n  fix: Install it.\n')
    code = """
from mxforge.config import Choice, resolve
from mxforge.config.libraries import needed_libraries
print([row.name for row in needed_libraries(resolve([Choice("debug", "on", "here")]))])
"""
    result = run(sys.executable, "-c", code, cwd=tmp_path / "site_scons", check=False)
    assert outcome in result.stdout + result.stderr
