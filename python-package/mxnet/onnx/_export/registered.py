"""Converters that a user registers with Apache's `MXNetGraph.register`. They come before ours."""

from collections.abc import Callable
from typing import Any

import mxnet as mx

_APACHE_CONVERTERS = "mxnet.onnx.mx2onnx._op_translations."


def users_converters(opset: int) -> dict[str, Callable[..., Any]]:
    """For each operator, the converter for the latest operator set that is not after `opset`."""
    registry = mx.onnx.mx2onnx._export_onnx.MXNetGraph.registry_
    return {
        op: function
        for version, functions in sorted(registry.items())
        if version <= opset
        for op, function in functions.items()
        if not getattr(function, "__module__", "").startswith(_APACHE_CONVERTERS)
    }


def call(
    converter: Callable[..., Any], node: dict[str, Any], outputs: int, **context: Any
) -> tuple[list[Any], list[str]]:
    """Return the ONNX nodes that a converter makes, and the names of the results among them.

    By Apache's rules a result is named after the node, with a number if there are several.
    Failing that, it has the name of the last thing that the converter returns.
    """
    returned = converter(node, is_input=False, **context)
    protos = returned if isinstance(returned, list) else returned[0]
    nodes = [proto for proto in protos if hasattr(proto, "op_type")]
    written = {output for proto in nodes for output in proto.output}
    expected = [node["name"], *(f"{node['name']}{position}" for position in range(outputs))]
    return nodes, [name for name in expected if name in written] or [protos[-1].name]
