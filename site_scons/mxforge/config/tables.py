"""Reading the recipe's data files into typed rows."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from mxforge.support.errors import MxforgeError
from mxforge.support.paths import project_root

_T = TypeVar("_T")


class Row(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Part of a table. A key that it does not declare is an error."""


def load_table(name: str | Path, shape: type[_T]) -> _T:
    """Load a file of recipe/ by its name, or another by its path."""
    text = (project_root() / "recipe" / name).read_text(encoding="utf-8")
    try:
        return msgspec.convert(yaml.load(text, yaml.CSafeLoader), shape)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise faulty(name, " ".join(str(error).split())) from None


def named_rows(name: str, row: Any) -> Any:
    """Load a table that maps names to rows, and give each row its name."""
    rows = load_table(name, dict[str, row])
    return {key: msgspec.structs.replace(value, name=key) for key, value in rows.items()}


def faulty(name: str | Path, fault: str) -> MxforgeError:
    table = Path("recipe", name).as_posix()
    return MxforgeError(f"{table} has a fault: {fault.rstrip('.')}. Correct the table.")
