"""The mxforge command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence

from mxforge import __version__
from mxforge.support.errors import MxforgeError, report

COMMANDS = {
    "build": "build the conda packages of one variant",
    "op-header": "generate op.h from a libmxnet or a saved operator registry",
    "doctor": "say whether a libmxnet loads and, if not, what is missing",
    "bundle": "copy a program, its libraries and their licences into one movable folder",
}


def command_parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"mxforge {name}", description=COMMANDS[name])
    # Importing only the chosen command keeps start-up quick.
    module = importlib.import_module(f"mxforge.cli.{name.replace('-', '_')}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def _treat_signals_as_interrupts() -> None:
    """A command then cleans up after `kill` or a closed terminal as it does after Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Under nohup the signal is ignored, and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in COMMANDS:
        parser = argparse.ArgumentParser("mxforge", description="Apache MXNet as conda packages.")
        parser.add_argument("--version", action="version", version=f"mxforge {__version__}")
        commands = parser.add_subparsers(required=True, metavar="COMMAND")
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        parser.parse_args(words)
        parser.error("name the command first")
    arguments = command_parser(words[0]).parse_args(words[1:])
    _treat_signals_as_interrupts()
    try:
        return int(arguments.run(arguments))
    except (MxforgeError, OSError) as error:
        report(error)
        return 1
    except KeyboardInterrupt:
        print("mxforge: interrupted", file=sys.stderr)
        return 130
