"""Take a checkpoint out of MXNet, or to a smaller type, and check the result.

`convert` is the function behind the command `mxnet-convert`.
"""

from ._convert import FORMATS, convert
from ._job import ConversionError, Report

__all__ = ["FORMATS", "ConversionError", "Report", "convert"]
