"""Applying the patch files of recipe/patches."""

import codecs
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from mxforge.support import process
from mxforge.support.errors import MxforgeError, suggest
from mxforge.support.files import read_text, write_if_changed
from mxforge.support.paths import project_root

_SHARED, _HEADERS = "common", "headers"
_MAX_PATCH_BYTES = 1_000_000


def patch_files(folder_name: str) -> list[Path]:
    """Return the Python package's patches for one version of MXNet, in the order of their names."""
    root = project_root() / "recipe/patches"
    versions = sorted({path.parent.name for path in root.glob("*/*.patch")} - {_SHARED, _HEADERS})
    if folder_name not in versions:
        raise MxforgeError(
            f"{root} has no patches for '{folder_name}'. {suggest(folder_name, versions)}"
        )
    patches = [*(root / _SHARED).glob("*.patch"), *(root / folder_name).glob("*.patch")]
    return sorted(patches, key=lambda path: path.name)


def header_patches() -> list[Path]:
    return sorted((project_root() / "recipe/patches" / _HEADERS).glob("*.patch"))


def apply(patches: Sequence[Path], folder: Path, origin: Path) -> None:
    """Patch `folder`, which is a copy. Messages name `origin`, where its files came from."""
    program = shutil.which("patch")
    if not program:
        raise MxforgeError(
            "found no `patch` program on PATH. Use ./run, or install conda-forge's package patch."
        )
    for path in (folder / name for name in _changed_by(patches)):
        if path.is_file():
            write_if_changed(path, plain_text(path.read_bytes()))
    flags = ("--strip=1", "--fuzz=0", "--forward", "--batch", "--no-backup-if-mismatch")
    # Several variables change what patch does and prints.
    variables = {"LC_ALL": "C", "PATH": os.environ.get("PATH", "")}
    with tempfile.TemporaryDirectory() as scratch:
        for patch in patches:
            write_if_changed(copy := Path(scratch, patch.name), _text(patch))
            command = (program, *flags, "--reject-file=-", f"--input={copy}")
            result = process.run(command, cwd=folder, env=variables, stderr=process.STDOUT)
            if result.returncode != 0:
                raise MxforgeError(
                    f"the patch {patch} does not apply to {origin}: {_faults(result.stdout)}. Use "
                    "an unchanged tree of the MXNet version that the patch is for, or adapt the "
                    "patch to yours."
                )


def try_out(patches: Sequence[Path], files: Mapping[str, Path], origin: Path) -> None:
    """Raise the error that `apply` would, given a folder with `files`."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in _changed_by(patches) & files.keys():
            write_if_changed(Path(scratch, name), files[name].read_bytes())
        apply(patches, Path(scratch), origin)


def plain_text(data: bytes) -> bytes:
    """The Windows wheel has CRLF, as may a checkout. Without it, one set of patches fits all."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _text(patch: Path) -> str:
    return read_text(patch, "patch", _MAX_PATCH_BYTES).replace("\r\n", "\n")


def _changed_by(patches: Sequence[Path]) -> set[str]:
    named = re.compile(r"^(?:---|\+\+\+) [^/\n]+/([^\t\n]+)", re.MULTILINE)
    return {name for patch in patches for name in named.findall(_text(patch))}


def _faults(patch_output: str) -> str:
    """Reduce what GNU patch printed to the files that it failed on."""
    faults: dict[str, str] = {}
    file = ""
    for line in patch_output.splitlines():
        if named := re.match(r"patching file (.+)|\|\+\+\+ [^/]+/([^\t]+)", line):
            file = named[1] or named[2]
        elif line.startswith("No file to patch"):
            faults[file] = "is missing"
        elif "previously applied" in line or "already exists" in line:
            faults[file] = "has this change already"
        elif failed := re.match(r"Hunk #\d+ FAILED at (\d+)", line):
            faults.setdefault(file, f"differs near line {failed[1]}")
    listing = "; ".join(f"{file} {fault}" for file, fault in faults.items())
    return listing or " ".join(patch_output.split()).rstrip(".")
