"""The option table, recipe/options.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from mxforge.support.errors import MxforgeError, suggest
from mxforge.support.paths import project_root

AUTO = "auto"
SWITCH = ("true", "false")
_SWITCH_SPELLINGS = {
    **dict.fromkeys(("yes", "on", "1"), "true"),
    **dict.fromkeys(("no", "off", "0"), "false"),
}


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    default: str
    choices: tuple[str, ...] = ()
    """Empty for free text."""
    compiled_in: bool = False
    cuda_only: bool = False

    def normalise(self, text: str, where: str) -> str:
        """Return the one spelling of a value, or refuse it."""
        value = text.strip()
        if value.lower() == AUTO:
            return AUTO
        if not self.choices:
            return value
        value = value.lower()
        if self.choices == SWITCH:
            value = _SWITCH_SPELLINGS.get(value, value)
        if value not in self.choices:
            raise MxforgeError(
                f"'{text}' ({where}) is not a value of {self.name}. {suggest(value, self.choices)}"
            )
        return value


def load_table(name: str) -> Any:
    """Parse one of the recipe's data files."""
    text = (project_root() / "recipe" / name).read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def options() -> Mapping[str, Option]:
    table = {}
    for name, row in load_table("options.yaml").items():
        choices = row.pop("choices", ())
        table[name] = Option(name, choices=SWITCH if choices == "switch" else tuple(choices), **row)
    return table
