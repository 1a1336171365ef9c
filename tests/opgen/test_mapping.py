import re
from dataclasses import replace

import pytest

from mxforge.opgen import render_ndarray_header, render_symbol_header
from mxforge.opgen.symbol_api import GAINED_INPUTS, GainedInput, symbol_wrappers
from support.cpp import apache_registry, check_syntax, write_headers
from support.registries import DECLARATIONS, registry_of


def wrappers_by_name():
    return {wrapper.name: wrapper for wrapper in symbol_wrappers(apache_registry())}


def test_every_public_operator_is_wrapped_in_order():
    wrappers = wrappers_by_name()
    assert (len(apache_registry().operators), len(wrappers)) == (886, 202)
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
    linux = apache_registry("1.5.1")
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

    assert render(retyped(apache_registry(), rename)) == render(apache_registry())


@pytest.mark.parametrize(
    ("key", "operators"), [("1.2.1", 459), ("1.5.1", 561), ("1.6.0", 779), ("1.9.0", 884)]
)
def test_the_headers_of_older_libraries_compile(tmp_path, key, operators):
    registry = apache_registry(key)
    assert len(registry.operators) == operators
    check_syntax('#include "mxnet-cpp/op_nd.h"', write_headers(registry, tmp_path))


def test_odd_types_names_and_descriptions_compile(tmp_path):
    text = "*/ #error /* ??/\nend \\\n\n*\\\n/ \\endverbatim ??/\n\0 \u202e \ud800 */*/ {{ 1 }} \\ "
    types = {f"x{i}": type_text for i, type_text in enumerate(DECLARATIONS)}
    reserved = dict.fromkeys(["class", "symbol_name", "Symbol", "into", "none"], "int, required")
    registry = registry_of("template", text, **types, **reserved)
    real = apache_registry()
    write_headers(replace(real, operators=real.operators + registry.operators), tmp_path)
    code = """
        #include "mxnet-cpp/op_nd.h"
        using namespace mxnet::cpp;
        Symbol f() { return template_(Symbol(), 1, 2, dmlc::optional<int>(), 1, 2, 3, 4, 5); }
        NDArray g() { return nd::template_(NDArray(), 1, 2, nd::none, 1, 2, 3, 4, 5); }
    """
    check_syntax(code, tmp_path, "-pedantic")


@pytest.mark.slow
def test_every_input_gained_during_1_x_has_an_earlier_form():
    gained, previous = {}, {}
    for key in ("1.0.0", "1.1.0", "1.2.1", "1.3.1", "1.4.1", "1.5.1", "1.6.0", "1.9.1"):
        inputs = {
            wrapper.name: {argument.name for argument in wrapper.operator.inputs}
            for wrapper in symbol_wrappers(apache_registry(key))
        }
        for name in inputs.keys() & previous.keys():
            for new in inputs[name] - previous[name]:
                assert name not in gained
                gained[name] = GainedInput(new, key[:3])
        previous = inputs
    assert gained == GAINED_INPUTS
