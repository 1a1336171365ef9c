"""The folder in which one `mxforge build` works, and what outlives it."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mxforge.support.console import note
from mxforge.support.files import replacing

_LOCK = "in-use.lock"


@contextmanager
def work_folder(root: Path) -> Iterator[Path]:
    """Yield a new folder under conda-build's `root`, and remove those of killed builds."""
    root.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(root)
    with tempfile.TemporaryDirectory(prefix="build-", dir=root) as name:
        folder = Path(name)
        with FileLock(folder / _LOCK):
            (folder / "root").mkdir()
            try:
                yield folder
            finally:
                # conda-build puts a package that fails its tests here.
                for package in folder.glob("root/broken/*.conda"):
                    with replacing(root / "broken" / package.name) as kept:
                        package.replace(kept)


def _remove_abandoned(root: Path) -> None:
    for lock in root.glob(f"build-*/{_LOCK}"):
        # A build makes root/ only once it has the lock, and holds the lock until it ends or dies.
        if lock.with_name("root").exists():
            with suppress(Timeout, OSError), FileLock(lock, blocking=False):
                shutil.rmtree(lock.parent, ignore_errors=True)


@contextmanager
def kept_unless_published(built: Path, root: Path) -> Iterator[Path]:
    """Move the channel `built` out of its work folder, and remove it if the block succeeds."""
    kept = root / "unpublished" / built.parent.name
    kept.parent.mkdir(exist_ok=True)
    built.rename(kept)
    try:
        yield kept
    except BaseException:
        note(f"The finished packages are kept in {kept}, a channel that you can install from.")
        raise
    shutil.rmtree(kept)
