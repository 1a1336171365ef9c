"""Reads operators and their settings as JSON, and prints how many outputs each has."""

import ctypes
import json
import sys

import mxnet
from mxnet.base import _LIB, c_str, c_str_array, check_call


def count_outputs(name, settings):
    operator, symbol = ctypes.c_void_p(), ctypes.c_void_p()
    check_call(_LIB.NNGetOpHandle(c_str(name), ctypes.byref(operator)))
    table = len(settings), c_str_array(settings.keys()), c_str_array(settings.values())
    check_call(_LIB.MXSymbolCreateAtomicSymbol(operator, *table, ctypes.byref(symbol)))
    return len(mxnet.sym.Symbol(symbol))


json.dump(
    {name: count_outputs(name, row) for name, row in json.load(sys.stdin).items()}, sys.stdout
)
