from mxforge.config.options import options
from mxforge.support.paths import project_root


def option_table():
    rows = [
        f"| `{name}` | {', '.join(option.choices) or 'text'} | {option.default} | {option.help} |"
        for name, option in options().items()
    ]
    return "\n".join(["| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows])


def test_the_documented_options_are_the_table():
    page = (project_root() / "docs/variants.md").read_text()
    assert f"-->\n{option_table()}\n\n" in page, f"Paste this:\n{option_table()}"
