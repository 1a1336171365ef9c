"""`python -m benchmarks [ROW...]` prints each figure beside its peer's, from one run."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import frontend, packages, timing
from benchmarks.builds import Builds
from benchmarks.installed import Installed
from benchmarks.report import Row, machine, table
from mxforge.support.errors import MxforgeError, exit_on_user_error, suggest


def measures(
    work: Path, channel: Path | None, tiny: bool
) -> dict[str, Callable[[], Iterator[Row]]]:
    builds, installed = Builds(work / "builds", tiny), Installed(work / "installed", channel)
    return {
        "cold": builds.cold,
        "edit": builds.edit,
        "null": builds.null,
        "memory": builds.memory,
        "cache": builds.cache,
        "scale": builds.scale,
        "header": lambda: frontend.header(work / "header"),
        "mlp": lambda: frontend.mlp(work / "mlp", installed),
        "packages": lambda: packages.against_wheel(work / "wheel", installed, tiny),
    }


def main() -> None:
    names = list(measures(Path(), None, True))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(names)}")
    parser.add_argument(
        "--channel",
        type=Path,
        metavar="DIR",
        help="the result of `mxforge build cpu prebuilt`; by default it is built first",
    )
    parser.add_argument("--tiny", action="store_true", help="only check that each row runs")
    parser.add_argument("--keep", action="store_true", help="keep the trees, builds and traces")
    arguments = parser.parse_args()
    for name in arguments.rows:
        if name not in names:
            raise MxforgeError(f"'{name}' is not a row. {suggest(name, names)}")
    channel = arguments.channel and arguments.channel.resolve()
    if channel and not (channel / "noarch/repodata.json").is_file():
        raise MxforgeError(f"{channel} (--channel) is not a channel. Run `mxforge build` first.")

    if arguments.tiny:
        timing.most_rounds = 1
    work = Path(tempfile.mkdtemp(prefix="mxforge-benchmarks-")).resolve()
    rows: list[Row] = []
    try:
        for name, measure in measures(work, channel, arguments.tiny).items():
            if name in (arguments.rows or names):
                print(f"Measuring {name} in {work}", file=sys.stderr, flush=True)
                rows += measure()
    finally:
        # After a failure too: the rows so far took minutes.
        print(f"{machine()}\n\n{table(rows)}")
        if not arguments.keep:
            shutil.rmtree(work, ignore_errors=True)


if __name__ == "__main__":
    with exit_on_user_error():
        main()
