"""libmxnet.dll loads with no help from PATH: the prefix and Windows have all that it needs."""

import ctypes
import os
import sys
from pathlib import Path

folder = Path(sys.prefix, "Library/bin")
os.add_dll_directory(str(folder))
version = ctypes.c_int()
assert ctypes.CDLL(str(folder / "libmxnet.dll")).MXGetVersion(ctypes.byref(version)) == 0
major, minor, patch = map(int, os.environ["PKG_VERSION"].split("."))
assert version.value == major * 10000 + minor * 100 + patch, version.value
