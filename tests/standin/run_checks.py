"""`run_checks.py LIBRARY [--gpu]` prints what each check of a built stand-in computes."""

import ctypes
import itertools
import json
import sys

if __name__ == "__main__":
    library = ctypes.CDLL(sys.argv[1])
    library.MXStandinName.restype = library.MXGetLastError.restype = ctypes.c_char_p
    results, out = {}, (ctypes.c_double * 16)()
    for index in itertools.count():
        if not (name := library.MXStandinName(index)):
            break
        if name.startswith(b"gpu_") and "--gpu" not in sys.argv:
            results[name.decode()] = None
        elif (count := library.MXStandinRun(index, out)) < 0:
            results[name.decode()] = library.MXGetLastError().decode()
        else:
            results[name.decode()] = [round(value, 6) for value in out[:count]]
    print(json.dumps(results))
