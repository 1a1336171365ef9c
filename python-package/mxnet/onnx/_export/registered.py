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
