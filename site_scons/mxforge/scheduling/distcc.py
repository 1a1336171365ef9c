"""distcc as a launcher. Admission picks the worker, and the runner sees to any fallback."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mxforge.config.speed import Host
from mxforge.support import process
from mxforge.support.capacity import GIB
from mxforge.support.errors import MxforgeError

MAX_MEMORY = 2 * GIB
"""Larger files stay here, since distccd counts jobs and not memory."""
# distcc's own codes, apart from 104 and 105: a crash and a lack of memory.
WORKER_FAULTS = set(range(100, 121)) - {104, 105}
# distcc waits this long for a silent worker, and its five minutes are too few for these files.
_PATIENCE_SECONDS = 1800
_PROBE_SECONDS = 20


def variables(host: Host, scratch: Path, seconds: int | None = None) -> dict[str, str]:
    patience = seconds or os.environ.get("DISTCC_IO_TIMEOUT") or _PATIENCE_SECONDS
    return {
        "DISTCC_HOSTS": f"{host.address}/{host.slots}{host.options}",
        "DISTCC_FALLBACK": "0",
        # Without a back-off, distcc retries a broken worker for ever.
        "DISTCC_BACKOFF_PERIOD": "3600",
        "DISTCC_IO_TIMEOUT": str(patience),
        # There distcc keeps its slots and back-offs, which are admission's business.
        "DISTCC_DIR": str(scratch),
    }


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
                process.output_of(command, cwd=folder)
                return (folder / "probe.o").read_bytes()
            settings = os.environ | variables(host, folder, _PROBE_SECONDS)
            if (result := process.run(["distcc", *command], cwd=folder, env=settings)).returncode:
                reason = result.stderr.strip().partition("\n")[0]
                raise MxforgeError(
                    f"the worker {host.address} ({where}) cannot compile: {reason}. Start distccd "
                    f"there with {Path(compiler[0]).name} in its DISTCC_CMDLIST, or leave it out."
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
