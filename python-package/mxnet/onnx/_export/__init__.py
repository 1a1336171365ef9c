"""The export of models to ONNX. Only `export_model` needs the onnx package.

`structure` and `network` describe the MXNet symbol. Each function in `converters` turns one
`Node` into operations on `Tensor`s, and `model` assembles those into a file.
"""

from .api import export_model, get_operator_support, operator_limits
from .checkpoint import load_checkpoint, shape_mode
from .structure import input_names, tensor_names

__all__ = [
    "export_model",
    "get_operator_support",
    "input_names",
    "load_checkpoint",
    "operator_limits",
    "shape_mode",
    "tensor_names",
]
