"""Binding a network in which two variables have one name."""

import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_BACKEND = "MXNET_SUBGRAPH_BACKEND"
_environment_lock = threading.RLock()


def unfused_if_names_repeat(bind: Callable[..., Any]) -> Callable[..., Any]:
    """After fusing, libmxnet finds inputs by name, and so gives namesakes the same array."""

    @functools.wraps(bind)
    def checked(self: Any, *args: Any, **kwargs: Any) -> Any:
        names = self.list_inputs()
        if len(set(names)) == len(names):
            return bind(self, *args, **kwargs)
        with _fusion_off():
            return bind(self, *args, **kwargs)

    return checked


@contextmanager
def _fusion_off() -> Iterator[None]:
    """The library has no other switch than this variable, which it reads at each bind."""
    with _environment_lock:
        chosen = os.environ.get(_BACKEND)
        os.environ[_BACKEND] = "NONE"
        try:
            yield
        finally:
            if chosen is None:
                del os.environ[_BACKEND]
            else:
                os.environ[_BACKEND] = chosen
