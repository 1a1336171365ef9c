"""The libraries that an ELF file needs, looked for as glibc's loader does.

The loader stops at the first that is missing, and knows one processor. This has neither limit.
"""

import os
import re
import shutil
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from mxforge.binary.dependency import Dependency, Status
from mxforge.binary.elf import Linkage, read_linkage
from mxforge.binary.formats import first_bytes
from mxforge.binary.known_libraries import DRIVERS, SYSTEM
from mxforge.support import process
from mxforge.support.errors import MxforgeError


def elf_tree(file: Path, library_dirs: Sequence[Path]) -> Dependency:
    from_environment = re.split("[:;]", os.environ.get("LD_LIBRARY_PATH", ""))
    chosen = [*library_dirs, *(Path(folder).absolute() for folder in from_environment if folder)]
    system = _system_folders()
    root, root_linkage = Dependency(file.name, Status.FOUND, file), read_linkage(file)
    seen = {file.name, root_linkage.soname}
    queue = deque([(root, file, root_linkage, list[Path]())])
    while queue:
        parent, path, linkage, inherited = queue.popleft()
        # An RPATH also serves the libraries further down. A RUNPATH does not, and cancels it.
        rpath = inherited if linkage.runpath else search_folders(linkage.rpath, path) + inherited
        first = [] if linkage.runpath else rpath
        folders = [*first, *chosen, *search_folders(linkage.runpath, path), *system]
        for name in (name for name in linkage.needed if name not in seen):
            found, its_linkage = _find(name, folders, root_linkage)
            parent.needs.append(found)
            seen |= {name, its_linkage.soname if its_linkage else None}
            if found.path and its_linkage and found.status is Status.FOUND:
                queue.append((found, found.path, its_linkage, rpath))
    return root


def _find(name: str, folders: Sequence[Path], root: Linkage) -> tuple[Dependency, Linkage | None]:
    status = Status.SYSTEM if name in SYSTEM or name in DRIVERS else Status.FOUND
    for path in [Path(name).absolute()] if "/" in name else [folder / name for folder in folders]:
        try:
            # The loader passes over 32-bit libraries, and other processors' too.
            is_candidate = os.access(path, os.R_OK) and first_bytes(path, 5) != b"\x7fELF\x01"
            if is_candidate and (linkage := read_linkage(path)).machine == root.machine:
                return Dependency(name, status, path), linkage
        except MxforgeError as error:
            return Dependency(name, Status.UNUSABLE, path, problem=str(error)), None
    # Another processor's system libraries are on the machine that will run the file.
    is_elsewhere = status is Status.SYSTEM and not root.is_native
    return Dependency(name, status if is_elsewhere else Status.MISSING), None


def search_folders(folders: Iterable[str], library: Path) -> list[Path]:
    """Return the folders that the entries of `library`'s RPATH or RUNPATH stand for."""
    origin = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")
    return [Path(origin.sub(lambda _: str(library.parent), text)).resolve() for text in folders]


def _system_folders() -> list[Path]:
    """Return the folders of the loader's cache, then its built-in ones."""
    ldconfig = shutil.which("ldconfig", path="/sbin:/usr/sbin:/bin:/usr/bin")
    cached = re.findall(r" => (/.*)/", process.run([ldconfig, "-p"]).stdout if ldconfig else "")
    return [*map(Path, dict.fromkeys([*cached, "/lib64", "/usr/lib64", "/lib", "/usr/lib"]))]
