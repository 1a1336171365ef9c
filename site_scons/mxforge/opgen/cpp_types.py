"""The C++ type and default value of each kind of argument, as programs written for op.h expect."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mxforge.opgen.cpp_text import identifier, integer_literal, real_literal, string_literal
from mxforge.opgen.model import Argument, Kind, blaming
from mxforge.opgen.registry import repeated

TYPES = {
    Kind.INPUT: "Symbol",
    Kind.INPUT_LIST: "const std::vector<Symbol>&",
    Kind.BOOL: "bool",
    Kind.INT32: "int",
    Kind.UINT32: "uint32_t",
    Kind.INT64: "int64_t",
    Kind.UINT64: "uint64_t",
    Kind.FLOAT: "mx_float",
    Kind.DOUBLE: "double",
    Kind.STRING: "const std::string&",
    Kind.SHAPE: "Shape",
    Kind.INT32_TUPLE: "nnvm::Tuple<int>",
    Kind.INT64_TUPLE: "nnvm::Tuple<int64_t>",
    Kind.FLOAT_TUPLE: "nnvm::Tuple<mx_float>",
    Kind.DOUBLE_TUPLE: "nnvm::Tuple<double>",
    Kind.CAFFE_LAYER: "::caffe::LayerParameter",
}
_ELEMENTS = {
    Kind.SHAPE: Kind.INT32,
    Kind.INT32_TUPLE: Kind.INT32,
    Kind.INT64_TUPLE: Kind.INT64,
    Kind.FLOAT_TUPLE: Kind.FLOAT,
    Kind.DOUBLE_TUPLE: Kind.DOUBLE,
}
_BOOLEANS = {"1": "true", "true": "true", "0": "false", "false": "false"}
_MOST_SHAPE_CONSTRUCTOR_ARGUMENTS = 5


@dataclass(frozen=True)
class EnumClass:
    """The C++ enum for an argument that takes one of several words."""

    name: str
    argument: str
    enumerators: tuple[str, ...]
    spellings: tuple[str, ...]
    """String literals with the library's word for each enumerator."""


@dataclass(frozen=True)
class Parameter:
    """A parameter of a C++ function."""

    name: str
    type: str
    default: str | None
    description: str
    enum: EnumClass | None = None

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}" + (f" = {self.default}" if self.default else "")

    @property
    def value(self) -> str:
        """The expression to hand to SetParam."""
        return f"{self.enum.name}Values[static_cast<int>({self.name})]" if self.enum else self.name


def parameter_for(function: str, argument: Argument) -> Parameter:
    name = identifier(argument.name)
    if argument.kind is Kind.CHOICE:
        enum = _enum_class(function, argument)
        return Parameter(name, enum.name, _enum_default(enum, argument), argument.description, enum)
    cpp_type = TYPES[argument.kind]
    default = None
    if argument.default is not None and not (argument.nullable and argument.default == "None"):
        default = literal(argument.kind, argument.default)
    if argument.nullable:
        cpp_type = f"dmlc::optional<{cpp_type}>"
        if argument.default is not None:
            default = f"{cpp_type}({default or ''})"
    return Parameter(name, cpp_type, default, argument.description)


def in_signature_order(operator: str, parameters: Iterable[Parameter]) -> tuple[Parameter, ...]:
    """Put the required parameters first, keeping the library's order within each group."""
    ordered = tuple(sorted(parameters, key=lambda parameter: parameter.default is not None))
    with blaming(operator):
        if name := repeated(parameter.name for parameter in ordered):
            raise ValueError(f"two of its arguments would be named {name}")
    return ordered


def literal(kind: Kind, text: str) -> str:
    match kind:
        case Kind.BOOL if text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        case Kind.INT32 | Kind.UINT32:
            return integer_literal(text, 32, signed=kind is Kind.INT32)
        case Kind.INT64 | Kind.UINT64:
            return integer_literal(text, 64, signed=kind is Kind.INT64)
        case Kind.FLOAT | Kind.DOUBLE:
            return real_literal(text, single=kind is Kind.FLOAT)
        case Kind.STRING:
            return string_literal(text)
        case Kind.SHAPE:
            return _shape(elements(kind, text))
        case Kind.CAFFE_LAYER:
            return f"textToCaffeLayerParameter({string_literal(text)})"
        case _ if kind in _ELEMENTS:
            return f"{{{', '.join(elements(kind, text))}}}"
    raise ValueError(f"its default {text!r:.80} is not a {TYPES[kind]}")


def elements(kind: Kind, text: str) -> list[str]:
    """Return a literal for each element of a tuple such as `[0,0]` or `(3,)`."""
    if text == "None":
        return []
    if text[:1] + text[-1:] not in ("[]", "()"):
        raise ValueError(f"its default {text!r:.80} is not a tuple")
    inside = text[1:-1].strip().removesuffix(",")
    return [literal(_ELEMENTS[kind], item.strip()) for item in inside.split(",")] if inside else []


def _shape(extents: list[str]) -> str:
    if len(extents) <= _MOST_SHAPE_CONSTRUCTOR_ARGUMENTS:
        return f"Shape({', '.join(extents)})"
    return f"Shape(std::vector<index_t>{{{', '.join(f'index_t({e})' for e in extents)}}})"


def _enum_class(function: str, argument: Argument) -> EnumClass:
    name = _raised(function) + "".join(_raised(word) for word in argument.name.split("_"))
    enumerators = tuple(
        "k" + re.sub(r"[^A-Za-z0-9_]", "_", _raised(choice)) for choice in argument.choices
    )
    if clash := repeated(enumerators):
        raise ValueError(f"two of its choices would be named {clash}")
    spellings = tuple(string_literal(choice) for choice in argument.choices)
    return EnumClass(identifier(name), argument.name, enumerators, spellings)


def _enum_default(enum: EnumClass, argument: Argument) -> str | None:
    if argument.default is None:
        return None
    if argument.default not in argument.choices:
        raise ValueError(f"its default {argument.default!r:.80} is not one of its choices")
    return f"{enum.name}::{enum.enumerators[argument.choices.index(argument.default)]}"


def _raised(word: str) -> str:
    return word[:1].upper() + word[1:]
