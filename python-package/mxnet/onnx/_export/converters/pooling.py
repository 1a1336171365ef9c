"""Pooling over windows, over whole pictures, and to a given size."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..node import Node, converts, require
from ..tensor import Size, Tensor
from .functions import cube_root


@dataclass(frozen=True)
class Windows:
    """A window that overhangs the input and its padding by up to `overhang` still counts."""

    kernel: list[int]
    strides: list[int]
    padding: list[int]
    overhang: list[int]

    @property
    def ends(self) -> list[int]:
        return [pad + extra for pad, extra in zip(self.padding, self.overhang, strict=True)]

    @property
    def always_touch_the_input(self) -> bool:
        return all(end < size for end, size in zip(self.ends, self.kernel, strict=True))

    def pool(self, data: Tensor, op: str, **attributes: int) -> Tensor:
        """With ONNX's own padding, which serves only if all windows touch the input."""
        if self.overhang == [stride - 1 for stride in self.strides] and any(self.overhang):
            attributes["ceil_mode"], pads = 1, self.padding * 2
        else:
            pads = self.padding + self.ends
        return data.apply(
            op, kernel_shape=self.kernel, strides=self.strides, pads=pads, **attributes
        )

    def pool_padded(self, data: Tensor, op: str, filler: float) -> Tensor:
        padded = _pad(data, self.padding, self.ends, filler)
        return padded.apply(op, kernel_shape=self.kernel, strides=self.strides)

    def sums(self, data: Tensor) -> Tensor:
        return self.pool_padded(data, "AveragePool", 0) * math.prod(self.kernel)


def _pad(data: Tensor, starts: list[int], ends: list[int], filler: float) -> Tensor:
    if not any(starts + ends):
        return data
    padded = data.apply("Pad", [0, 0, *starts, 0, 0, *ends], filler)
    # The Reshape keeps ONNX Runtime from merging zeros into the pooling's own padding, which
    # MaxPool skips and which must be smaller than the kernel.
    return padded.reshape(padded.apply("Shape")) if filler == 0 else padded


def _windows(node: Node) -> Windows:
    kernel = node.integers("kernel")
    strides = node.integers("stride") or [1] * len(kernel)
    overhangs = {
        "valid": [0] * len(kernel),
        "full": [stride - 1 for stride in strides],
        "same": [size - 1 for size in kernel],
    }
    padding = node.integers("pad") or [0] * len(kernel)
    return Windows(kernel, strides, padding, overhangs[node.text("pooling_convention")])


def _maxima(data: Tensor, windows: Windows) -> Tensor:
    if windows.always_touch_the_input:
        return windows.pool(data, "MaxPool")
    limits = np.finfo(data.dtype) if data.dtype.kind == "f" else np.iinfo(data.dtype)
    return windows.pool_padded(data, "MaxPool", float(limits.min))


def _means(data: Tensor, windows: Windows, count_padding: bool) -> Tensor:
    if windows.always_touch_the_input:
        if not count_padding or not any(windows.padding):
            return windows.pool(data, "AveragePool", count_include_pad=0)
        if not any(windows.overhang):
            return windows.pool(data, "AveragePool", count_include_pad=1)
    counted = data.graph.constant(1, data.dtype).expand(data.apply("Shape")).slice(0, 1)
    counted = _pad(counted, windows.padding, windows.padding, int(count_padding))
    counts = replace(windows, padding=[0] * len(windows.kernel)).sums(counted)
    return windows.sums(data) / counts.at_least(1)


def _root(sums: Tensor, power: int) -> Tensor:
    """MXNet takes no absolute values, so a sum of odd powers may be negative."""
    if power == 3:
        return cube_root(sums)
    return sums.apply("Sqrt") if power == 2 else sums


def _pool_whole(data: Tensor, rank: int, kind: str, power: int) -> Tensor:
    if kind in ("max", "avg"):
        return data.apply("GlobalMaxPool" if kind == "max" else "GlobalAveragePool")
    return _root(data.reduce("ReduceSum", range(2, rank), keepdims=True), power)


@converts("Pooling", ignores="kernel stride pad pooling_convention")
def pooling(node: Node) -> Tensor:
    rank, kind = node.data.rank, node.text("pool_type")
    channels_last = node.text("layout").endswith("C")
    count_padding = node.flag("count_include_pad") or not node.has("count_include_pad")
    power = node.integer("p_value") if node.has("p_value") and kind == "lp" else 1
    data = node.data.transpose([0, rank - 1, *range(1, rank - 1)]) if channels_last else node.data
    require(power in (1, 2, 3), f"p_value={power} is not supported.")
    if power != 1:
        data = data.apply("Pow", power)
    if node.flag("global_pool"):
        result = _pool_whole(data, rank, kind, power)
    elif kind == "max":
        result = _maxima(data, _windows(node))
    elif kind == "avg":
        result = _means(data, _windows(node), count_padding)
    else:
        result = _root(_windows(node).sums(data), power)
    return result.transpose([0, *range(2, rank), 1]) if channels_last else result


@converts("Pooling_v1", ignores="kernel stride pad pooling_convention")
def old_pooling(node: Node) -> Tensor:
    """This version pads with zeros for every kind, and always divides by the whole kernel."""
    data, kind = node.data, node.text("pool_type")
    if node.flag("global_pool"):
        return _pool_whole(data, data.rank, kind, 1)
    windows = _windows(node)
    if kind == "sum":
        return windows.sums(data)
    if kind == "avg":
        return windows.pool_padded(data, "AveragePool", 0)
    padded = _pad(data, windows.padding, windows.padding, 0)
    return _maxima(padded, replace(windows, padding=[0] * len(windows.kernel)))


def _averaging_matrix(data: Tensor, size: Size, parts: int) -> Tensor:
    """Row i takes the mean of part i. Neighbouring parts overlap where they do not divide."""
    part = data.graph.range(parts).unsqueeze([1])
    places = data.graph.range(size)
    starts, stops = part * size // parts, ((part + 1) * size + (parts - 1)) // parts
    inside = (places >= starts) & (places < stops)
    return inside.cast(data.dtype) / (stops - starts).cast(data.dtype)


@converts("_contrib_AdaptiveAvgPooling2D")
def adaptive_pooling(node: Node) -> Tensor:
    data, sizes = node.data, node.integers("output_size") or [1]
    rows, columns = sizes[0], sizes[-1]
    if rows == columns == 1:
        return data.apply("GlobalAveragePool")
    vertical = _averaging_matrix(data, data.size(2), rows)
    horizontal = _averaging_matrix(data, data.size(3), columns)
    return vertical @ (data @ horizontal.transpose([1, 0]))
