"""DLPack's Python protocol, through which libraries share arrays. MXNet knew only bare capsules."""

import ctypes
from typing import Any

import mxnet as mx
import numpy as np
from mxnet._mends import loans
from mxnet.base import MXNetError

_CPU, _GPU, _PINNED = 1, 2, 3
# A type is a code and a number of bits. MXNet's truth values are older than DLPack's.
_MXNET_BOOL, _DLPACK_BOOL = (1, 1), (6, 8)
_INTEGERS = {(0, 8), (0, 32), (0, 64), (1, 8)}
_FLOATS = {(2, 16), (2, 32), (2, 64), (4, 16)}
_TYPES = {*_INTEGERS, *_FLOATS, _MXNET_BOOL, _DLPACK_BOOL}

_FRESH, _USED = b"dltensor", b"used_dltensor"
_Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)


def device_of(array: Any) -> tuple[int, int]:
    context = array.ctx
    if context.device_type == "gpu":
        return _GPU, context.device_id
    return (_PINNED if context.device_type == "cpu_pinned" else _CPU), 0


def to_capsule(array: Any, device: tuple[int, int] | None, copy: bool | None) -> Any:
    """The work of `__dlpack__`. It waits for all that is pending on the array."""
    if array.stype != "default":
        raise BufferError("DLPack takes only dense arrays. Call tostype('default') first.")
    if device is not None and tuple(device) != device_of(array):
        _require_leave_to_copy(copy, "it is on another device")
        array = array.copyto(_context_of(*device))
    elif copy:
        array = array.copy()
    try:
        capsule = mx.nd.to_dlpack_for_write(array)
    except MXNetError:
        # If the fault is not the layout, then asnumpy raises it again.
        values = array.asnumpy()
        _require_leave_to_copy(copy, "oneDNN keeps it in a layout of its own")
        capsule = mx.nd.to_dlpack_for_write(mx.nd.array(values, array.ctx, array.dtype))
    dtype = _managed_tensor(capsule).dl_tensor.dtype
    if (dtype.type_code, dtype.bits) == _MXNET_BOOL:
        dtype.type_code, dtype.bits = _DLPACK_BOOL
    return capsule


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Any:
    """Return an mx.np array that shares the memory of `x`, an array of any library.

    `device` is a Context or "cpu", and is that of `x` by default. With `copy=True` the result is
    a copy. With `copy=None` it is one only if `x` is strided, read-only or on another device, and
    `copy=False` raises BufferError then.
    """
    with mx.np_shape():
        return to_ndarray(x, device, copy).as_np_ndarray()


def to_ndarray(source: Any, device: Any, copy: bool | None) -> Any:
    """As `from_dlpack`, for mx.nd. The source may also be a capsule."""
    context = _as_context(device)
    if not hasattr(source, "__dlpack__"):
        array = _from_capsule(source)
    else:
        try:
            array = _from_capsule(_ask_for_capsule(source, context, copy))
        except (BufferError, TypeError) as error:  # NumPy 1.23 raises TypeError.
            _require_leave_to_copy(copy, str(error))
            return _copy_through_numpy(source, context or mx.cpu())
    if context is not None and context != array.ctx:
        _require_leave_to_copy(copy, f"it is on {array.ctx}, not on {context}")
        return array.copyto(context)
    if copy:
        array = array.copy()
        # The caller may change the source as soon as we return.
        array.wait_to_read()
    return array


def _as_context(device: Any) -> Any:
    if device is None or isinstance(device, mx.Context):
        return device
    if device == "cpu":
        return mx.cpu()
    raise ValueError(f"device must be 'cpu' or a Context, such as mx.gpu(0), but is {device!r}.")


def _context_of(device_type: int, number: int) -> Any:
    kinds = {_CPU: mx.cpu, _GPU: mx.gpu, _PINNED: mx.cpu_pinned}
    if device_type not in kinds:
        raise BufferError(f"MXNet has no device of DLPack's type {device_type}.")
    return kinds[device_type](number)


def _ask_for_capsule(producer: Any, context: Any, copy: bool | None) -> Any:
    wants_the_cpu = context is not None and context.device_type == "cpu"
    if wants_the_cpu and producer.__dlpack_device__()[0] not in (_CPU, _PINNED):
        # Only its own library may be able to reach that device.
        return producer.__dlpack__(dl_device=(_CPU, 0), copy=copy)
    if isinstance(producer, mx.nd.NDArray):
        return producer.__dlpack__(copy=False if copy is False else None)
    return producer.__dlpack__()


def _from_capsule(capsule: Any) -> Any:
    if not ctypes.pythonapi.PyCapsule_IsValid(ctypes.py_object(capsule), _FRESH):
        # Programs expect the type of error that MXNet always raised here.
        raise AssertionError("from_dlpack takes an array, or a capsule, and a capsule only once.")
    managed = _managed_tensor(capsule)
    tensor = mx.nd.ndarray.DLTensor.from_buffer_copy(managed.dl_tensor)
    _require_shareable(tensor)
    if tensor.ctx.device_type == _PINNED:
        tensor.ctx.device_type, tensor.ctx.device_id = _CPU, 0
    if (tensor.dtype.type_code, tensor.dtype.bits) == _DLPACK_BOOL:
        tensor.dtype.type_code, tensor.dtype.bits = _MXNET_BOOL
    ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), _USED)
    ctypes.pythonapi.PyCapsule_SetDestructor(ctypes.py_object(capsule), None)
    return mx.nd.NDArray(loans.borrow(tensor, _Owner(managed)))


class _Owner:
    """Gives a DLManagedTensor back to its library, under Python's lock, which NumPy 1.23 needs."""

    def __init__(self, managed: Any) -> None:
        self._address = ctypes.addressof(managed)
        deleter = ctypes.cast(managed.deleter, ctypes.c_void_p).value
        self._deleter = _Deleter(deleter) if deleter else None

    def __del__(self) -> None:
        if self._deleter:
            self._deleter(self._address)


def _managed_tensor(capsule: Any) -> Any:
    address = ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), _FRESH)
    return mx.nd.ndarray.DLManagedTensor.from_address(address)


def _require_shareable(tensor: Any) -> None:
    _context_of(tensor.ctx.device_type, tensor.ctx.device_id)
    code, bits = tensor.dtype.type_code, tensor.dtype.bits
    if (code, bits) not in _TYPES or tensor.dtype.lanes != 1:
        raise BufferError(f"MXNet has no arrays of DLPack's type {code} with {bits} bits")
    if not _is_contiguous(tensor):
        raise BufferError("its values are not contiguous")


def _is_contiguous(tensor: Any) -> bool:
    shape = tensor.shape[: tensor.ndim]
    if not tensor.strides or 0 in shape:
        return True
    expected = 1
    for axis in reversed(range(tensor.ndim)):
        if shape[axis] > 1 and tensor.strides[axis] != expected:
            return False
        expected *= shape[axis]
    return True


def _copy_through_numpy(producer: Any, context: Any) -> Any:
    values = producer if isinstance(producer, np.ndarray) else np.from_dlpack(producer)
    if values.dtype.type not in mx.nd.ndarray._DTYPE_NP_TO_MX:
        raise BufferError(f"MXNet has no arrays of {values.dtype}.") from None
    return mx.nd.array(values, context, values.dtype.type)


def _require_leave_to_copy(copy: bool | None, reason: str) -> None:
    if copy is False:
        raise BufferError(f"The array cannot be shared, and copy=False forbids a copy: {reason}.")
