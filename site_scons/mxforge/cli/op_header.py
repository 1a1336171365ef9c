"""mxforge op-header"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from mxforge.binary.formats import Format, first_bytes, format_of, what_it_is_instead
from mxforge.cli.options import add_library_dir_option
from mxforge.loader import wine
from mxforge.opgen import (
    Registry,
    dump_registry,
    load_registry,
    read_library,
    render_ndarray_header,
    render_symbol_header,
)
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing
from mxforge.support.paths import real_path

_BLANKS_AND_BYTE_ORDER_MARKS = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="LIBRARY_OR_JSON",
        help="a libmxnet, or a registry saved with --save-registry",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="where to write op.h")
    parser.add_argument(
        "--ndarray-header",
        type=Path,
        metavar="FILE",
        help="where to write op_nd.h, whose functions run at once on arrays",
    )
    parser.add_argument(
        "--save-registry",
        type=Path,
        metavar="JSON",
        help="where to save the registry, for machines that cannot load the library",
    )
    parser.add_argument(
        "--wine",
        action="store_true",
        help="load a Windows DLL under Wine, with a Windows Python that is installed on first use",
    )
    add_library_dir_option(parser)


def run(arguments: argparse.Namespace) -> int:
    choices: list[tuple[Path | None, Callable[[Registry], str]]] = [
        (arguments.output, render_symbol_header),
        (arguments.ndarray_header, render_ndarray_header),
        (arguments.save_registry, dump_registry),
    ]
    outputs = [(path, render) for path, render in choices if path is not None]
    _check_outputs(arguments.source, [path for path, _ in outputs])
    registry = _read(arguments.source, arguments.library_dir, arguments.wine)
    try:
        contents = {path: render(registry).encode() for path, render in outputs}
    except MxforgeError as error:
        raise MxforgeError(f"{arguments.source}: {error}") from None
    written = _write_together(contents)
    for path in contents:
        print(f"Wrote {path}" if path in written else f"{path} is up to date")
    return 0


def _check_outputs(source: Path, outputs: Sequence[Path]) -> None:
    if not outputs:
        raise MxforgeError("nothing to write. Add -o op.h, --ndarray-header or --save-registry.")
    taken = {real_path(source): "the input"}
    for path in outputs:
        if path.exists() and not path.is_file():
            raise MxforgeError(f"the output {path} is a folder or a device. Name a file.")
        if role := taken.get(real_path(path)):
            raise MxforgeError(f"the output {path} is also {role}. Name another file.")
        taken[real_path(path)] = "another output"


def _read(source: Path, library_dirs: Sequence[Path], use_wine: bool) -> Registry:
    if use_wine:
        if format_of(source) is not Format.PE:
            raise MxforgeError(f"{source} is not a Windows DLL. Leave out --wine.")
        return read_library(source, library_dirs, interpreter=wine.python())
    if format_of(source):
        return read_library(source, library_dirs)
    start = first_bytes(source, 256).lstrip(_BLANKS_AND_BYTE_ORDER_MARKS)
    if start.startswith(b"{") or source.suffix.lower() == ".json":
        return load_registry(source)
    raise MxforgeError(
        f"{source} is neither a shared library nor a saved registry. {what_it_is_instead(source)}"
    )


def _write_together(contents: Mapping[Path, bytes]) -> list[Path]:
    """Replace the files that differ, but none unless all could be written. They belong together."""
    changed = [
        path for path, data in contents.items() if not path.is_file() or path.read_bytes() != data
    ]
    with ExitStack() as stack:
        for path in changed:
            stack.enter_context(replacing(path.resolve())).write_bytes(contents[path])
    return changed
