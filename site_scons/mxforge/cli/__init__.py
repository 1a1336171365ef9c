"""The mxforge command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from mxforge.support.errors import MxforgeError, report

COMMANDS = {
    "build": "build the conda packages of one variant",
    "op-header": "generate op.h from a libmxnet or a saved operator registry",
    "doctor": "say whether a libmxnet loads and, if not, what is missing",
    "bundle": "copy a program, its libraries and their licences into one movable folder",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="mxforge", description="Apache MXNet as conda packages.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        # Importing only the chosen command keeps start-up quick.
        if words[:1] == [name]:
            module = importlib.import_module(f"mxforge.cli.{name.replace('-', '_')}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    try:
        return int(arguments.run(arguments))
    except (MxforgeError, OSError) as error:
        report(error)
        return 1
    except KeyboardInterrupt:
        print("mxforge: interrupted", file=sys.stderr)
        return 130
