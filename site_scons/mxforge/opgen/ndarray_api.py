"""The functions of op_nd.h, which run at once on arrays."""

from dataclasses import replace
from fnmatch import fnmatchcase

from mxforge.opgen.cpp_text import identifier
from mxforge.opgen.cpp_types import (
    TYPES,
    Parameter,
    elements,
    in_signature_order,
    literal,
    parameter_for,
)
from mxforge.opgen.model import Argument, Kind, Operator, blaming, parse_operator
from mxforge.opgen.registry import Registry
from mxforge.opgen.symbol_api import is_public
from mxforge.opgen.wrapper import Wrapper, check_distinct_names

# The start of an operator's name, its namespace, and what replaces that start.
_FAMILIES = (
    ("_contrib_", "contrib", ""),
    ("_image_", "image", ""),
    ("_linalg_", "linalg", ""),
    ("_random_", "random", ""),
    ("_sample_", "random", "sample_"),
)
_SINGLES = {
    "_arange": ("", "arange"),
    "_ones": ("", "ones"),
    "_shuffle": ("random", "shuffle"),
    "_zeros": ("", "zeros"),
}

# The registry does not count outputs. These operators usually have several, or none.
_LIST_RESULTS = """
    SliceChannel amp_multicast moments reset_arrays multi_*sgd*_update preloaded_multi_*
    _contrib_MultiBoxTarget _contrib_bipartite_matching _contrib_box_encode _contrib_hawkesll
    _contrib_calibrate_entropy _contrib_quantize* _contrib_requantize _contrib_dgl_csr_*
    _contrib_dgl_graph_compact _contrib_dgl_subgraph _linalg_gelqf _linalg_slogdet _linalg_syevd
    _sample_unique_zipfian
"""

# Inputs that only some settings take, and that no `use_NAME` or `no_NAME` parameter announces.
_UNUSED_BY_DEFAULT = {("LeakyReLU", "gamma"), ("_contrib_BilinearResize2D", "like")}
_SOMETIMES_UNUSED = {"state_cell", "min_bias", "max_bias"}

_OPTIONAL_INPUT = "const Optional<NDArray>&"


def ndarray_wrappers(registry: Registry) -> list[Wrapper]:
    wrappers = [
        _wrap(parse_operator(raw), *place)
        for raw in registry.operators
        if (place := _place(raw.name))
    ]
    check_distinct_names(wrappers)
    return sorted(wrappers, key=lambda wrapper: (wrapper.namespace, wrapper.name))


def returns_list(operator: str) -> bool:
    if operator == "_contrib_quantized_rnn":  # Alone in its family, it returns no range.
        return False
    return any(fnmatchcase(operator, pattern) for pattern in _LIST_RESULTS.split())


def _place(operator: str) -> tuple[str, str] | None:
    """Return the namespace and name of an operator's function, if it gets one."""
    if is_public(operator):
        return "", operator
    for start, namespace, new_start in _FAMILIES:
        if operator.startswith(start) and not operator.startswith(f"{start}backward_"):
            return namespace, new_start + operator.removeprefix(start)
    return _SINGLES.get(operator)


def _wrap(operator: Operator, namespace: str, name: str) -> Wrapper:
    with blaming(operator.name):
        if not name.isidentifier():
            raise ValueError(f"{name!r} cannot name a function")
    parameters = {}
    for argument in operator.arguments:
        with blaming(operator.name, argument.name):
            parameters[argument.name] = _parameter(name, argument)
    values = {argument.name: parameters[argument.name].value for argument in operator.settings}
    calls = [f".Input({parameters[argument.name].name})" for argument in operator.inputs]

    # What the inputs already say is worked out, not asked for.
    for argument in operator.inputs:
        if argument.kind is Kind.INPUT:
            _make_optional_if_so(operator.name, argument.name, parameters, values)
        elif count := operator.count_argument or ("num_arrays" if "num_arrays" in values else ""):
            if values.pop(count, None):
                del parameters[count]
            calls.append(f'.CountInputs("{count}")')

    calls += [f'.Param("{key}", {value})' for key, value in values.items()]
    signature = in_signature_order(operator.name, parameters.values())
    return Wrapper(operator, identifier(name), signature, tuple(calls), namespace)


def _make_optional_if_so(
    operator: str, key: str, parameters: dict[str, Parameter], values: dict[str, str]
) -> None:
    """Let an input be `none`, and derive the switch that goes with it."""
    optional = replace(parameters[key], type=_OPTIONAL_INPUT)
    if f"no_{key}" in values:
        values[f"no_{key}"] = f"!{optional.name}.has_value()"
        parameters[key] = optional
        del parameters[f"no_{key}"]
    elif f"use_{key}" in values:
        values[f"use_{key}"] = f"{optional.name}.has_value()"
        parameters[f"use_{key}"] = replace(optional, default="none")
        del parameters[key]
    elif (operator, key) in _UNUSED_BY_DEFAULT:
        del parameters[key]  # So that it comes last.
        parameters[key] = replace(optional, default="none")
    elif key in _SOMETIMES_UNUSED:
        parameters[key] = optional


def _parameter(function: str, argument: Argument) -> Parameter:
    """Start from op.h's parameter, and swap its type for one that converts implicitly."""
    parameter = parameter_for(function, argument)
    kind, default = argument.kind, argument.default
    if kind is Kind.INPUT:
        return replace(parameter, type="const NDArray&")
    if kind is Kind.INPUT_LIST:
        return replace(parameter, type="const std::vector<NDArray>&")
    if kind is Kind.STRING and argument.name == "ctx":
        return replace(parameter, type="const Context&", default="Context::cpu()")
    if kind is not Kind.SHAPE and not argument.nullable:
        return parameter
    if argument.nullable and default == "None":
        default = "none"
    elif default is not None and kind is Kind.SHAPE:
        default = f"{{{', '.join(elements(kind, default))}}}"
    elif default is not None:
        default = literal(kind, default)
    cpp_type = "const Ints&" if kind is Kind.SHAPE else f"const Optional<{TYPES[kind]}>&"
    return replace(parameter, type=cpp_type, default=default)
