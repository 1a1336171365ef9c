"""Printing from several threads, and showing sizes, times and text that may hold secrets."""

import os
import re
import sys
from functools import cache

from humanfriendly import format_size

_SECRET_NAME = r"\w*(?:PASSWORD|PASSWD|SECRET|TOKEN|_KEY|CREDENTIAL)\w*"
_SECRETS = re.compile(
    rf"(?P<label>://|(?:^|(?<=[\s'=]))(?=[^\s/'`=]+@\w))[^\s']*(?=@)"
    rf"|(?P<key>(?:{_SECRET_NAME}|header)=)[^\s']+",
    re.IGNORECASE,
)
_SHORTEST_SECRET = 6


def say(text: str) -> None:
    """Print in one write, so that the lines of parallel jobs stay whole."""
    if text:
        print(text.rstrip("\n") + "\n", end="", flush=True)


def note(text: str) -> None:
    """Print to stderr, for commands whose output is read by programs."""
    print(f"{text}\n", end="", file=sys.stderr, flush=True)


@cache
def warn(text: str) -> None:
    """Print each warning once, however many files have cause for it."""
    note(f"mxforge: warning: {text}.")


def shown(size: float) -> str:
    return str(format_size(size, binary=True))


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def without_secrets(text: str) -> str:
    """Hide the passwords of addresses, and the values of anything that is named like a secret."""
    for name, value in os.environ.items():
        if re.fullmatch(_SECRET_NAME, name, re.IGNORECASE) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, "***")
    return _SECRETS.sub(r"\g<label>\g<key>***", text)
