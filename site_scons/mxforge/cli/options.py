"""The command-line option that every command which loads a library has."""

import argparse
from pathlib import Path


def add_library_dir_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--library-dir",
        type=_folder,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder with libraries that libmxnet needs; may be repeated",
    )


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)
