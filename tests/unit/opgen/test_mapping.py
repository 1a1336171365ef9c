import re
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxforge.opgen import render_ndarray_header, render_symbol_header
from mxforge.opgen.cpp_text import real_literal
from mxforge.opgen.symbol_api import symbol_wrappers
from mxforge.support.errors import MxforgeError
from support.registries import DECLARATIONS, registry_of


@pytest.mark.parametrize(("type_text", "declaration"), DECLARATIONS.items())
def test_types_and_defaults(type_text, declaration):
    (wrapper,) = symbol_wrappers(registry_of(x=type_text))
    assert wrapper.parameters[1].declaration == declaration


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_a_float_default_keeps_its_value(value):
    literal = real_literal(f"{value:.9g}", single=True)
    assert re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e[-+]\d+)f", literal)
    assert struct.pack("f", float(literal[:-1])) == struct.pack("f", value)


@pytest.mark.parametrize("render", [render_symbol_header, render_ndarray_header])
@pytest.mark.parametrize(
    ("types", "reason"),
    [
        ({"x": "ptr, required"}, "its type 'ptr' is unknown"),
        ({"x": ", required"}, "it has no type"),
        ({"x": "tuple of <>, required"}, "its type 'tuple of <>' is unknown"),
        ({"x": "int, sometimes"}, "is unknown"),
        ({"x": "int, optional, default=1); abort("}, "is not an integer"),
        ({"x": "int, optional, default=2147483648"}, "is not an integer"),
        ({"x": "float, optional, default=1e39"}, "is not a number"),
        ({"x": "boolean, optional, default=maybe"}, "is not a bool"),
        ({"x": "Shape(tuple), optional, default=3"}, "is not a tuple"),
        ({"x": "{'a'},optional, default='b'"}, "not one of its choices"),
        ({"x": "{'a', 'A'}, required"}, "would be named kA"),
        ({"x": "{}, required"}, "an empty choice"),
        ({"x y": "int, required"}, "is not a name"),
    ],
)
def test_what_cannot_be_wrapped_is_named(render, types, reason):
    (argument,) = types
    with pytest.raises(MxforgeError) as error:
        render(registry_of(**types))
    assert f"the argument '{argument}' of the operator 'Example'" in str(error.value)
    assert reason in str(error.value)


def test_names_that_would_clash_are_refused():
    with pytest.raises(MxforgeError, match="ExampleAB is already taken"):
        render_symbol_header(registry_of(a_b="{'a'}, required", aB="{'a'}, required"))
    with pytest.raises(MxforgeError, match="two of its arguments would be named new_"):
        render_symbol_header(registry_of(new="int, required", new_="int, required"))


def test_an_operator_that_is_not_wrapped_may_have_any_type():
    assert "_hidden" not in render_ndarray_header(registry_of("_hidden", x="ptr, required"))
