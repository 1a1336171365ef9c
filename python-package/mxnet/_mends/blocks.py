"""Exporting and copying Gluon's blocks."""

from typing import Any

import mxnet as mx


def weights_to_export(block: Any) -> dict[str, Any]:
    """Every weight that the block's symbol needs, under its name in a .params file."""
    inputs, symbol = block._cached_graph
    input_names = {variable.name for variable in inputs}
    auxiliary_names = set(symbol.list_auxiliary_states())
    parameters = _parameters_by_name(block)
    weights = {}
    for name in symbol.list_inputs():
        if name in input_names:
            continue
        if name not in parameters:
            raise RuntimeError(
                f"Cannot export {block.name}: it has no parameter for the variable '{name}'. "
                "Call hybridize() and run the block once, then export it."
            )
        kind = "aux" if name in auxiliary_names else "arg"
        weights[f"{kind}:{name}"] = parameters[name]._reduce()
    return weights


def _parameters_by_name(block: Any) -> dict[str, Any]:
    parameters = dict(block.collect_params().items())
    # A backend of optimize_for may add parameters. They exist only once the block has run.
    for is_input, parameter in getattr(block, "_cached_op_args", ()):
        if not is_input:
            parameters.setdefault(parameter.name, parameter)
    return parameters


def parameter_state(parameter: Any) -> dict[str, Any]:
    """What a copy or a pickle of a Parameter holds. The trainer stays with the original."""
    return {**vars(parameter), "_trainer": None}


def restore_parameter(parameter: Any, state: dict[str, Any]) -> None:
    """Copied arrays are new to autograd, which has to be told where their gradients go."""
    vars(parameter).update(state)
    if state["_data"] is not None and state["_grad"] is not None:
        mx.autograd.mark_variables(state["_data"], state["_grad"], state["_grad_req"])
