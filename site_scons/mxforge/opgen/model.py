"""Operators with their type texts understood. Nothing here knows C++."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto

from mxforge.opgen.gaps import missing_type
from mxforge.opgen.registry import RawArgument, RawOperator, repeated
from mxforge.support.errors import MxforgeError


class Kind(Enum):
    """The types that an argument can have."""

    INPUT = auto()
    INPUT_LIST = auto()
    BOOL = auto()
    INT32 = auto()
    UINT32 = auto()
    INT64 = auto()
    UINT64 = auto()
    FLOAT = auto()
    DOUBLE = auto()
    STRING = auto()
    CHOICE = auto()
    SHAPE = auto()
    INT32_TUPLE = auto()
    INT64_TUPLE = auto()
    FLOAT_TUPLE = auto()
    DOUBLE_TUPLE = auto()
    CAFFE_LAYER = auto()


_KINDS = {
    "NDArray-or-Symbol": Kind.INPUT,
    "NDArray": Kind.INPUT,
    "Symbol": Kind.INPUT,
    "NDArray-or-Symbol[]": Kind.INPUT_LIST,
    "Symbol or Symbol[]": Kind.INPUT_LIST,
    "Symbol[]": Kind.INPUT_LIST,
    "NDArray[]": Kind.INPUT_LIST,
    "boolean": Kind.BOOL,
    "int": Kind.INT32,
    "int (non-negative)": Kind.UINT32,
    "long": Kind.INT64,
    "long (non-negative)": Kind.UINT64,
    "float": Kind.FLOAT,
    "real_t": Kind.FLOAT,
    "double": Kind.DOUBLE,
    "string": Kind.STRING,
    "Shape(tuple)": Kind.SHAPE,
    "tuple of <int>": Kind.INT32_TUPLE,
    "tuple of <long>": Kind.INT64_TUPLE,
    "tuple of <float>": Kind.FLOAT_TUPLE,
    "tuple of <double>": Kind.DOUBLE_TUPLE,
    "caffe-layer-parameter": Kind.CAFFE_LAYER,
}
_NULLABLE_KINDS = {
    "boolean or None": Kind.BOOL,
    "int or None": Kind.INT32,
    "long or None": Kind.INT64,
    "float or None": Kind.FLOAT,
    "double or None": Kind.DOUBLE,
    "Shape or None": Kind.SHAPE,
}
_TYPE_TEXT = re.compile(
    r"(?:\{(?P<choices>[^}]*)\}|(?P<name>[^,]*))"
    r"(?:, ?required|, ?optional, ?default=(?P<default>.*))?",
    re.DOTALL,
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@dataclass(frozen=True)
class Argument:
    """An input or parameter of an operator."""

    name: str
    description: str
    kind: Kind
    nullable: bool = False
    choices: tuple[str, ...] = ()
    default: str | None = None
    """The library's text without its quotes; None if the argument is required."""

    @property
    def is_input(self) -> bool:
        return self.kind in (Kind.INPUT, Kind.INPUT_LIST)


@dataclass(frozen=True)
class Operator:
    """An operator, with its arguments in the library's order."""

    name: str
    description: str
    count_argument: str
    arguments: tuple[Argument, ...]

    @property
    def inputs(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.is_input]

    @property
    def settings(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.is_input]


@contextmanager
def blaming(operator: str, argument: str | None = None) -> Iterator[None]:
    """Turn a ValueError into a message that names the operator and argument at fault."""
    try:
        yield
    except ValueError as error:
        culprit = "" if argument is None else f"the argument {argument!r:.80} of "
        raise MxforgeError(
            f"cannot wrap {culprit}the operator {operator!r:.80}: {error}. Save the registry with "
            "--save-registry alone, correct or remove that entry, and generate from the saved file."
        ) from None


def parse_operator(raw: RawOperator) -> Operator:
    with blaming(raw.name):
        _check_name(raw.name)
        if raw.count_argument:
            _check_name(raw.count_argument)
        if name := repeated(argument.name for argument in raw.arguments):
            raise ValueError(f"it has two arguments named {name!r:.80}")
    arguments = []
    for argument in raw.arguments:
        with blaming(raw.name, argument.name):
            arguments.append(_parse_argument(raw.name, argument))
    return Operator(raw.name, raw.description, raw.count_argument, tuple(arguments))


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r:.80} is not a name of letters, digits and underscores")


def _parse_argument(operator: str, raw: RawArgument) -> Argument:
    _check_name(raw.name)
    parts = _TYPE_TEXT.fullmatch(raw.type)
    if parts is None:
        raise ValueError(f"its type {raw.type!r:.80} is unknown")
    default = None if parts["default"] is None else _unquoted(parts["default"])
    if parts["choices"] is not None:
        choices = tuple(_unquoted(choice) for choice in parts["choices"].split(","))
        if not all(choices):
            raise ValueError(f"its type {raw.type!r:.80} has an empty choice")
        return Argument(raw.name, raw.description, Kind.CHOICE, choices=choices, default=default)
    name = parts["name"].strip()
    if name in ("", "tuple of <>"):
        name = missing_type(operator, raw.name) or name
    kind = _KINDS.get(name) or _NULLABLE_KINDS.get(name)
    if kind is None:
        raise ValueError(f"its type {name!r:.80} is unknown" if name else "it has no type")
    if kind in (Kind.INPUT, Kind.INPUT_LIST):
        default = None
    return Argument(raw.name, raw.description, kind, name in _NULLABLE_KINDS, default=default)


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) >= 2 and text[0] == text[-1] == "'" else text
