"""mxforge bundle"""

import argparse
import sys
from pathlib import Path

from mxforge.bundle import write_bundle
from mxforge.cli.options import add_library_dir_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", type=Path, metavar="PROGRAM", help="an ELF or PE program")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new or empty folder, or an earlier bundle to replace",
    )
    parser.add_argument(
        "--include",
        type=Path,
        action="append",
        default=[],
        metavar="LIBRARY",
        help="a library that the program opens as it runs, such as of operators; may be repeated",
    )
    add_library_dir_option(parser)


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.output
    bundle = write_bundle(arguments.program, folder, arguments.include, arguments.library_dir)
    print(f"Wrote {folder / bundle.program}", *bundle.libraries, sep="\n  ")
    if bundle.drivers:
        print(f"The machine that runs it needs NVIDIA's driver ({', '.join(bundle.drivers)}).")
    if bundle.without_license:
        print(
            f"mxforge: warning: found no licence text for {', '.join(bundle.without_license)}. "
            "Add the texts yourself or, if conda's cache was cleaned, install the packages again.",
            file=sys.stderr,
        )
    return 0
