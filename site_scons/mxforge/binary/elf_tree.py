"""The libraries that an ELF file needs, looked for as glibc's loader does.

The loader itself stops at the first that is missing; this finds them all.
"""

import os
import re
import shutil
import subprocess
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from mxforge.binary.elf import Linkage, read_linkage
from mxforge.binary.formats import first_bytes
from mxforge.doctor.known_libraries import is_driver, is_system
from mxforge.doctor.report import Dependency, Status
from mxforge.support.errors import MxforgeError

_DEFAULT_FOLDERS = ("/lib64", "/usr/lib64", "/lib", "/usr/lib")


def elf_tree(library: Path, library_dirs: Sequence[Path]) -> Dependency:
    from_environment = re.split("[:;]", os.environ.get("LD_LIBRARY_PATH", ""))
    chosen = [*library_dirs, *(Path(folder).absolute() for folder in from_environment if folder)]
    system = _system_folders()
    root = Dependency(library.name, Status.FOUND, library)
    root_linkage = read_linkage(library)
    seen = {library.name, root_linkage.soname}
    queue = deque([(root, library, root_linkage, list[Path]())])
    while queue:
        parent, path, linkage, inherited = queue.popleft()
        # An RPATH also serves the libraries further down. A RUNPATH does not, and cancels it.
        rpath = inherited if linkage.runpath else _expanded(linkage.rpath, path) + inherited
        first = [] if linkage.runpath else rpath
        folders = [*first, *chosen, *_expanded(linkage.runpath, path), *system]
        for name in linkage.needed:
            if name in seen:
                continue
            seen.add(name)
            found, its_linkage = _find(name, folders, root_linkage.machine)
            parent.needs.append(found)
            if found.path and its_linkage and found.status is Status.FOUND:
                seen.add(its_linkage.soname)
                queue.append((found, found.path, its_linkage, rpath))
    return root


def _find(name: str, folders: Sequence[Path], machine: int) -> tuple[Dependency, Linkage | None]:
    for path in [Path(name).absolute()] if "/" in name else [folder / name for folder in folders]:
        if not os.access(path, os.R_OK):
            continue
        try:
            if first_bytes(path, 5) == b"\x7fELF\x01":
                continue  # The loader passes over 32-bit libraries, and other processors' too.
            linkage = read_linkage(path)
        except MxforgeError as error:
            return Dependency(name, Status.UNUSABLE, path, problem=str(error)), None
        if linkage.machine == machine:
            status = Status.SYSTEM if is_system(name) or is_driver(name) else Status.FOUND
            return Dependency(name, status, path), linkage
    return Dependency(name, Status.MISSING), None


def _expanded(folders: Iterable[str], library: Path) -> list[Path]:
    origin = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")
    paths = (Path(origin.sub(lambda _: str(library.parent), folder)) for folder in folders)
    return [path.resolve() for path in paths]


def _system_folders() -> list[Path]:
    """Return the folders of the loader's cache, then its built-in ones."""
    listing = ""
    if ldconfig := shutil.which("ldconfig", path="/sbin:/usr/sbin:/bin:/usr/bin"):
        result = subprocess.run([ldconfig, "-p"], capture_output=True)
        listing = os.fsdecode(result.stdout)
    cached = (Path(path).parent for path in re.findall(r" => (/.*)", listing))
    return list(dict.fromkeys([*cached, *map(Path, _DEFAULT_FOLDERS)]))
