"""The functions of op.h, which build symbols."""

from dataclasses import dataclass, replace

from mxforge.opgen.cpp_text import identifier
from mxforge.opgen.cpp_types import in_signature_order, parameter_for
from mxforge.opgen.model import Kind, Operator, blaming, parse_operator
from mxforge.opgen.registry import Registry
from mxforge.opgen.wrapper import Wrapper, check_distinct_names

# The library crashes when it is asked to give inputs to a symbol that has no output.
WITHOUT_OUTPUTS = ("reset_arrays",)

# Under `using namespace std`, `max(data, {})` fits the standard library's template just as well.
# Only a function that is no template wins that tie.
NOT_TEMPLATES = ("max", "min", "reverse", "sort")


@dataclass(frozen=True)
class GainedInput:
    """An optional input that a release added. It has no default, so it broke earlier calls."""

    name: str
    release: str


# All that the registries of Apache's wheels from 1.0.0 to 1.9.1 show.
GAINED_INPUTS = {
    "LeakyReLU": GainedInput("gamma", "1.2"),
    "RNN": GainedInput("sequence_length", "1.5"),
    "softmax": GainedInput("length", "1.6"),
}


@dataclass(frozen=True)
class EarlierForm:
    """An overload that lacks a gained input, and calls the full function."""

    gained: GainedInput
    declarations: tuple[str, ...]
    arguments: tuple[str, ...]


def is_public(operator_name: str) -> bool:
    return not operator_name.startswith("_")


def symbol_wrappers(registry: Registry) -> list[Wrapper]:
    wrappers = [_wrap(parse_operator(raw)) for raw in registry.operators if is_public(raw.name)]
    check_distinct_names(wrappers)
    return wrappers


def earlier_form(wrapper: Wrapper) -> EarlierForm | None:
    """Return the overload for programs from before the operator gained an optional input."""
    gained = GAINED_INPUTS.get(wrapper.operator.name)
    names = [parameter.name for parameter in wrapper.parameters]
    if gained is None or gained.name not in names:
        return None
    switch = f"use_{gained.name}"
    left_out = {
        each.name: each.default or "{}" for each in wrapper.parameters if each.name == switch
    }
    left_out[gained.name] = "Symbol()"
    kept = [parameter for parameter in wrapper.parameters if parameter.name not in left_out]
    # A caller's `{}` in the place of the input must go on meaning an empty Symbol, and not 0.
    place = names.index(gained.name)
    if place < len(kept):
        kept[place] = replace(kept[place], type=f"cpp_internal::NotBraces<{kept[place].type}>")
    declarations = tuple(parameter.declaration for parameter in kept)
    return EarlierForm(gained, declarations, tuple(left_out.get(name, name) for name in names))


def _wrap(operator: Operator) -> Wrapper:
    parameters = {}
    for argument in operator.arguments:
        with blaming(operator.name, argument.name):
            parameters[argument.name] = parameter_for(operator.name, argument)
    calls = [f'.SetParam("{a.name}", {parameters[a.name].value})' for a in operator.settings]
    inputs = [(argument, parameters[argument.name].name) for argument in operator.inputs]
    if any(argument.kind is Kind.INPUT_LIST for argument in operator.inputs):
        # add_n needs its count, but does not list it among its arguments.
        if operator.count_argument and operator.count_argument not in parameters:
            count = " + ".join("1" if a.kind is Kind.INPUT else f"{n}.size()" for a, n in inputs)
            calls.append(f'.SetParam("{operator.count_argument}", {count})')
        # A list goes in by position, and the library takes no mix of names and positions.
        calls += [f"({name})" for _, name in inputs]
    else:
        calls += [f'.SetInput("{argument.name}", {name})' for argument, name in inputs]
    signature = in_signature_order(operator.name, parameters.values())
    return Wrapper(operator, identifier(operator.name), signature, tuple(calls))
