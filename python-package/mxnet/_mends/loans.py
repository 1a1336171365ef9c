"""Arrays that use the memory of another library's array, the lender.

libmxnet reports the end of a loan by calling a deleter, on any of its threads. A deleter that needs
Python's lock hangs a fork, which holds that lock while it waits for those threads. So our deleter
only leaves a mark, and Python lets the lender go when it next looks.
"""

import ctypes
import functools
import gc
import math
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import mxnet as mx
from mxnet.base import _LIB, NDArrayHandle, c_array, check_call

# With more loans than this, each new one looks at a share of them, so that its cost stays the same.
_CHECKED_AT_EACH_LOAN = 16


class _Loan(NamedTuple):
    record: Any
    """The DLManagedTensor that libmxnet hands to the deleter."""
    lender: object


_loans: deque[_Loan] = deque()


def borrow(tensor: Any, lender: object) -> Any:
    """Return the handle of an array over a contiguous DLTensor, and keep `lender` alive for it."""
    _prepare()
    _release_ended(_CHECKED_AT_EACH_LOAN)
    shape = tensor.shape[: tensor.ndim]
    if not shape and not mx.is_np_shape():
        shape = [1]
    if not shape or 0 in shape:
        return _wrap(tensor, shape, lender)
    # oneDNN may leave an array in a layout of its own, unless the array is a view with another
    # shape than its storage. No operator of oneDNN has as many axes as this storage.
    storage = mx.nd.NDArray(_wrap(tensor, [math.prod(shape), 1, 1, 1, 1, 1, 1], lender))
    return _view(storage, shape)


def release_all_ended() -> None:
    _release_ended(len(_loans))


def _wrap(tensor: Any, shape: list[int], lender: object) -> Any:
    structures = mx.nd.ndarray
    record = structures.DLManagedTensor()
    record.dl_tensor = structures.DLTensor(
        data=(tensor.data or 0) + tensor.byte_offset,
        ctx=tensor.ctx,
        ndim=len(shape),
        dtype=tensor.dtype,
        shape=c_array(ctypes.c_int64, shape),
    )
    # This is native code that writes a number where its argument points: into the field `data`.
    record.deleter = ctypes.cast(_LIB.MXGetVersion, structures.DeleterFunc)
    handle = NDArrayHandle()
    check_call(_LIB.MXNDArrayFromDLPackEx(ctypes.byref(record), False, ctypes.byref(handle)))
    record.dl_tensor.data = None
    _loans.append(_Loan(record, lender))
    return handle


def _view(storage: Any, shape: list[int]) -> Any:
    handle = NDArrayHandle()
    sizes = c_array(ctypes.c_int64, shape)
    with mx.autograd.pause():
        check_call(
            _LIB.MXNDArrayReshape64(storage.handle, len(shape), sizes, False, ctypes.byref(handle))
        )
    return handle


def _release_ended(limit: int) -> None:
    # Another thread may take the last loan.
    with suppress(IndexError):
        for _ in range(min(limit, len(_loans))):
            loan = _loans.popleft()
            has_ended = loan.record.dl_tensor.data is not None
            if not has_ended:
                _loans.append(loan)


@functools.cache
def _prepare() -> None:
    gc.callbacks.append(_after_full_collection)
    # As Python exits, an array may outlive this module, and its deleter still needs the record.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_loans))


def _after_full_collection(phase: str, details: dict[str, int]) -> None:
    if phase == "stop" and details["generation"] == 2:
        release_all_ended()
