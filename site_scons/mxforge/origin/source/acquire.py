"""From a folder, a local archive or the release's address to a source tree."""

import http.client
import sys
import urllib.request
from pathlib import Path

from mxforge.config.releases import Archive
from mxforge.fetch import archives
from mxforge.support.errors import MxforgeError
from mxforge.support.files import cached_folder, sha256_of
from mxforge.support.paths import cache_root

MAX_DOWNLOAD_BYTES = 2**30
_TIMEOUT_SECONDS = 60
_OFFLINE = "get the file another way and set MXNET_SOURCE to it"


def local_tree(source: Path) -> Path:
    """Return the tree in a folder or archive. Any hash will do, since it may be a fork."""
    return source if source.is_dir() else _unpacked(source, sha256_of(source))


def release_tree(archive: Archive) -> Path:
    folder = cached_folder(
        cache_root() / "downloads" / _cache_name(archive.sha256),
        lambda into: _download(archive, into / _file_name(archive)),
    )
    file = folder / _file_name(archive)
    if not file.is_file() or sha256_of(file) != archive.sha256:
        raise MxforgeError(
            f"the cached copy of {archive.url} no longer has the SHA-256 {archive.sha256}. "
            f"Delete {folder} and run this again."
        )
    return _unpacked(file, archive.sha256)


def _cache_name(sha256: str) -> str:
    return f"mxnet-source-{sha256[:16]}"


def _file_name(archive: Archive) -> str:
    return archive.url.rpartition("/")[2]


def _unpacked(file: Path, sha256: str) -> Path:
    folder = cached_folder(
        cache_root() / "unpacked" / _cache_name(sha256),
        lambda into: archives.unpack_tar(file, into),
    )
    entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _download(archive: Archive, file: Path) -> None:
    print(f"Downloading {archive.url}", file=sys.stderr, flush=True)
    with file.open("wb") as stream:
        try:
            with urllib.request.urlopen(archive.url, timeout=_TIMEOUT_SECONDS) as response:
                while block := response.read(2**20):
                    stream.write(block)
                    if stream.tell() > MAX_DOWNLOAD_BYTES:
                        raise OSError(f"it is over the limit of {MAX_DOWNLOAD_BYTES:,} bytes")
        except (OSError, http.client.HTTPException) as error:
            raise MxforgeError(
                f"cannot download {archive.url}: {error}. Run this again, or {_OFFLINE}."
            ) from None
    if (received := sha256_of(file)) != archive.sha256:
        raise MxforgeError(
            f"the download of {archive.url} has the SHA-256 {received}, not {archive.sha256}: "
            f"it was cut off or is another file. Run this again, or {_OFFLINE}."
        )
