import re
import struct
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxforge.opgen import render_ndarray_header, render_symbol_header
from mxforge.opgen.cpp_text import real_literal
from mxforge.opgen.symbol_api import symbol_wrappers
from mxforge.support.errors import MxforgeError
from support.cpp import check_syntax, makers_registry, write_headers

DECLARATIONS = {
    "float": "mx_float x",
    "float, optional, default=0.899999976": "mx_float x = 0.9f",
    "float, optional, default=9.99999975e-06": "mx_float x = 1e-05f",
    "real_t, optional, default=-inf": "mx_float x = -std::numeric_limits<float>::infinity()",
    "double, optional, default=0.0010000000474974513": "double x = 0.0010000000474974513",
    "boolean, optional, default=True": "bool x = true",
    "int, optional, default='-1'": "int x = -1",
    "int (non-negative), required": "uint32_t x",
    "long, optional, default=-9223372036854775808": "int64_t x = (-9223372036854775807 - 1)",
    "long (non-negative), optional, default=18446744073709551615": (
        "uint64_t x = 18446744073709551615U"
    ),
    "string, optional, default='a, \"b\"\n'": 'const std::string& x = "a, \\042b\\042\\012"',
    "Shape(tuple), optional, default=[]": "Shape x = Shape()",
    "Shape(tuple), optional, default=None": "Shape x = Shape()",
    "Shape(tuple), optional, default=(3,)": "Shape x = Shape(3)",
    "Shape(tuple), optional, default=[0,-1]": "Shape x = Shape(0, -1)",
    "Shape(tuple), optional, default=[1,1,1,1,1,-1]": (
        f"Shape x = Shape(std::vector<index_t>{{{'index_t(1), ' * 5}index_t(-1)}})"
    ),
    "Shape or None, optional, default=None": "dmlc::optional<Shape> x = dmlc::optional<Shape>()",
    "int or None, required": "dmlc::optional<int> x",
    "int or None, optional, default='-1'": "dmlc::optional<int> x = dmlc::optional<int>(-1)",
    "boolean or None, optional, default=0": "dmlc::optional<bool> x = dmlc::optional<bool>(false)",
    "tuple of <float>, optional, default=[0.5,1]": "nnvm::Tuple<mx_float> x = {0.5f, 1.0f}",
    "tuple of <long>, optional, default=[]": "nnvm::Tuple<int64_t> x = {}",
    "{None, 'a-b', '3d'},optional, default='None'": "ExampleX x = ExampleX::kNone",
}


def wrappers_by_name():
    return {wrapper.name: wrapper for wrapper in symbol_wrappers(makers_registry())}


@pytest.mark.parametrize(("type_text", "declaration"), DECLARATIONS.items())
def test_types_and_defaults(registry_of, type_text, declaration):
    (wrapper,) = symbol_wrappers(registry_of(x=type_text))
    assert wrapper.parameters[1].declaration == declaration


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_a_float_default_keeps_its_value(value):
    literal = real_literal(f"{value:.9g}", single=True)
    assert re.fullmatch(r"-?\d+(\.\d+|(\.\d+)?e[-+]\d+)f", literal)
    assert struct.pack("f", float(literal[:-1])) == struct.pack("f", value)


def test_every_public_operator_is_wrapped_in_order():
    wrappers = wrappers_by_name()
    assert (len(makers_registry().operators), len(wrappers)) == (886, 202)
    assert list(wrappers) == sorted(wrappers)
    assert sum(len(wrapper.enums) for wrapper in wrappers.values()) == 42


@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("FullyConnected", "data weight bias num_hidden no_bias= flatten="),
        ("Concat", "data num_args dim="),
        ("stack", "data num_args axis="),
        ("add_n", "args"),
        ("LeakyReLU", "data gamma act_type= slope= lower_bound= upper_bound="),
        ("softmax", "data length axis= temperature= dtype= use_length="),
        ("UpSampling", "data scale sample_type num_args num_filter= multi_input_mode= workspace="),
    ],
)
def test_required_parameters_come_first(name, signature):
    parameters = wrappers_by_name()[name].parameters
    assert " ".join(p.name + "=" * bool(p.default) for p in parameters) == signature


def test_enums_have_the_names_that_programs_use():
    enums = {e.name: " ".join(e.enumerators) for w in wrappers_by_name().values() for e in w.enums}
    assert enums["ConvolutionCudnnTune"] == "kNone kFastest kLimited_workspace kOff"
    assert enums["Log_softmaxDtype"] == "kNone kFloat16 kFloat32 kFloat64"
    assert enums["Pooling_v1PoolingConvention"] == "kFull kValid"
    assert enums["RNNMode"] == "kGru kLstm kRnn_relu kRnn_tanh"
    assert enums["SoftmaxOutputNormalization"] == "kBatch kNull kValid"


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
def test_what_cannot_be_wrapped_is_named(registry_of, render, types, reason):
    (argument,) = types
    with pytest.raises(MxforgeError) as error:
        render(registry_of(**types))
    assert f"the argument '{argument}' of the operator 'Example'" in str(error.value)
    assert reason in str(error.value)


def test_names_that_would_clash_are_refused(registry_of):
    with pytest.raises(MxforgeError, match="ExampleAB is already taken"):
        render_symbol_header(registry_of(a_b="{'a'}, required", aB="{'a'}, required"))
    with pytest.raises(MxforgeError, match="two of its arguments would be named new_"):
        render_symbol_header(registry_of(new="int, required", new_="int, required"))


def test_an_operator_that_is_not_wrapped_may_have_any_type(registry_of):
    assert "_hidden" not in render_ndarray_header(registry_of("_hidden", x="ptr, required"))


def retyped(registry, rename):
    """Return `registry` with each type text passed through `rename(operator, argument)`."""

    def change(operator):
        arguments = tuple(replace(a, type=rename(operator, a)) for a in operator.arguments)
        return replace(operator, arguments=arguments)

    changed = replace(registry, operators=tuple(map(change, registry.operators)))
    assert changed != registry
    return changed


@pytest.mark.parametrize("render", [render_symbol_header, render_ndarray_header])
def test_tuples_without_a_type_as_on_windows_1_5(render):
    linux = makers_registry("1.5.1")
    windows = retyped(linux, lambda _, a: re.sub("^tuple of <[^>]*>", "", a.type))
    assert render(windows) == render(linux)


@pytest.mark.parametrize("render", [render_symbol_header, render_ndarray_header])
def test_indices_without_a_type_as_with_64_bit_sizes(render):
    def rename(operator, argument):
        if operator.name == "slice":
            return argument.type.replace("Shape(tuple)", "tuple of <>")
        return (
            argument.type.replace("int or None", "")
            if operator.name == "slice_axis"
            else argument.type
        )

    assert render(retyped(makers_registry(), rename)) == render(makers_registry())


@pytest.mark.parametrize(
    ("key", "operators"), [("1.2.1", 459), ("1.5.1", 561), ("1.6.0", 779), ("1.9.0", 884)]
)
def test_the_headers_of_older_libraries_compile(tmp_path, key, operators):
    registry = makers_registry(key)
    assert len(registry.operators) == operators
    check_syntax('#include "mxnet-cpp/op_nd.h"', write_headers(registry, tmp_path))


def test_odd_types_names_and_descriptions_compile(tmp_path, registry_of):
    text = "*/ #error /* ??/\nend \\\n\n*\\\n/ \\endverbatim ??/\n\0 \u202e \ud800 */*/ {{ 1 }} \\ "
    types = {f"x{i}": type_text for i, type_text in enumerate(DECLARATIONS)}
    reserved = dict.fromkeys(["class", "symbol_name", "Symbol", "into", "none"], "int, required")
    registry = registry_of("template", text, **types, **reserved)
    real = makers_registry()
    write_headers(replace(real, operators=real.operators + registry.operators), tmp_path)
    code = """
        #include "mxnet-cpp/op_nd.h"
        using namespace mxnet::cpp;
        Symbol f() { return template_(Symbol(), 1, 2, dmlc::optional<int>(), 1, 2, 3, 4, 5); }
        NDArray g() { return nd::template_(NDArray(), 1, 2, nd::none, 1, 2, 3, 4, 5); }
    """
    check_syntax(code, tmp_path, "-pedantic")
