"""The functions of op.h, which build symbols."""

from mxforge.opgen.cpp_text import identifier
from mxforge.opgen.cpp_types import in_signature_order, parameter_for
from mxforge.opgen.model import Kind, Operator, blaming, parse_operator
from mxforge.opgen.registry import Registry
from mxforge.opgen.wrapper import Wrapper, check_distinct_names

# The library crashes when it is asked to give inputs to a symbol that has no output.
WITHOUT_OUTPUTS = ("reset_arrays",)


def is_public(operator_name: str) -> bool:
    return not operator_name.startswith("_")


def symbol_wrappers(registry: Registry) -> list[Wrapper]:
    wrappers = [_wrap(parse_operator(raw)) for raw in registry.operators if is_public(raw.name)]
    check_distinct_names(wrappers)
    return wrappers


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
