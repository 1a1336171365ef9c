"""A library's operators as it describes them, and the JSON file that keeps them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from mxforge.loader import Interpreter, ask
from mxforge.support.errors import MxforgeError
from mxforge.support.files import read_text

FORMAT = "mxforge-operator-registry"
FORMAT_VERSION = 1
MAX_BYTES = 16 * 1024 * 1024

# Where an operator was compiled differs from one build to the next.
_SOURCE_LOCATION = re.compile(r"^[ \t]*(?:Defined in .*:L\d+|From:.*:\d+)[ \t\r]*$", re.MULTILINE)
_JSON_NAMES = {str: "a string", int: "an integer", list: "a list"}

_T = TypeVar("_T")


@dataclass(frozen=True)
class RawArgument:
    name: str
    type: str
    description: str


@dataclass(frozen=True)
class RawOperator:
    name: str
    description: str
    count_argument: str
    """The parameter that must hold the number of inputs, or the empty string."""
    arguments: tuple[RawArgument, ...]


@dataclass(frozen=True)
class Registry:
    library_version: int
    operators: tuple[RawOperator, ...]
    """Sorted by name."""


class _MalformedError(ValueError):
    pass


def read_library(
    library: Path, library_dirs: Sequence[Path] = (), *, interpreter: Interpreter | None = None
) -> Registry:
    """List the operators of `library`, loaded in a child with `library_dirs` on its path."""
    answers = ask(library, ("version", "operators"), library_dirs, interpreter=interpreter)
    try:
        return _registry({"library_version": answers["version"], "operators": answers["operators"]})
    except _MalformedError as error:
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
        raise _MalformedError(f"an object has the key {key!r:.80} twice")
    return dict(pairs)


def _check_format(document: object, path: Path) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _MalformedError(f'it is JSON, but lacks "format": "{FORMAT}"')
    version = _field(document, "format_version", int, "the file")
    if version != FORMAT_VERSION:
        raise MxforgeError(
            f"the operator registry {path} has format version {version}, and this mxforge reads "
            f"version {FORMAT_VERSION}. Update mxforge, or save the registry again with this one."
        )


def _field(record: object, key: str, kind: type[_T], where: str) -> _T:
    if not isinstance(record, dict):
        raise _MalformedError(f"{where} is not an object")
    if key not in record:
        raise _MalformedError(f'{where} has no "{key}"')
    value = record[key]
    if not isinstance(value, kind) or isinstance(value, bool):
        raise _MalformedError(
            f'"{key}" of {where} is {json.dumps(value):.40}, not {_JSON_NAMES[kind]}'
        )
    return value


def _registry(document: object) -> Registry:
    version = _field(document, "library_version", int, "the file")
    if version < 0:
        raise _MalformedError(f'"library_version" is {version}, not a number such as 10901')
    records = _field(document, "operators", list, "the file")
    operators = [_operator(record, f"operators[{i}]") for i, record in enumerate(records)]
    if not operators:
        raise _MalformedError("it lists no operators")
    if (name := repeated(operator.name for operator in operators)) is not None:
        raise _MalformedError(f"it lists the operator {name!r:.80} twice")
    return Registry(version, tuple(sorted(operators, key=lambda operator: operator.name)))


def _operator(record: object, position: str) -> RawOperator:
    name = _field(record, "name", str, position)
    where = f"the operator {name!r:.80}"
    arguments = _field(record, "arguments", list, where)
    return RawOperator(
        name,
        _description(record, where),
        _field(record, "count_argument", str, where),
        tuple(_argument(item, f"arguments[{i}] of {where}") for i, item in enumerate(arguments)),
    )


def _argument(record: object, where: str) -> RawArgument:
    name, type_text = (_field(record, key, str, where) for key in ("name", "type"))
    return RawArgument(name, type_text, _description(record, where))


def _description(record: object, where: str) -> str:
    return _SOURCE_LOCATION.sub("", _field(record, "description", str, where)).strip()
