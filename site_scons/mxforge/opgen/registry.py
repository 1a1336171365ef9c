"""A library's operators as it describes them, and the JSON file that keeps them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from mxforge.loader import Interpreter, ask
from mxforge.support.errors import MxforgeError
from mxforge.support.files import read_text

FORMAT = "mxforge-operator-registry"
FORMAT_VERSION = 1
MAX_BYTES = 16 * 1024 * 1024

# Where an operator was compiled differs from one build to the next.
_SOURCE_LOCATION = re.compile(r"^[ \t]*(?:Defined in .*:L\d+|From:.*:\d+)[ \t\r]*$", re.MULTILINE)


@dataclass(frozen=True)
class RawArgument:
    """An input or parameter, with its type as the library spells it."""

    name: str
    type: str
    description: str


@dataclass(frozen=True)
class RawOperator:
    """An operator in the library's own words."""

    name: str
    description: str
    count_argument: str
    """The parameter that must hold the number of inputs, or the empty string."""
    arguments: tuple[RawArgument, ...]


@dataclass(frozen=True)
class Registry:
    """All the operators of one library."""

    library_version: Annotated[int, msgspec.Meta(ge=0)]
    operators: tuple[RawOperator, ...]
    """Sorted by name."""


def read_library(
    library: Path, library_dirs: Sequence[Path] = (), *, interpreter: Interpreter | None = None
) -> Registry:
    """List the operators of `library`, loaded in a child with `library_dirs` on its path."""
    answers = ask(library, ("version", "operators"), library_dirs, interpreter=interpreter)
    try:
        return _registry({"library_version": answers["version"], "operators": answers["operators"]})
    except ValueError as error:
        raise MxforgeError(f"cannot use the registry of {library}: {error}.") from None


def load_registry(path: Path) -> Registry:
    text = read_text(path, "operator registry", MAX_BYTES)
    try:
        document = json.loads(text, object_pairs_hook=_object)
        _check_format(document, path)
        return _registry(document)
    except json.JSONDecodeError as error:
        reason = f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})"
    except RecursionError:
        reason = "it is nested too deeply"
    except ValueError as error:
        reason = str(error)
    raise MxforgeError(
        f"cannot use the operator registry {path}: {reason}. "
        "Save it again with `mxforge op-header LIBRARY --save-registry FILE`."
    )


def dump_registry(registry: Registry) -> str:
    document = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(registry)}
    return json.dumps(document, indent=1) + "\n"


def repeated(names: Iterable[str]) -> str | None:
    """Return a name that occurs more than once, if there is one."""
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if (key := repeated(key for key, _ in pairs)) is not None:
        raise ValueError(f"an object has the key {key!r:.80} twice")
    return dict(pairs)


def _check_format(document: object, path: Path) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it is JSON, but lacks "format": "{FORMAT}"')
    if (version := repr(document.get("format_version"))[:40]) != repr(FORMAT_VERSION):
        raise MxforgeError(
            f"the operator registry {path} has format version {version}, and this mxforge reads "
            f"version {FORMAT_VERSION}. Update mxforge, or save the registry again with this one."
        )


def _registry(document: object) -> Registry:
    registry = msgspec.convert(document, Registry)
    if not registry.operators:
        raise ValueError("it lists no operators")
    if (name := repeated(operator.name for operator in registry.operators)) is not None:
        raise ValueError(f"it lists the operator {name!r:.80} twice")
    operators = sorted(map(_without_locations, registry.operators), key=lambda each: each.name)
    return replace(registry, operators=tuple(operators))


def _without_locations(operator: RawOperator) -> RawOperator:
    arguments = tuple(replace(each, description=_portable(each)) for each in operator.arguments)
    return replace(operator, description=_portable(operator), arguments=arguments)


def _portable(described: RawOperator | RawArgument) -> str:
    return _SOURCE_LOCATION.sub("", described.description).strip()
