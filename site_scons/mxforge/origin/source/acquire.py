"""From a folder, a local archive or the release's address to a source tree."""

from functools import partial
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.releases import Archive
from mxforge.fetch import archives, downloads
from mxforge.support.files import sha256_of

_WAY_ON = "Run this again, or get the file another way and set MXNET_SOURCE to it."


def source_tree(config: BuildConfig, settings: Settings) -> tuple[Path, str]:
    """Return the root of the tree to build, and what messages should call it."""
    if settings.source:
        return local_tree(settings.source), f"{settings.source} ({settings.where['source']})"
    assert config.release.archive
    root = release_tree(config.release.archive, settings.dry_run)
    return root, f"the release in {root}"


def local_tree(source: Path) -> Path:
    """Return the tree in a folder or archive. Any hash will do, since it may be a fork."""
    return source if source.is_dir() else _unpacked(source, sha256_of(source))


def release_tree(archive: Archive, dry_run: bool = False) -> Path:
    fetch = partial(downloads.download, archive, way_on=_WAY_ON)
    file = downloads.cached(
        archive.url, _cache_name(archive.sha256), archive.sha256, fetch, dry_run
    )
    return _unpacked(file, archive.sha256)


def _cache_name(sha256: str) -> str:
    return f"mxnet-source-{sha256[:16]}"


def _unpacked(file: Path, sha256: str) -> Path:
    folder = archives.unpacked(_cache_name(sha256), partial(archives.unpack_tar, file))
    entries = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder
