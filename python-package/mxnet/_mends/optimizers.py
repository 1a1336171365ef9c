"""Optimizer states that an older MXNet saved. They are pickles, and lack what was added since."""

from typing import Any

import mxnet as mx


def restore_optimizer(optimizer: Any, state: dict[str, Any]) -> None:
    added_since = {"aggregate_num": 0, "allow_np_array": mx.is_np_array()}
    if isinstance(optimizer, mx.optimizer.SGD | mx.optimizer.Adam):
        added_since["lazy_update"] = True
    vars(optimizer).update(added_since)
    vars(optimizer).update(state)
    # Until 1.5 all devices shared one count of updates, on which Adam's step size depends.
    counts = state.get("_index_update_count", {})
    vars(optimizer).setdefault("_all_index_update_counts", {0: counts})
    # Training may resume on a device that has no count yet.
    optimizer._counts_when_saved = dict(counts)


def first_counts(optimizer: Any) -> dict[Any, int]:
    """The numbers of updates with which a device starts."""
    return dict(getattr(optimizer, "_counts_when_saved", {}))
