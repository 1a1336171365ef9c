"""Loads one libmxnet and answers one question about it: `child.py REQUEST.json ANSWER.json`.

This runs in a process of its own, perhaps under another system's Python, so it imports nothing
but the standard library. The answer goes to a file because libraries print to both streams.
"""

import ctypes
import json
import os
import re
import sys
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any


class CallError(Exception):
    """The library loaded, but did not answer as a libmxnet does."""


class Feature(ctypes.Structure):
    """A row of the table that MXLibInfoFeatures returns."""

    _fields_ = (("name", c_char_p), ("enabled", ctypes.c_bool))


def text(raw: bytes | None) -> str:
    # The Windows 1.7.0 library has a description in its compiler's code page.
    return (raw or b"").decode("utf-8", "replace")


def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    if not hasattr(library, name):
        raise CallError(f"it has no function {name}, so it is not a libmxnet")
    if getattr(library, name)(*arguments) != 0:
        library.MXGetLastError.restype = c_char_p
        raise CallError(f"{name} failed: {text(library.MXGetLastError()).strip()}")


def version(library: ctypes.CDLL) -> int:
    number = c_int()
    call(library, "MXGetVersion", byref(number))
    return number.value


def features(library: ctypes.CDLL) -> dict[str, bool]:
    if not hasattr(library, "MXLibInfoFeatures"):  # It came with 1.5.
        return {}
    table, count = POINTER(Feature)(), c_size_t()
    call(library, "MXLibInfoFeatures", byref(table), byref(count))
    return {text(table[i].name): table[i].enabled for i in range(count.value)}


def operators(library: ctypes.CDLL) -> list[dict[str, object]]:
    count, creators = c_uint(), POINTER(c_void_p)()
    call(library, "MXSymbolListAtomicSymbolCreators", byref(count), byref(creators))
    return [operator(library, creator) for creator in creators[: count.value]]


def operator(library: ctypes.CDLL, creator: int) -> dict[str, object]:
    name, description, count_argument, return_type = (c_char_p() for _ in range(4))
    names, types, descriptions = (POINTER(c_char_p)() for _ in range(3))
    count = c_uint()
    outputs = (name, description, count, names, types, descriptions, count_argument, return_type)
    call(library, "MXSymbolGetAtomicSymbolInfo", c_void_p(creator), *map(byref, outputs))
    return {
        "name": text(name.value),
        "description": text(description.value),
        "count_argument": text(count_argument.value),
        "arguments": [
            {"name": text(names[i]), "type": text(types[i]), "description": text(descriptions[i])}
            for i in range(count.value)
        ],
    }


def blas(library: ctypes.CDLL) -> dict[str, str] | None:
    """Say which file serves the library's matrix products, after running one."""
    if not hasattr(library, "cblas_sgemm") or sys.platform == "win32":
        return None
    # MKL loads its kernels and its OpenMP runtime only when it is first used.
    row_major, plain, one, zero = 101, 111, c_float(1), c_float(0)
    a, b, product = c_float(6), c_float(7), c_float()
    operands = (one, byref(a), 1, byref(b), 1, zero, byref(product), 1)
    library.cblas_sgemm(row_major, plain, plain, 1, 1, 1, *operands)
    if product.value != 42:
        raise CallError(f"its BLAS says that 6 times 7 is {product.value}")
    description = ""
    file_and_more = (c_char_p * 4)()  # A Dl_info, whose first member is the file's name.
    ctypes.CDLL(None).dladdr(library.cblas_sgemm, file_and_more)
    file = os.fsdecode(file_and_more[0] or b"")
    provider = ctypes.CDLL(file)
    if hasattr(provider, "openblas_get_config"):
        provider.openblas_get_config.restype = c_char_p
        description = text(provider.openblas_get_config())
    elif hasattr(provider, "MKL_Get_Version_String"):
        buffer = ctypes.create_string_buffer(256)
        provider.MKL_Get_Version_String(buffer, len(buffer) - 1)
        description = text(buffer.value)
    return {"file": file, "description": " ".join(description.split())}


def gpus(library: ctypes.CDLL) -> dict[str, object] | None:
    """Count a CUDA library's GPUs. If there are none, say why in the driver's words."""
    if not features(library).get("CUDA"):
        return None
    count, unused, total = c_int(), ctypes.c_uint64(), ctypes.c_uint64()
    try:
        call(library, "MXGetGPUCount", byref(count))
        if count.value == 0:
            # The count hides a missing or outdated driver, and this call does not.
            call(library, "MXGetGPUMemoryInformation64", 0, byref(unused), byref(total))
    except CallError as error:
        failed_check = re.search(r"Check failed.*: (.*)", str(error))
        return {"count": 0, "reason": failed_check[1] if failed_check else str(error)}
    return {"count": count.value, "reason": ""}


def mapped_files(_: ctypes.CDLL) -> list[str]:
    maps = Path("/proc/self/maps")
    rows = os.fsdecode(maps.read_bytes()).splitlines() if maps.exists() else []
    return sorted({row[row.index("/") :] for row in rows if "/" in row})


QUESTIONS = {ask.__name__: ask for ask in (version, features, operators, blas, gpus, mapped_files)}


def answer(request: dict[str, Any]) -> dict[str, object]:
    try:
        if sys.platform == "win32":
            # Windows puts up a dialog for a broken DLL, and waits for a click.
            ctypes.windll.kernel32.SetErrorMode(0x8001)
            for folder in request["library_dirs"]:
                os.add_dll_directory(str(Path(folder).absolute()))
        library = ctypes.CDLL(str(Path(request["library"]).absolute()))
    except OSError as error:
        return {"load_error": str(error)}
    try:
        return {name: QUESTIONS[name](library) for name in request["questions"]}
    except CallError as error:
        return {"call_error": str(error)}


if __name__ == "__main__":
    request_file, answer_file = map(Path, sys.argv[1:])
    answer_file.write_text(json.dumps(answer(json.loads(request_file.read_bytes()))))
    # The library's exit handlers can hang or crash, and there is nothing left to save.
    os._exit(0)
