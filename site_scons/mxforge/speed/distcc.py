"""Compiling C++ on other machines. The scheduler picks the worker and sees to any fallback."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mxforge.config.speed import Host
from mxforge.speed.memory import GIB
from mxforge.speed.processes import Outcome, Watched
from mxforge.support.errors import MxforgeError

MAX_MEMORY = 2 * GIB
"""Larger files stay here, since distccd counts jobs and not memory."""
# distcc's own codes, apart from 104 and 105: a crash and a lack of memory.
_WORKER_FAULTS = set(range(100, 121)) - {104, 105}
# distcc waits this long for a silent worker, and its five minutes are too few for these files.
_PATIENCE_SECONDS = 1800
_PROBE_SECONDS = 20


def compile_on(
    host: Host, command: Sequence[str], folder: Path, process: Watched, seconds: int | None = None
) -> Outcome:
    compiler = Path(command[0])
    patience = seconds or os.environ.get("DISTCC_IO_TIMEOUT") or _PATIENCE_SECONDS
    variables = {
        "DISTCC_HOSTS": f"{host.address}/{host.slots}{host.options}",
        "DISTCC_FALLBACK": "0",
        # Without a back-off, distcc retries a broken worker for ever.
        "DISTCC_BACKOFF_PERIOD": "3600",
        "DISTCC_IO_TIMEOUT": str(patience),
        # Debian's distcc would swap g++ for the system's compiler.
        "DISTCC_NO_REWRITE_CROSS": "1",
        # The worker has the compiler under the same name, but not in the same folder.
        "PATH": f"{compiler.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
    }
    # There distcc keeps its slots and back-offs, which are the scheduler's business.
    with tempfile.TemporaryDirectory() as state:
        words = ["distcc", compiler.name, *command[1:]]
        return process.run(words, folder, {**variables, "DISTCC_DIR": state})


def blames_worker(outcome: Outcome) -> bool:
    return outcome.status in _WORKER_FAULTS


def check(hosts: Sequence[Host], compiler: Sequence[str], where: str) -> None:
    """Raise an error unless every worker makes the very object that this machine does."""
    if not shutil.which("distcc"):
        raise MxforgeError(
            f"{where} names workers, but distcc is not on PATH. Install it, or unset {where}."
        )

    def probe(host: Host | None) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "probe.cc").write_text("int twice(int x) { return 2 * x; }\n")
            # The object names the compiler's version and build.
            command = [*compiler, "-O2", "-c", "probe.cc", "-o", "probe.o"]
            if not host:
                Watched().run(command, folder)
            elif (outcome := compile_on(host, command, folder, Watched(), _PROBE_SECONDS)).status:
                reason = outcome.output.strip().partition("\n")[0]
                raise MxforgeError(
                    f"the worker {host.address} ({where}) cannot compile: {reason}. Start distccd "
                    f"there with {Path(compiler[0]).name} on its PATH, or leave the worker out."
                )
            return (folder / "probe.o").read_bytes()

    with ThreadPoolExecutor() as pool:
        expected, *objects = pool.map(probe, [None, *hosts])
    for host, made in zip(hosts, objects, strict=True):
        if made != expected:
            raise MxforgeError(
                f"the {Path(compiler[0]).name} of the worker {host.address} ({where}) is not the "
                f"same compiler as {compiler[0]}. Start distccd there through ./run."
            )
