"""ccache as a launcher, keyed so that other folders and other machines find the same objects."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mxforge.config import Settings
from mxforge.support import process
from mxforge.support.console import without_secrets
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import cache_root
from mxforge.toolchain.compiler import Toolchain, ask

_OLDEST_VERSION = (4, 8)
_PROBES = 3
# These only say where the libraries' headers are, or how fast to go. The key has their versions.
_NOT_IN_THE_KEY = "-isystem* -Xcompiler=-isystem* -Xcompiler=-ffile-prefix-map* --threads=*"
_REMOTE_FAULTS = {"remote_storage_error", "remote_storage_timeout"}
HITS = {"direct_cache_hit", "preprocessed_cache_hit"}


class Ccache:
    """The user's cache, checked to work."""

    def __init__(self, settings: Settings, toolchain: Toolchain) -> None:
        self._program, self._speed, self._where = _find_program(), settings.speed, settings.where
        self._folder = self._speed.ccache_dir or cache_root() / "ccache"
        # The macros tell the C and C++ libraries' versions, and what -march=native means here.
        listing = ("-dM", "-E", "-xc++", "-include", "cstdlib", os.devnull)
        macros = ask([*toolchain.command, *toolchain.compile_flags, *listing])
        self._macros = sorted(macros.splitlines())
        self._check(toolchain)

    def launcher(self, key: object, *configuration: str) -> list[str]:
        """Return the words to put before a compiler. `key` is all that ccache cannot see."""
        digest = hashlib.sha256(repr((self._macros, key)).encode()).hexdigest()
        return [
            *(self._program, "disable=false", "direct_mode=true", "depend_mode=true", "stats=true"),
            *("hash_dir=false", "base_dir=", "hard_link=false", "sloppiness=locale"),
            *(f"ignore_options={_NOT_IN_THE_KEY}", f"compiler_check=string:{digest}"),
            # A shard's objects must reach the others even if this machine had them already.
            *(["reshare=true"] if self._speed.shard else []),
            *configuration,
        ]

    def wrap(self, command: Sequence[str], key: object, scratch: Path, *more: str) -> list[str]:
        # With a list of headers from the compiler, ccache need not run the preprocessor.
        listing = ("-MMD", "-MT", "object", "-MF", str(scratch / "headers.d"))
        return [*self.launcher(key, *more), *command, *listing]

    def variables(self, scratch: Path, folder: Path | None = None) -> dict[str, str]:
        paths = {"CCACHE_DIR": folder or self._folder, "CCACHE_STATSLOG": scratch / "counters"}
        # ccache expands variables in its paths. The address may hold a password, so it is no flag.
        remote = {"CCACHE_REMOTE_STORAGE": self._speed.ccache_remote}
        escaped = {name: str(path).replace("$", "$$") for name, path in paths.items()}
        return escaped | (remote if self._speed.ccache_remote else {})

    def counters(self, scratch: Path) -> set[str]:
        """Return what the run in `scratch` added to ccache's statistics."""
        log = scratch / "counters"
        return set(log.read_text(errors="replace").splitlines()) if log.is_file() else set()

    def fault(self, counters: set[str], output: str) -> str:
        """Say why the cache was of less use than it should be, if it was."""
        remote = without_secrets(self._speed.ccache_remote)
        if complaint := re.search(r"^ccache: error: (.*)", output, re.MULTILINE):
            reason = complaint[1].replace(self._speed.ccache_remote or "\0", remote)
            return f"ccache failed: {without_secrets(reason)}"
        if counters & _REMOTE_FAULTS:
            where = self._where.get("ccache_remote")
            return f"the remote cache {remote} ({where}) does not answer, or refuses"
        if not counters & {*HITS, "direct_cache_miss"}:
            reasons = ", ".join(word for word in sorted(counters) if word.isidentifier())
            return f"ccache cannot keep these objects ({reasons or 'no reason given'})"
        return ""

    def _check(self, toolchain: Toolchain) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise MxforgeError(
                f"cannot write to the cache {self._folder} "
                f"({self._where.get('ccache_dir', 'the default')}): {error.strerror}. "
                "Set CCACHE_DIR to another folder."
            ) from None
        # ccache gives a remote cache a tenth of a second, which one slow answer would miss.
        for _ in range(_PROBES):
            if not (fault := self._probe(toolchain)):
                return
        raise MxforgeError(f"{fault}. Correct that, or set MXFORGE_CCACHE=false.")

    def _probe(self, toolchain: Toolchain) -> str:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / "probe.cc").write_text("int probe;\n")
            command = [*toolchain.command, "-c", "probe.cc"]
            settings = ("read_only=true", "sloppiness=include_file_ctime,include_file_mtime")
            # In a cache of its own, to keep it out of the user's statistics.
            variables = os.environ | self.variables(scratch, scratch)
            command = self.wrap(command, "", scratch, *settings)
            result = process.run(command, cwd=name, env=variables)
            return self.fault(self.counters(scratch), result.stderr)


def _find_program() -> str:
    program = shutil.which("ccache")
    if not program:
        raise MxforgeError(
            "the cache is on, but there is no ccache on PATH. "
            "Use ./run, install ccache, or set MXFORGE_CCACHE=false."
        )
    version = re.findall(r"\d+", process.output_of([program, "--version"]))[:2]
    if tuple(map(int, version)) < _OLDEST_VERSION:
        raise MxforgeError(f"{program} is older than ccache 4.8. Use ./run, or update it.")
    return program
