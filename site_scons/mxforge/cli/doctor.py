"""mxforge doctor"""

import argparse
from pathlib import Path

from mxforge.cli.options import add_library_dir_option
from mxforge.doctor import examine
from mxforge.doctor.display import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target",
        type=Path,
        metavar="PREFIX_OR_LIBRARY",
        help="a conda environment, a libmxnet.so or a libmxnet.dll",
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    add_library_dir_option(parser)


def run(arguments: argparse.Namespace) -> int:
    report = examine(arguments.target, arguments.library_dir)
    if arguments.json:
        print(report.as_json())
    else:
        show(report)
    return 1 if report.faults else 0
