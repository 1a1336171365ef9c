"""Branches, loops and sequences. They import if their structure is known, and leave no trace.

A branch is chosen, a loop is written out, and a sequence is a list of tensors during the import.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .store import Store
from .tensors import Symbol, Tensor, constant_of, fixed, ints_of, require

MOST_TURNS = 1000


@dataclass(frozen=True)
class Place:
    """Where the node stands, and the ways to import more there."""

    name: str
    store: Store
    graph: Callable[[Any, Sequence[Tensor]], list[Tensor]]
    """Imports a subgraph, given its inputs."""
    apply: Callable[..., list[Tensor]]
    """Imports an operator of set 13, given its name, inputs, count of outputs and attributes."""

    def constant(self, value: Any, dtype: Any = np.int64) -> Tensor:
        return self.store.constant(f"{self.name}_constant", np.asarray(value, dtype))

    def sequence(self, items: Sequence[Tensor]) -> list[Tensor]:
        def refuse() -> Symbol:
            raise NotImplementedError(f"'{self.name}' is a sequence, and MXNet has only tensors.")

        return [Tensor(self.name, np.dtype(object), None, refuse, items=list(items))]


def _items(sequence: Tensor) -> list[Tensor]:
    require(sequence.items is not None, f"'{sequence.name}' in place of a sequence")
    return list(sequence.items or ())


def _position(given: Tensor, count: int, highest: int) -> int:
    (position,) = ints_of(given)
    require(-count <= position <= highest, f"position {position} in a sequence of {count}")
    return position


def _branch(place: Place, condition: Tensor, *, then_branch: Any, else_branch: Any) -> list[Tensor]:
    return place.graph(then_branch if constant_of(condition).item() else else_branch, [])


def _loop(
    place: Place, turns: Tensor | None, condition: Tensor | None, *state: Tensor, body: Any
) -> list[Tensor]:
    goes_on = condition or place.constant(True, bool)
    scanned = []
    for turn in range(ints_of(turns)[0]) if turns else itertools.count():
        if condition and not constant_of(goes_on).item():
            break
        require(turn < MOST_TURNS, f"a loop of more than {MOST_TURNS} turns")
        goes_on, *results = place.graph(body, [place.constant(turn), goes_on, *state])
        scanned.append(results[len(state) :])
        state = tuple(results[: len(state)])
    require(scanned or len(body.output) == 1 + len(state), "collecting the results of no turns")
    return [*state, *(_joined(place, items, 0, True) for items in zip(*scanned, strict=True))]


def _joined(place: Place, items: Sequence[Tensor], axis: int, is_new_axis: bool) -> Tensor:
    if is_new_axis:
        items = [place.apply("Unsqueeze", [item, place.constant([axis])])[0] for item in items]
    return place.apply("Concat", items, axis=axis)[0]


def _concat(place: Place, sequence: Tensor, *, axis: int, new_axis: int = 0) -> list[Tensor]:
    return [_joined(place, _items(sequence), axis, bool(new_axis))]


def _split(
    place: Place, x: Tensor, split: Tensor | None = None, *, axis: int = 0, keepdims: int = 1
) -> list[Tensor]:
    sizes = list(ints_of(split))
    if not (split and split.rank):
        (length,) = fixed([x.shape[x.axis(axis)]], "splitting into parts of one size")
        most = sizes[0] if sizes else 1
        require(most > 0, f"parts of size {most}")
        sizes = [min(most, length - start) for start in range(0, length, most)]
    parts = place.apply("Split", [x, place.constant(sizes)], len(sizes), axis=axis)
    if not (split or keepdims):
        parts = [place.apply("Squeeze", [part, place.constant([axis])])[0] for part in parts]
    return place.sequence(parts)


def _empty(place: Place, *, dtype: int = 0) -> list[Tensor]:
    """`dtype` is that of the tensors that will be inserted, and they bring it themselves."""
    return place.sequence([])


def _construct(place: Place, *items: Tensor) -> list[Tensor]:
    return place.sequence(items)


def _insert(place: Place, sequence: Tensor, item: Tensor, at: Tensor | None = None) -> list[Tensor]:
    items = _items(sequence)
    items.insert(_position(at, len(items), len(items)) if at else len(items), item)
    return place.sequence(items)


def _item(place: Place, sequence: Tensor, at: Tensor) -> list[Tensor]:
    items = _items(sequence)
    return [items[_position(at, len(items), len(items) - 1)]]


def _length(place: Place, sequence: Tensor) -> list[Tensor]:
    return [place.constant(len(_items(sequence)))]


_INSIDE = "A sequence cannot be an input or an output of the model."
_AT = f"The position must be a constant. {_INSIDE}"

# Each operator's function, and its limits.
UNROLLED: dict[str, tuple[Callable[..., list[Tensor]], str]] = {
    "ConcatFromSequence": (_concat, _INSIDE),
    "If": (_branch, "The condition must be a constant."),
    "Loop": (_loop, f"The number of turns must be a constant, and at most {MOST_TURNS}."),
    "SequenceAt": (_item, _AT),
    "SequenceConstruct": (_construct, _INSIDE),
    "SequenceEmpty": (_empty, _INSIDE),
    "SequenceInsert": (_insert, _AT),
    "SequenceLength": (_length, _INSIDE),
    "SplitToSequence": (_split, f"The sizes must be constants. {_INSIDE}"),
}
