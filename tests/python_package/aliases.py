"""Prints the other names of a library's operators, as staging/aliases.generated.json holds them.

Usage: python aliases.py LIBMXNET
"""

import ctypes
import json
import sys
from ctypes import POINTER, byref, c_char_p, c_uint, c_void_p

library = ctypes.CDLL(sys.argv[1])
count, names = c_uint(), POINTER(c_char_p)()
assert library.MXListAllOpNames(byref(count), byref(names)) == 0
aliases = {}
for alias in names[: count.value]:
    handle, name = c_void_p(), c_char_p()
    assert library.NNGetOpHandle(alias, byref(handle)) == 0
    assert library.MXSymbolGetAtomicSymbolName(handle, byref(name)) == 0
    if alias != name.value and not alias.startswith((b"_npi_", b"_backward")):
        aliases[alias.decode()] = name.value.decode()
print(json.dumps(aliases, indent=0, sort_keys=True))
