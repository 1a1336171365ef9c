"""The DLLs that a DLL needs, looked for as Windows does in an activated conda environment."""

import os
import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from mxforge.binary.dependency import Dependency, Status
from mxforge.binary.known_libraries import DRIVERS, SYSTEM
from mxforge.binary.pe import Dll, read_dll
from mxforge.support.errors import MxforgeError

_ACTIVATED = ("", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin")


def broken_imports(library: Path, folders: Sequence[Path]) -> list[str]:
    """Return a sentence on each DLL that `library` needs and cannot get from `folders`."""
    tree = pe_tree(library, read_dll(library), folders)
    return [node.problem or f"{node.name} is missing." for node in tree.broken()]


def dll_folders(library: Path, library_dirs: Sequence[Path], prefix: Path | None) -> list[Path]:
    folders = [library.parent, *library_dirs]
    folders += [prefix / name for name in _ACTIVATED] if prefix else []
    if sys.platform == "win32":
        folders += [Path(os.environ["SYSTEMROOT"], "System32"), *map(Path, os.get_exec_path())]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


def pe_tree(library: Path, dll: Dll, folders: Sequence[Path]) -> Dependency:
    # Windows ignores letter case, and the first folder wins.
    files = {path.name.lower(): path for folder in reversed(folders) for path in folder.glob("*")}
    root = Dependency(library.name, Status.FOUND, library)
    seen: dict[str, tuple[Dependency, Dll | None]] = {library.name.lower(): (root, dll)}
    queue = deque([(root, dll)])
    while queue:
        parent, importer = queue.popleft()
        for name, functions in importer.imports.items():
            if (key := name.lower()) not in seen:
                found, exporter = seen[key] = _open(name, files.get(key), dll.machine)
                parent.needs.append(found)
                queue += [(found, exporter)] if exporter else []
            found, exporter = seen[key]
            if exporter and (absent := sorted(set(functions) - exporter.exports)):
                found.status = Status.UNUSABLE
                found.problem = f"{found.path} lacks the function {absent[0]} for {parent.name}."
    return root


def _open(name: str, path: Path | None, machine: str) -> tuple[Dependency, Dll | None]:
    # Another system cannot tell whether the Windows machine will have a driver.
    if name in SYSTEM or (name in DRIVERS and (path or sys.platform != "win32")):
        return Dependency(name, Status.SYSTEM), None
    if path is None or not path.is_file():
        return Dependency(name, Status.MISSING), None
    try:
        if (dll := read_dll(path)).machine != machine:
            raise MxforgeError(f"{path} is for {dll.machine} processors, not {machine}.")
    except (MxforgeError, OSError) as error:
        return Dependency(name, Status.UNUSABLE, path, problem=str(error)), None
    return Dependency(name, Status.FOUND, path), dll
