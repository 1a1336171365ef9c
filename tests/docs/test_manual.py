"""The README's program prints what it should, and every link of the manual leads somewhere."""

import re

import pytest

from mxforge.support.paths import project_root
from support.commands import run
from support.cpp import WARNINGS, compile_program

README = project_root() / "README.md"
PAGES = sorted([*project_root().glob("*.md"), *project_root().glob("docs/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_first_program_prints_what_the_readme_shows(tmp_path):
    text = README.read_text(encoding="utf-8")
    (tmp_path / "dense.cpp").write_text(re.search(r"```cpp\n(.*?)```", text, re.DOTALL)[1])
    program = compile_program(tmp_path / "dense.cpp", tmp_path / "a.out", *WARNINGS)
    assert run(program).stdout == re.search(r"\$ \./a\.out\n(.*?)```", text, re.DOTALL)[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES if page != README and page.name not in prose(README)] == []
