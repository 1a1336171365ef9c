"""Writing a bundle's folder, whole or not at all."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from mxforge.binary import elf
from mxforge.binary.dependency import Status
from mxforge.binary.elf_tree import search_folders
from mxforge.binary.formats import Format, format_of
from mxforge.binary.known_libraries import DRIVERS
from mxforge.bundle.licenses import package_and_licenses
from mxforge.bundle.needs import needs_of
from mxforge.support import process
from mxforge.support.errors import MxforgeError
from mxforge.support.files import read_text, replacing_folder
from mxforge.support.paths import real_path

_MANIFEST = "bundle.json"
_MAX_MANIFEST_BYTES = 16 * 1024 * 1024


class Bundle(msgspec.Struct):
    """What a bundle holds and lacks. The fields are the keys of its bundle.json."""

    format_version: int = 1
    program: str = ""
    libraries: list[str] = []
    drivers: list[str] = []
    packages: dict[str, dict[str, str | None]] = {}
    licenses: list[str] = []
    without_license: list[str] = []


def write_bundle(
    program: Path, folder: Path, opened: Sequence[Path] = (), library_dirs: Sequence[Path] = ()
) -> Bundle:
    """Bundle `program` and the libraries that it opens by name, `opened`, into `folder`."""
    kind = _format_of_all([program, *opened])
    # To the loader, a program's $ORIGIN is where its real file is.
    files = [program.resolve(), *(path.absolute() for path in opened)]
    _, *needs = needs_of(files, kind, [path.absolute() for path in library_dirs])
    place = "lib/" if kind is Format.ELF else ""
    libraries = {
        place + node.path.name: node.path
        for node in needs
        if node.status is Status.FOUND and node.path and node.name not in DRIVERS
    }
    drivers = [node.name for node in needs if node.name in DRIVERS]
    bundle = Bundle(program=program.name, libraries=sorted(libraries), drivers=drivers)
    binaries = {program.name: files[0], **libraries}
    licenses = _note_licenses(bundle, binaries)
    folder = real_path(folder)
    _refuse_to_lose_files(folder, binaries.values())
    with replacing_folder(folder) as scratch:
        copies = _copy(binaries, scratch)
        for copy in copies:
            copy.chmod(0o755)
            if kind is Format.ELF and libraries:
                _search_only(scratch / "lib", copy)
        for name, text in licenses.items():
            _copy({name: text}, scratch)
        (scratch / _MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(bundle)) + b"\n")
    return bundle


def _format_of_all(files: Sequence[Path]) -> Format:
    kind = format_of(files[0])
    if kind not in (Format.ELF, Format.PE):
        raise MxforgeError(f"{files[0]} is not a compiled program for Linux (ELF) or Windows (PE).")
    for file in files:
        is_alike = format_of(file) is kind and (
            kind is Format.PE
            or elf.read_linkage(file).machine == elf.read_linkage(files[0]).machine
        )
        if not is_alike:
            raise MxforgeError(f"{file} is not a library that {files[0]} could load.")
        if kind is Format.ELF and not _is_linked(file):
            raise MxforgeError(
                f"{file} is an object file or a core dump, which cannot run. "
                "Name the program or library that the linker made."
            )
    return kind


def _is_linked(file: Path) -> bool:
    with elf.opened(file) as header:
        return header["e_type"] in ("ET_EXEC", "ET_DYN")


def _note_licenses(bundle: Bundle, binaries: Mapping[str, Path]) -> dict[str, Path]:
    licenses: dict[str, Path] = {}
    for name, path in binaries.items():
        package, texts = package_and_licenses(path)
        if package:
            facts = {"version": package.version, "build": package.build, "license": package.license}
            bundle.packages[package.name] = facts
            licenses |= {f"licenses/{package.name}/{text}": file for text, file in texts.items()}
        if not texts and (package or name != bundle.program):
            bundle.without_license.append(name)
    bundle.licenses = sorted(licenses)
    return licenses


def _refuse_to_lose_files(folder: Path, sources: Iterable[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise MxforgeError(f"{folder} is not a folder. Give -o another name.")
    for path in (Path.cwd(), *sources):
        if path.resolve().is_relative_to(folder):
            raise MxforgeError(f"the bundle would replace {path}. Give -o a folder of its own.")
    try:
        text = read_text(folder / _MANIFEST, "manifest", _MAX_MANIFEST_BYTES)
        old = msgspec.json.decode(text, type=Bundle)
        ours = {_MANIFEST, old.program, *old.libraries, *old.licenses} if old.program else set()
    except (MxforgeError, msgspec.DecodeError):
        ours = set()
    for path in folder.rglob("*"):
        is_folder = path.is_dir() and not path.is_symlink()
        if not is_folder and path.relative_to(folder).as_posix() not in ours:
            raise MxforgeError(
                f"{path} is no part of an earlier bundle, and would be lost. "
                "Move it, or give -o another folder."
            )


def _copy(files: Mapping[str, Path], folder: Path) -> list[Path]:
    """Copy each file once. Its other names become links, or the loader would load it twice."""
    copies: dict[Path, Path] = {}
    for name, source in files.items():
        if ".." in Path(name).parts:
            raise MxforgeError(f"{source} would be copied to {name}, outside the bundle.")
        copy = folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if (first := copies.setdefault(source.resolve(), copy)) == copy:
            shutil.copyfile(source, copy)
        else:
            copy.symlink_to(first.name)
    return list(copies.values())


def _search_only(libraries: Path, file: Path) -> None:
    """Point an ELF file at `libraries`. A library that looks nowhere else stays as it is."""
    linkage = elf.read_linkage(file)
    edits = [("--replace-needed", name, Path(name).name) for name in linkage.needed if "/" in name]
    # An RPATH, unlike a RUNPATH, outranks LD_LIBRARY_PATH and serves the libraries further down.
    if file.parent != libraries:
        edits.append(("--force-rpath", "--set-rpath", "$ORIGIN/lib"))
    elif set(search_folders(linkage.rpath + linkage.runpath, file)) - {libraries}:
        edits.append(("--force-rpath", "--set-rpath", "$ORIGIN"))
    for edit in edits:
        process.output_of(["patchelf", *edit, file])
