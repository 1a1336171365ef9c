"""Lists pictures, and packs them into record files.

The options, the lists and the encoding of a picture are those of Apache's script. The loop is
ours: it skips a bad picture, fails if it packed none, and replaces a file only with a whole one.
"""

import itertools
import os
import queue
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import mxnet as mx
from mxnet._mends.files import draft_of
from mxnet.tools import _apache_im2rec as apache
from mxnet.tools._apache_im2rec import *  # noqa: F403  Programs import its functions from here.

# An entry of a list: the picture's number, its path, and its labels.
Entry = list[Any]

_PICTURES_IN_MEMORY = 1000


class _NothingToDoError(Exception):
    pass


def main() -> None:
    options = apache.parse_args()
    try:
        if not Path(options.root).is_dir():
            raise _NothingToDoError(f"found no folder {options.root}.")
        if options.list:
            _make_lists(options)
        else:
            _pack_lists(options)
    except (_NothingToDoError, OSError, mx.MXNetError) as error:
        sys.exit(f"im2rec.py: {error}")


def _make_lists(options: Namespace) -> None:
    if not any(apache.list_image(options.root, options.recursive, options.exts)):
        raise _NothingToDoError(
            f"found no {' or '.join(options.exts)} file in {options.root}. "
            "Check --exts, and pass --recursive to look in its folders."
        )
    apache.make_list(options)


def _pack_lists(options: Namespace) -> None:
    prefix = Path(options.prefix)
    folder = prefix if prefix.is_dir() else prefix.parent
    lists = [path for path in sorted(folder.glob("*.lst")) if str(path).startswith(str(prefix))]
    if not lists:
        raise _NothingToDoError(f"found no list {prefix}*.lst. Make one with --list.")
    failures = []
    for path in lists:
        try:
            _pack(path, options)
        except _NothingToDoError as error:
            failures.append(str(error))
    if failures:
        raise _NothingToDoError(" ".join(failures))


def _pack(list_file: Path, options: Namespace) -> None:
    print(f"Packing {list_file}")
    packed = skipped = 0
    with (
        draft_of(list_file.with_suffix(".idx")) as index,
        draft_of(list_file.with_suffix(".rec")) as records,
        closing(mx.recordio.MXIndexedRecordIO(index, records, "w")) as writer,
    ):
        for number, record in _records(list_file, options):
            if record is None:
                skipped += 1
                continue
            writer.write_idx(number, record)
            packed += 1
            if packed % 1000 == 0:
                print(f"Packed {packed} so far")
        if not packed:
            raise _NothingToDoError(f"{list_file} names no readable picture in {options.root}.")
    print(f"Packed {packed} and skipped {skipped}, into {list_file.with_suffix('.rec')}")


def _records(list_file: Path, options: Namespace) -> Iterator[tuple[int, bytes | None]]:
    """Yield each picture's number and record, in order. OpenCV lets threads work at once."""
    entries = apache.read_list(list_file)
    with ThreadPoolExecutor(max(1, options.num_thread)) as threads:
        while group := list(itertools.islice(entries, _PICTURES_IN_MEMORY)):
            yield from threads.map(lambda entry: (entry[0], _encode(entry, options)), group)


def _encode(entry: Entry, options: Namespace) -> bytes | None:
    """Return the picture's record, or say why it has none."""
    path = Path(options.root, entry[1])
    # Other kinds of file may pass through too, so only those named as pictures have to be one.
    must_be_checked = options.pass_through and path.suffix.lower() in options.exts
    if must_be_checked and not cv2.haveImageReader(os.fspath(path)):
        print(f"Skipping {path}, which is not a picture")
        return None
    results: queue.SimpleQueue[tuple[int, bytes | None, Entry]] = queue.SimpleQueue()
    try:
        apache.image_encode(options, 0, entry, results)
    except cv2.error as error:
        print(f"Skipping {path}: {error}")
        return None
    _, record, _ = results.get()
    return record


if __name__ == "__main__":
    main()
