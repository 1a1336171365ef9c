"""The one exception that reaches users as a message instead of a traceback."""

import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class MxforgeError(Exception):
    """A fault the user can correct. The text names the value, where it came from and the fix."""


class Findings(list[str]):
    """Collects faults, so that one run reports them all."""

    @contextmanager
    def noting(self) -> Iterator[None]:
        """End the block at a user error, and keep the error for later."""
        try:
            yield
        except MxforgeError as error:
            self.append(str(error))

    def raise_if_any(self, of: str = "this build") -> None:
        if len(self) == 1:
            raise MxforgeError(self[0])
        if self:
            listing = textwrap.indent("\n".join(self), "  - ")
            raise MxforgeError(f"{len(self)} problems stand in the way of {of}:\n{listing}")


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that lists the choices, and the likeliest one if there is one."""
    choices = list(known)
    listing = f"Choose from: {', '.join(choices)}."
    close = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean '{close[0]}'? {listing}" if close else listing


def report(error: MxforgeError | OSError) -> None:
    print(f"mxforge: error: {error}", file=sys.stderr, flush=True)


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    try:
        yield
    except (MxforgeError, OSError) as error:
        report(error)
        sys.exit(1)
