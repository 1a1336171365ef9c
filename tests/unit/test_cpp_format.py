"""All C and C++ in the project is laid out as cpp-package/.clang-format says."""

from mxforge.support.paths import project_root
from support.commands import run

FOLDERS = ("benchmarks", "cpp-package", "mends", "recipe", "site_scons", "tests", "tools")
SUFFIXES = {".c", ".cc", ".cpp", ".cu", ".h", ".hpp"}
CLANG_FORMAT = ("clang-format", "--style=file:cpp-package/.clang-format")


def test_clang_format_would_change_nothing():
    root = project_root()
    files = [
        path.relative_to(root)
        for folder in FOLDERS
        for path in (root / folder).rglob("*")
        if path.suffix in SUFFIXES
    ]
    assert files
    result = run(*CLANG_FORMAT, "--dry-run", "--Werror", *files, cwd=root, check=False)
    wrong = {line.split(":")[0] for line in result.stderr.splitlines() if ": error: " in line}
    assert result.returncode == 0, f"run: ./run {' '.join([*CLANG_FORMAT, '-i', *sorted(wrong)])}"
