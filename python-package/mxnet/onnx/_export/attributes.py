"""A node's attributes, with MXNet's own defaults, and a record of which ones were read."""

import functools
import re
from collections.abc import Collection, Mapping

import mxnet as mx
import numpy as np

# These choose how or where MXNet computes, or repeat the number of inputs.
_WITHOUT_EFFECT = frozenset({"ctx", "cudnn_off", "cudnn_tune", "num_args", "workspace"})
_WORDS = {"true": "1", "false": "0"}


class Attributes:
    def __init__(self, op: str, given: Mapping[str, str]) -> None:
        self._defaults = defaults_of(op)
        self._given = given
        self._read: set[str] = set()

    def text(self, key: str) -> str:
        self._read.add(key)
        return self._given.get(key, self._defaults.get(key) or "None")

    def has(self, key: str) -> bool:
        """Whether the value is anything but None or an empty tuple."""
        return _items(self.text(key)) not in ([], ["None"])

    def flag(self, key: str) -> bool:
        return _items(self.text(key)) == ["1"]

    def number(self, key: str) -> float:
        (value,) = self.numbers(key)
        return value

    def integer(self, key: str) -> int:
        return int(self.number(key))

    def numbers(self, key: str) -> list[float]:
        return [float(item) for item in _items(self.text(key))] if self.has(key) else []

    def integers(self, key: str) -> list[int]:
        return [int(value) for value in self.numbers(key)]

    def bounds(self, key: str) -> list[int | None]:
        return [None if item == "None" else int(item) for item in _items(self.text(key))]

    def unread(self, ignored: Collection[str]) -> dict[str, str]:
        """The attributes that nobody read, although they change what the operator computes."""
        if not self._defaults:
            return {}  # Such an operator never looks at its attributes.
        settled = {*self._read, *ignored, *_WITHOUT_EFFECT}
        return {
            key: value
            for key, value in self._given.items()
            if key not in settled and not key.startswith("__") and not self._is_default(key)
        }

    def _is_default(self, key: str) -> bool:
        default = self._defaults.get(key)
        return default is not None and _comparable(self._given[key]) == _comparable(default)


@functools.cache
def defaults_of(op: str) -> dict[str, str | None]:
    """The default of each attribute as the library documents it, or None if it is required."""
    arguments = mx.operator.get_operator_arguments(op)
    defaults: dict[str, str | None] = {}
    for name, description in zip(arguments.names, arguments.types, strict=True):
        if not description.startswith(("NDArray", "Symbol")):
            _, optional, default = description.partition("default=")
            defaults[name] = default.strip("'") if optional else None
    return defaults


def _items(text: str) -> list[str]:
    """Split a value or a tuple, however Python 2, Python 3 or C++ spelled it."""
    words = re.findall(r"[^\s,()\[\]]+", re.sub(r"(?<=\d)L\b", "", text))
    return [_WORDS.get(word.lower(), word) for word in words]


def _comparable(text: str) -> list[object]:
    items = [item for item in _items(text) if item != "None"]
    try:
        return [np.float32(item) for item in items]
    except ValueError:
        return list(items)
