"""The command `mxnet-convert`."""

import argparse
import os
import sys
from collections.abc import Sequence

from . import FORMATS, ConversionError, convert

_EXAMPLES = """\
examples:
  mxnet-convert model --to onnx -o model.onnx --input data=N,3,224,224
  mxnet-convert model --to safetensors -o model.safetensors
  mxnet-convert model --to int8 -o model-int8 --samples pictures.npz
"""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    shapes = dict(options.input)
    if len(shapes) < len(options.input):
        parser.error("--input names an input twice. Give each input one shape.")

    # The library's own account of its passes would bury ours.
    os.environ.setdefault("MXNET_SUBGRAPH_VERBOSE", "0")
    try:
        report = convert(
            options.prefix,
            options.to,
            options.output,
            inputs=shapes,
            epoch=options.epoch,
            samples=options.samples,
            tolerance=options.tolerance,
            progress=_show_progress,
        )
    except ConversionError as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"{parser.prog}: interrupted", file=sys.stderr)
        return 130

    for finding in report.findings:
        print(finding)
    print(f"Wrote {' and '.join(map(str, report.files))}.")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mxnet-convert",
        description="Convert an MXNet checkpoint, and check the result.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "prefix", metavar="PREFIX", help="converts PREFIX-symbol.json and PREFIX-0000.params"
    )
    parser.add_argument(
        "--to",
        required=True,
        choices=FORMATS,
        help="onnx for other runtimes, safetensors for PyTorch, bfloat16 or int8 for the predictor",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="the file to write; for bfloat16 and int8, the prefix of the new checkpoint",
    )
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        type=_named_shape,
        metavar="NAME=SHAPE",
        help="an input's shape, such as data=1,3,224,224; a name such as N leaves a size open; "
        "repeat it for several inputs",
    )
    parser.add_argument(
        "--epoch", type=int, default=0, metavar="N", help="the checkpoint's number (default: 0)"
    )
    parser.add_argument(
        "--samples",
        metavar="FILE.npz",
        help="real inputs to calibrate and to check with, as one array for each input",
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        metavar="X",
        help="the largest relative difference that passes (default: 0.001 for onnx, or 0.02 in "
        "float16; no limit for bfloat16 and int8)",
    )
    return parser


def _named_shape(text: str) -> tuple[str, list[int | str | None]]:
    name, _, shape = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=SHAPE, as in data=1,3,224,224")
    words = [word.strip() for word in shape.strip("()[], ").split(",")]
    return name, [_size(word) for word in words]


def _size(word: str) -> int | str | None:
    if word in ("?", "-1", "None"):
        return None
    return int(word) if word.isdecimal() else word


def _show_progress(step: str) -> None:
    print(f"{step}...", file=sys.stderr, flush=True)
