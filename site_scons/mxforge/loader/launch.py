"""Starting child.py, and turning whatever becomes of it into an answer or a message."""

import json
import os
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mxforge.binary.elf import read_linkage
from mxforge.binary.formats import NATIVE_FORMAT, Format, format_of, library_format
from mxforge.loader import qemu
from mxforge.loader.driver_stub import DRIVER, write_driver_stub
from mxforge.support import process
from mxforge.support.errors import MxforgeError

TIMEOUT_SECONDS = 300

_CHILD = Path(__file__).with_name("child.py")
_SYSTEMS = {Format.PE: "Windows", Format.MACH_O: "macOS"}
_PATH_VARIABLES = {"win32": "PATH", "darwin": "DYLD_LIBRARY_PATH"}


@dataclass(frozen=True)
class Interpreter:
    """A Python 3.10 or later, such as ("wine", "python.exe"), and the variables that it needs."""

    command: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)


class LoadError(MxforgeError):
    """The system's loader refused the library."""

    def __init__(self, library: Path, reason: str) -> None:
        super().__init__(
            f"cannot load {library}: {reason}. `mxforge doctor` on that file lists what is missing."
        )
        self.reason = reason


def ask(
    library: Path,
    questions: Sequence[str],
    library_dirs: Sequence[Path] = (),
    *,
    interpreter: Interpreter | None = None,
    borrow_runtimes: bool = True,
) -> dict[str, Any]:
    """Return the library's answers to `questions`, which are keys of `child.QUESTIONS`.

    With `borrow_runtimes`, what `library_dirs` lack (libgomp, say) may come from Python's prefix.
    """
    kind = library_format(library)
    # The loader meets a cut-off ELF file with SIGBUS, not with a reason.
    linkage = read_linkage(library) if kind is Format.ELF else None
    folders = [folder.absolute() for folder in library_dirs]
    if bad := next((folder for folder in folders if os.pathsep in str(folder)), None):
        raise MxforgeError(f"the loader cannot search {bad}, as it has '{os.pathsep}'. Rename it.")
    if interpreter is None and kind is NATIVE_FORMAT and linkage and not linkage.is_native:
        interpreter = Interpreter(qemu.python_for(library.absolute(), folders))
    if interpreter is None:
        if kind is not NATIVE_FORMAT:
            system = f"{linkage.machine} Linux" if linkage else _SYSTEMS[kind]
            raise MxforgeError(
                f"{library} is a {system} library, which this system cannot load. Run "
                f"`mxforge op-header --save-registry` on {system} and use that registry."
                + (" Or give op-header the flag --wine." if kind is Format.PE else "")
            )
        interpreter = _own_interpreter()
        runtimes = Path(sys.base_prefix, "Library/bin" if kind is Format.PE else "lib")
        if borrow_runtimes and runtimes.is_dir() and Path(sys.base_prefix, "conda-meta").is_dir():
            folders.append(runtimes)
    with tempfile.TemporaryDirectory(prefix="mxforge-") as name:
        scratch = Path(name)
        try:
            return _run_child(interpreter, library, questions, folders, scratch)
        except LoadError as error:
            if not error.reason.startswith(f"{DRIVER}:"):
                raise
        write_driver_stub(library, scratch)
        return _run_child(interpreter, library, questions, [*folders, scratch], scratch)


def _own_interpreter() -> Interpreter:
    """Return this Python, without its RPATH, which would outrank every folder that we name."""
    python = Path(sys.executable)
    if format_of(python) is Format.ELF:
        linkage = read_linkage(python)
        needs_rpath = any(name.startswith("libpython") for name in linkage.needed)
        if linkage.rpath and linkage.program_loader and not needs_rpath:
            # To glibc's loader, the main program has the empty name.
            return Interpreter((linkage.program_loader, "--inhibit-rpath", "", python))
    return Interpreter((python,))


def _run_child(
    interpreter: Interpreter,
    library: Path,
    questions: Sequence[str],
    folders: Sequence[Path],
    scratch: Path,
) -> dict[str, Any]:
    request_file, answer_file = scratch / "request.json", scratch / "answer.json"
    answer_file.unlink(missing_ok=True)
    names = [str(folder) for folder in folders]
    request = {"library": str(library.absolute()), "library_dirs": names, "questions": questions}
    request_file.write_text(json.dumps(request))
    # OpenBLAS starts a thread for each core as it loads, and nothing here computes.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", **interpreter.environment}
    variable = _PATH_VARIABLES.get(sys.platform, "LD_LIBRARY_PATH")
    environment[variable] = os.pathsep.join(filter(None, [*names, environment.get(variable)]))
    command = [*interpreter.command, "-I", "-S", _CHILD, request_file, answer_file]
    try:
        child = process.run(command, env=environment, timeout=TIMEOUT_SECONDS)
    except process.TimeoutExpired:
        raise MxforgeError(f"{library} gave no answer in {TIMEOUT_SECONDS} seconds.") from None
    if child.returncode != 0 or not answer_file.exists():
        last_words = (child.stdout + child.stderr).strip().splitlines()[-5:]
        ending = f"the process that loaded {library} {_ending(child.returncode)}."
        raise MxforgeError("\n  ".join([ending, *last_words]))
    answers: dict[str, Any] = json.loads(answer_file.read_bytes())
    if "load_error" in answers:
        raise LoadError(library, answers["load_error"].rstrip("."))
    if "call_error" in answers:
        raise MxforgeError(f"cannot use {library}: {answers['call_error']}.")
    return answers


def _ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status} before it answered"
