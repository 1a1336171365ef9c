"""How `mxforge build` fails."""

import re
from pathlib import Path

import pytest

from support.commands import assert_refused, mxforge


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gpu", "prebuilt"], "'gpu' is neither a variant nor a file"),
        (["cpu", "cuda11", "prebuilt"], "conflicts with device=cuda11"),
        (["prebuilt", "large.yaml"], "int64_tensors=true (in large.yaml, line 1) cannot be"),
        (["--output-folder", "large.yaml/dist"], "not a writable folder"),
    ],
)
def test_bad_input_is_one_message_and_starts_nothing(tmp_path, arguments, message):
    (tmp_path / "large.yaml").write_text("int64_tensors: true\n")
    variables = {"MXFORGE_CACHE": tmp_path / "cache", "CONDA_BLD_PATH": None}
    result = mxforge("build", *arguments, cwd=tmp_path, env=variables, check=False)
    assert_refused(result, message)
    assert len(result.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["large.yaml"]


def test_a_failed_build_names_its_cause_and_log_and_keeps_the_channel(tmp_path):
    (tmp_path / "pin.yaml").write_text("cxx_compiler_version: 999\n")
    earlier = tmp_path / "dist/noarch/repodata.json"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("{}")
    result = mxforge("build", "prebuilt", "pin.yaml", cwd=tmp_path, check=False)
    assert_refused(result, "gxx_linux-64", "999")
    log = Path(re.search(r"log is in (.+)", result.stderr)[1])
    assert "999" in log.read_text()
    assert [path.read_text() for path in tmp_path.glob("dist/*/*")] == ["{}"]
