"""The DLLs that a DLL needs, looked for as Windows does in an activated conda environment."""

import os
import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from mxforge.binary.pe import Dll, read_dll
from mxforge.doctor.known_libraries import is_driver, is_system
from mxforge.doctor.report import Dependency, Status
from mxforge.support.errors import MxforgeError

_ACTIVATED_FOLDERS = (
    "",
    "Library/mingw-w64/bin",
    "Library/usr/bin",
    "Library/bin",
    "Scripts",
    "bin",
)


def dll_folders(library: Path, library_dirs: Sequence[Path], prefix: Path | None) -> list[Path]:
    folders = [library.parent, *library_dirs]
    folders += [prefix / name for name in _ACTIVATED_FOLDERS] if prefix else []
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
            is_new = name.lower() not in seen
            if is_new:
                seen[name.lower()] = _open(name, files.get(name.lower()), dll.machine)
            found, exporter = seen[name.lower()]
            if is_new:
                parent.needs.append(found)
                queue += [(found, exporter)] if exporter else []
            if exporter and (absent := sorted(set(functions) - exporter.exports)):
                found.status = Status.UNUSABLE
                found.problem = f"{found.path} lacks the function {absent[0]} for {parent.name}."
    return root


def _open(name: str, path: Path | None, machine: str) -> tuple[Dependency, Dll | None]:
    # Another system cannot tell whether the Windows machine will have a driver.
    if is_system(name) or (is_driver(name) and (path or sys.platform != "win32")):
        return Dependency(name, Status.SYSTEM), None
    if path is None or not path.is_file():
        return Dependency(name, Status.MISSING), None
    try:
        dll = read_dll(path)
    except MxforgeError as error:
        return Dependency(name, Status.UNUSABLE, path, problem=str(error)), None
    if dll.machine != machine:
        problem = f"{path} is for {dll.machine} processors, not {machine}."
        return Dependency(name, Status.UNUSABLE, path, problem=problem), None
    return Dependency(name, Status.FOUND, path), dll
