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
    counts = vars(optimizer).setdefault("_index_update_count", {})
    vars(optimizer).setdefault("_all_index_update_counts", {0: counts})
    # Training may resume on a device that has no count yet.
    optimizer._counts_when_saved = dict(counts)
    if "allow_np_array" not in state:
        optimizer._is_older_than_1_6 = True


def first_counts(optimizer: Any) -> dict[Any, int]:
    """The numbers of updates with which a device starts."""
    return dict(getattr(optimizer, "_counts_when_saved", {}))


def numbers_by_old_number(parameters: Any) -> dict[int, int]:
    """Since 1.6, Trainer numbers a dictionary's parameters by name, and not in their order."""
    if not hasattr(parameters, "keys"):
        return {}
    numbers = {name: number for number, name in enumerate(sorted(parameters.keys()))}
    return {old: numbers[name] for old, name in enumerate(parameters.keys())}


def convert_old_states(trainer: Any) -> None:
    """Follow the changes of 1.6, if the trainer has just loaded the states of an older MXNet."""
    optimizer = trainer._optimizer
    if not vars(optimizer).pop("_is_older_than_1_6", False):
        return
    updaters = [trainer._kvstore._updater] if trainer._update_on_kvstore else trainer._updaters
    _renumber(trainer, updaters)
    if type(optimizer) is mx.optimizer.NAG and optimizer.momentum != 0:
        for updater in updaters:
            _convert_momenta(optimizer, updater.states)


def _convert_momenta(optimizer: Any, states: dict[int, Any]) -> None:
    """NAG's momentum was a sum of gradients, and is now a sum of steps."""
    for number, state in states.items():
        momentum = _arrays_in(state)[0]
        momentum *= -optimizer._get_lr(number)


def _renumber(trainer: Any, updaters: list[Any]) -> None:
    optimizer = trainer._optimizer

    def renumbered(table: dict[Any, Any]) -> dict[Any, Any]:
        return {trainer._numbers_by_old_number.get(old, old): table[old] for old in table}

    # The old program may have passed a list, sorted as a dictionary's parameters are now.
    if not _fit(renumbered(updaters[0].states), trainer._params):
        return
    for updater in updaters:
        updater.states = renumbered(updater.states)
        updater.states_synced = renumbered(updater.states_synced)
    counts = optimizer._all_index_update_counts
    optimizer._all_index_update_counts = {device: renumbered(counts[device]) for device in counts}
    for name in ("_index_update_count", "_counts_when_saved", "lr_mult", "wd_mult", "idx2name"):
        setattr(optimizer, name, renumbered(getattr(optimizer, name)))


def _fit(states: dict[Any, Any], parameters: list[Any]) -> bool:
    """Whether each state has the shape of the parameter with its number, where that is known."""
    return all(
        array.shape == parameter.shape
        for number, parameter in enumerate(parameters)
        if mx.gluon.utils.shape_is_known(parameter.shape)
        for array in _arrays_in(states.get(number))
    )


def _arrays_in(state: Any) -> list[Any]:
    if isinstance(state, tuple | list):
        return [array for part in state for array in _arrays_in(part)]
    return [state] if isinstance(state, mx.nd.NDArray) else []
