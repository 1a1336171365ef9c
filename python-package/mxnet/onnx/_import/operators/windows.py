"""Convolutions and poolings: operators that move a window over the spatial axes."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from mxnet import symbol as sym

from ..converters import Node, converts
from ..tensors import Symbol, Tensor, fixed, require
from .common import along
from .shaping import pad_axis

Ints = tuple[int, ...]

_SAME = "`auto_pad` with a stride needs fixed sizes."


@dataclass(frozen=True)
class _Window:
    """Each field has one number for each spatial axis."""

    kernel: Ints
    strides: Ints
    dilations: Ints
    before: Ints
    after: Ints

    @property
    def spans(self) -> Ints:
        return tuple((k - 1) * d + 1 for k, d in zip(self.kernel, self.dilations, strict=True))


def _window(kernel: Ints, strides: Ints, dilations: Ints, pads: Ints) -> _Window:
    rank = len(kernel)
    require(1 <= rank <= 3, f"a window of {rank} axes")
    ones, pads = (1,) * rank, pads or (0, 0) * rank
    return _Window(kernel, strides or ones, dilations or ones, pads[:rank], pads[rank:])


def _with_totals(window: _Window, totals: Sequence[int], auto_pad: str) -> _Window:
    """Share each axis's padding between its ends. SAME_UPPER puts an odd element at the end."""
    smaller = tuple(total // 2 for total in totals)
    larger = tuple(total - total // 2 for total in totals)
    before, after = (smaller, larger) if auto_pad == "SAME_UPPER" else (larger, smaller)
    return _Window(window.kernel, window.strides, window.dilations, before, after)


def _auto_padded(window: _Window, x: Tensor, auto_pad: str) -> _Window:
    if not auto_pad.startswith("SAME"):
        return window
    has_stride = max(window.strides) > 1
    sizes = fixed(x.shape[2:], "auto_pad with a stride") if has_stride else window.strides
    axes = zip(sizes, window.spans, window.strides, strict=True)
    totals = [max(span - 1 - (size - 1) % stride, 0) for size, span, stride in axes]
    return _with_totals(window, totals, auto_pad)


def _padded(x: Symbol, before: Sequence[int], after: Sequence[int], filler: Symbol) -> Symbol:
    """Widen the spatial axes, or cut them where a number is negative."""
    for axis, (head, tail) in enumerate(zip(before, after, strict=True), start=2):
        x = pad_axis(x, axis, head, tail, filler)
        if min(head, tail) < 0:
            x = sym.slice_axis(x, axis, max(-head, 0), min(tail, 0) or None)
    return x


def _ranked(node: Node, x: Tensor, kernel: Ints) -> Tensor:
    """A model need not state its inputs' ranks, but a window implies one."""
    if x.known_shape is not None:
        return x
    return node.store.tensor(x.name, x.dtype, [None] * (2 + len(kernel)), x.symbol)


def _kernel_of(w: Tensor, kernel_shape: Ints) -> Ints:
    kernel = fixed(w.shape[2:], "the weight")
    require(kernel_shape in ((), kernel), f"kernel_shape={kernel_shape} for a kernel of {kernel}")
    return kernel


@converts("Conv", limits=_SAME)
def convolution(
    node: Node,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str,
    group: int,
    dilations: Ints = (),
    kernel_shape: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    window = _window(_kernel_of(w, kernel_shape), strides, dilations, pads)
    window = _auto_padded(window, x, auto_pad)
    (filters,) = fixed(w.shape[:1], "the weight")
    data, margins = x.symbol, window.before
    if window.before != window.after:
        data, margins = _padded(data, window.before, window.after, node.constant(0, x.dtype)), ()
    result = sym.Convolution(
        data,
        w.symbol,
        bias.symbol if bias else None,
        kernel=window.kernel,
        stride=window.strides,
        dilate=window.dilations,
        pad=margins,
        num_filter=filters,
        num_group=group,
        no_bias=bias is None,
    )
    unknown = [None, filters, *(None for _ in window.kernel)]
    return node.result(result, node.outputs[0].shape or unknown)


@converts(
    "ConvTranspose",
    limits="`output_shape` needs fixed sizes. With three axes, float64 and dilations are refused.",
)
def transposed_convolution(
    node: Node,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str,
    group: int,
    dilations: Ints = (),
    kernel_shape: Ints = (),
    output_padding: Ints = (),
    output_shape: Ints = (),
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    window = _window(_kernel_of(w, kernel_shape), strides, dilations, pads)
    x, rank = _ranked(node, x, window.kernel), len(window.kernel)
    if rank == 3:
        require(x.dtype == np.float32, "a window of three axes in float64")
        require(max(window.dilations) == 1, "a window of three axes with dilations")
    extra = np.array(output_padding or (0,) * rank)
    if output_shape:
        steps = np.subtract(fixed(x.shape[2:], "output_shape"), 1) * window.strides
        totals = steps + window.spans + extra - output_shape[-rank:]
        window = _with_totals(window, np.maximum(totals, 0).tolist(), auto_pad)
        extra -= np.minimum(totals, 0)
    elif auto_pad.startswith("SAME"):
        totals = extra + window.spans - window.strides
        require(totals.min() >= 0, "auto_pad with a stride that is longer than the kernel")
        window = _with_totals(window, totals.tolist(), auto_pad)

    channels = fixed(w.shape, "the weight")[1] * group
    # MXNet cuts the same from both ends. The rest is cut, or added, afterwards.
    after = np.subtract(window.after, extra)
    common = np.maximum(np.minimum(window.before, after), 0)
    result = sym.Deconvolution(
        x.symbol,
        w.symbol,
        kernel=window.kernel,
        stride=window.strides,
        dilate=window.dilations,
        pad=tuple(common.tolist()),
        num_filter=channels,
        num_group=group,
        no_bias=True,
    )
    head, tail = (common - window.before).tolist(), (common - after).tolist()
    result = _padded(result, head, tail, node.constant(0, x.dtype))
    if bias:
        result = sym.broadcast_add(result, along(bias.symbol, 1, rank + 2))
    growth = (np.subtract(window.spans, window.before) - after).tolist()
    sizes = [
        (size - 1) * stride + more if isinstance(size, int) else None
        for size, stride, more in zip(x.shape[2:], window.strides, growth, strict=True)
    ]
    return node.result(result, [x.shape[0], channels, *sizes])


def _pool(
    kind: str,
    node: Node,
    x: Tensor,
    *,
    auto_pad: str,
    kernel_shape: Ints,
    ceil_mode: int = 0,
    count_include_pad: int = 0,
    dilations: Ints = (),
    p: float = 2,
    pads: Ints = (),
    strides: Ints = (),
) -> Tensor:
    x = _ranked(node, x, kernel_shape)
    window = _auto_padded(_window(kernel_shape, strides, dilations, pads), x, auto_pad)
    require(max(window.dilations) == 1, f"dilations={dilations}")
    options = {"kernel": window.kernel, "stride": window.strides}
    values = sym.abs(x.symbol) ** p if kind == "sum" else x.symbol

    # In ceil_mode MXNet keeps a last window that starts in the padding, and ONNX drops it.
    axes = zip(window.kernel, window.strides, window.after, strict=True)
    may_differ = ceil_mode and any(stride + tail > size for size, stride, tail in axes)
    if window.before == window.after and not may_differ:
        result = sym.Pooling(
            values,
            pool_type=kind,
            pad=window.before,
            pooling_convention="full" if ceil_mode else "valid",
            count_include_pad=bool(count_include_pad) if kind == "avg" else None,
            **options,
        )
    else:
        overhang = _overhang(window, x) if ceil_mode else (0,) * len(window.kernel)
        filler = node.constant(-np.inf if kind == "max" else 0, x.dtype)
        after = np.add(window.after, overhang).tolist()
        values = _padded(values, window.before, after, filler)
        result = sym.Pooling(values, pool_type=kind, **options)
        if kind == "avg":
            counted = node.constant(count_include_pad, x.dtype)
            mask = _padded(sym.ones_like(x.symbol), window.before, window.after, counted)
            mask = _padded(mask, (0,) * len(overhang), overhang, filler)
            result = result / sym.Pooling(mask, pool_type=kind, **options)
    if kind == "sum":
        result = result ** (1 / p)
    return node.result(result, [*x.shape[:2], *_window_counts(window, x, ceil_mode)])


def _window_counts(window: _Window, x: Tensor, ceil_mode: int) -> list[int | None]:
    def count(size: Any, kernel: int, stride: int, head: int, tail: int) -> int | None:
        if not isinstance(size, int):
            return None
        room = size + head + tail - kernel
        require(room >= 0, "a window that is larger than its input")
        steps = -(-room // stride) if ceil_mode else room // stride
        return steps if ceil_mode and steps * stride >= size + head else steps + 1

    return list(map(count, x.shape[2:], window.kernel, window.strides, window.before, window.after))


def _overhang(window: _Window, x: Tensor) -> Ints:
    """Return how far the last window of ceil_mode reaches beyond the padding."""
    counts = fixed(_window_counts(window, x, ceil_mode=1), "ceil_mode with this padding")
    reach = np.subtract(counts, 1) * window.strides + window.kernel
    return tuple((reach - fixed(x.shape[2:], "ceil_mode") - window.before - window.after).tolist())


def _global_pool(kind: str, node: Node, x: Tensor, *, p: float = 2) -> Symbol:
    values = sym.abs(x.symbol) ** p if kind == "sum" else x.symbol
    if x.known_shape is None or x.rank == 4:
        result = sym.Pooling(values, pool_type=kind, global_pool=True, kernel=(1, 1))
    else:
        reduce = {"avg": sym.mean, "max": sym.max, "sum": sym.sum}[kind]
        result = (
            reduce(values, axis=tuple(range(2, x.rank)), keepdims=True) if x.rank > 2 else values
        )
    return result ** (1 / p) if kind == "sum" else result


for _name, _kind in ("AveragePool", "avg"), ("MaxPool", "max"), ("LpPool", "sum"):
    _limits = f"Dilations are refused. {_SAME} So may `ceil_mode`."
    if _kind == "max":
        _limits += " The second output is refused."
    converts(_name, limits=_limits, ignores=["storage_order"])(functools.partial(_pool, _kind))
    converts(f"Global{_name}")(functools.partial(_global_pool, _kind))


@converts("MaxRoiPool")
def roi_pool(
    node: Node, x: Tensor, regions: Tensor, *, pooled_shape: Ints, spatial_scale: float
) -> Symbol:
    return sym.ROIPooling(x.symbol, regions.symbol, pooled_shape, spatial_scale)
