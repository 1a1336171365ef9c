"""The sizes of axes, which are numbers or stay open until the model is bound."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Open:
    """A positive factor times the product of some sizes that are not known during the import."""

    names: tuple[str, ...]
    factor: int = 1

    def __str__(self) -> str:
        factors = self.names if self.factor == 1 else (str(self.factor), *self.names)
        return "*".join(factors)


Size = int | Open
Shape = tuple[Size, ...]


def _as_product(size: Size) -> Open:
    return size if isinstance(size, Open) else Open((), int(size))


def _simplest(names: Iterable[str], factor: int) -> Size | None:
    ordered = tuple(sorted(names))
    if not ordered or factor == 0:
        return factor
    return Open(ordered, factor) if factor > 0 else None


def product(sizes: Iterable[Size]) -> Size:
    """Multiply sizes, none of which is negative."""
    terms = [_as_product(size) for size in sizes]
    names = [name for term in terms for name in term.names]
    return _simplest(names, math.prod(term.factor for term in terms)) or 0


# Each of the following returns None if its result cannot be written as a size.


def multiply(first: Size, second: Size) -> Size | None:
    a, b = _as_product(first), _as_product(second)
    return _simplest(a.names + b.names, a.factor * b.factor)


def divide(first: Size, second: Size) -> Size | None:
    a, b = _as_product(first), _as_product(second)
    if not b.factor or a.factor % b.factor or Counter(b.names) - Counter(a.names):
        return None
    return _simplest((Counter(a.names) - Counter(b.names)).elements(), a.factor // b.factor)


def add(first: Size, second: Size, sign: int = 1) -> Size | None:
    a, b = _as_product(first), _as_product(second)
    if a.factor and b.factor and a.names != b.names:
        return None
    return _simplest(a.names or b.names, a.factor + sign * b.factor)


def subtract(first: Size, second: Size) -> Size | None:
    return add(first, second, sign=-1)


def equal(first: Size, second: Size) -> bool | None:
    a, b = _as_product(first), _as_product(second)
    if a.names == b.names:
        return a.factor == b.factor
    # An array of MXNet is never empty, so an open size is positive.
    return False if min(a.factor, b.factor) <= 0 else None
