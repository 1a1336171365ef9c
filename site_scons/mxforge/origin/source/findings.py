"""Collecting faults, so that one run reports them all."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from mxforge.support.errors import MxforgeError


class Findings(list[str]):
    @contextmanager
    def noting(self) -> Iterator[None]:
        """End the block at a user error, and keep the error for later."""
        try:
            yield
        except MxforgeError as error:
            self.append(str(error))

    def raise_if_any(self) -> None:
        if len(self) == 1:
            raise MxforgeError(self[0])
        if self:
            listing = textwrap.indent("\n".join(self), "  - ")
            raise MxforgeError(f"{len(self)} problems stand in the way of this build:\n{listing}")
