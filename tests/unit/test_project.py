"""Rules about the project as a whole."""

import sys

from maintenance.generated import generated_files
from mxforge import __version__
from mxforge.support.paths import project_root
from support.commands import mxforge, run


def test_the_generated_files_are_current():
    files = generated_files(project_root())
    stale = [path.name for path, text in files.items() if path.read_text() != text]
    assert not stale, "run: ./run tools/rerender"


def test_each_stage_imports_only_those_below_it():
    program = f"{sys.prefix}/bin/lint-imports"
    result = run(program, "--no-cache", cwd=project_root(), env={"PYTHONPATH": "site_scons"})
    assert "1 kept, 0 broken" in result.stdout


def test_no_build_code_imports_doctor_and_one_module_starts_processes():
    sources = [project_root() / "SConstruct", *project_root().glob("site_scons/**/*.py")]
    users = {path.parent.name for path in sources if "mxforge.doctor" in path.read_text()}
    assert users <= {"doctor", "cli"}
    assert [path.name for path in sources if "import subprocess" in path.read_text()] == [
        "process.py"
    ]


def test_the_version_is_printed():
    assert mxforge("--version").stdout == f"mxforge {__version__}\n"
