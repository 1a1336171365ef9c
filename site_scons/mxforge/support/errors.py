"""The one exception that reaches users as a message instead of a traceback."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class MxforgeError(Exception):
    """A fault the user can mend. The text names the value, where it came from and the fix."""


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
