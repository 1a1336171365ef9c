"""The cache of downloads, and fetching one file over HTTP."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from mxforge.config.releases import Archive
from mxforge.support.console import note, shown, warn, without_secrets
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder, sha256_of
from mxforge.support.paths import cache_root

MAX_DOWNLOAD_BYTES = 2**30
BLOCK_BYTES = 2**16
ATTEMPTS = 5
FIRST_PAUSE_SECONDS = 1.0
_TIMEOUT_SECONDS = 60
_WORTH_A_RETRY = (408, 416, 429, 500, 502, 503, 504)


class NotDownloaded(Exception):
    """A dry run needs something that is not in the cache. The text names it."""


class _TooLarge(Exception):
    """The server sends more than any of our downloads has."""


def cached(
    what: str, name: str, sha256: str, fetch: Callable[[Path], object], dry_run: bool
) -> Path:
    """Return the one file that `fetch` puts in a folder, checked against its hash."""
    folder = cache_root() / "downloads" / name
    if dry_run and not folder.is_dir():
        raise NotDownloaded(what)
    for file in cached_folder(folder, fetch).iterdir():
        if sha256_of(file) == sha256:
            return file
    raise MxforgeError(
        f"the cached copy of {what} no longer has the SHA-256 {sha256}. "
        f"Delete {folder} and run this again."
    )


def download(archive: Archive, into: Path, way_on: str) -> Path:
    """Put the archive in the folder `into`, going on from whatever an earlier run received.

    `way_on` is the advice that an error gives.
    """
    # Not at the top: they take longer to import than a build with nothing to do takes to run.
    import requests
    import tenacity

    def may_pass(error: BaseException) -> bool:
        if isinstance(error, requests.HTTPError):
            return error.response.status_code in _WORTH_A_RETRY
        return isinstance(error, requests.RequestException)

    name = archive.url.rpartition("/")[2]

    def failure(reason: str) -> MxforgeError:
        text = f"cannot download {name}. {way_on}\n  Address: {archive.url}\n  Reason: {reason}"
        return MxforgeError(without_secrets(text))

    note(without_secrets(f"Downloading {archive.url}"))
    partial = into.with_name(f"{archive.sha256}.partial")
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(FIRST_PAUSE_SECONDS),
        before_sleep=lambda state: warn(f"try {state.attempt_number} of the download failed"),
        reraise=True,
    )
    try:
        retrying(_receive, archive.url, partial)
    except (requests.RequestException, _TooLarge) as error:
        raise failure(_first_cause(error)) from None
    if (received := sha256_of(partial)) != archive.sha256:
        partial.unlink()
        raise failure(f"it has the SHA-256 {received}, not {archive.sha256}")
    return partial.rename(into / name)


def _first_cause(error: BaseException) -> str:
    """requests wraps the system's few words in several layers of its own."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)


def _receive(url: str, partial: Path) -> None:
    import requests
    from rich.console import Console
    from rich.progress import Progress

    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={have}-"} if have else {})}
    verify = os.environ.get("SSL_CERT_FILE") or True
    with requests.get(
        url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS, verify=verify
    ) as response:
        if response.status_code in (200, 416):
            partial.unlink(missing_ok=True)
            have = 0
        response.raise_for_status()
        total = have + int(response.headers.get("Content-Length", MAX_DOWNLOAD_BYTES - have))
        bar = Progress(console=Console(stderr=True), disable=not sys.stderr.isatty())
        with partial.open("ab") as stream, bar:
            task = bar.add_task("Received", total=total)
            for block in response.iter_content(BLOCK_BYTES):
                before, have = have, have + stream.write(block)
                bar.update(task, completed=have)
                # A log gets a line for each tenth, where a terminal has the bar.
                if bar.disable and before * 10 // total < have * 10 // total:
                    note(f"Received {shown(have)} of {shown(total)}")
                if have > MAX_DOWNLOAD_BYTES:
                    partial.unlink()
                    raise _TooLarge(f"it is over the limit of {MAX_DOWNLOAD_BYTES:,} bytes")
