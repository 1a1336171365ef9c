"""Everything that a program loads: what it is linked to, and what those libraries open later."""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from mxforge.binary.dependency import Dependency, Status
from mxforge.binary.elf_tree import elf_tree
from mxforge.binary.formats import Format
from mxforge.binary.known_libraries import DRIVERS, Names, conda_forge_package
from mxforge.conda.prefix import enclosing_prefix
from mxforge.support.errors import MxforgeError

# The files that a library opens from its own folder. It cannot work without the first.
# MKL picks its kernels by processor, so the machine that runs the bundle may need any of them.
_OPENED_LATER = {
    "libmkl_rt.so*": """
        libmkl_core.so.* libmkl_intel_lp64.so.* libmkl_gf_lp64.so.* libmkl_intel_thread.so.*
        libmkl_gnu_thread.so.* libmkl_sequential.so.* libiomp5.so
    """,
    "libmkl_core.so*": "libmkl_def.so.* libmkl_mc*.so.* libmkl_avx*.so.* libmkl_vml_*.so.*",
    "mkl_rt*.dll": "mkl_core*.dll mkl_intel_thread*.dll mkl_sequential*.dll",
    "mkl_core*.dll": "mkl_def*.dll mkl_mc*.dll mkl_avx*.dll mkl_vml_*.dll",
    "libcudnn.so.[89]": "libcudnn_*.so.?",
    "cudnn64_[89].dll": "cudnn_*.dll",
    "libnvrtc.so.*": "libnvrtc-builtins.so.*",
    "nvrtc64_*.dll": "nvrtc-builtins64_*.dll",
}


def needs_of(files: Sequence[Path], kind: Format, library_dirs: Sequence[Path]) -> list[Dependency]:
    """Return `files`, of which the first is the program, and all that they need, each name once."""
    known: dict[str, Dependency] = {}
    folders, queue = [*library_dirs, *(file.parent for file in files[1:])], deque(files)

    def add(node: Dependency) -> None:
        name = Path(node.name).name
        first = known.setdefault(name.lower() if kind is Format.PE else name, node)
        if first is node:
            if node.status is Status.FOUND and node.path:
                folders.append(node.path.parent)
                queue.extend(_opened_later(node.path))
            for need in node.needs:
                add(need)
        elif first.path and node.path and not first.path.samefile(node.path):
            # The loader reuses a library of that name, unless it is asked for by its path.
            if "/" in first.name + node.name or node.path in files:
                raise MxforgeError(f"{first.path} and {node.path} cannot share one folder.")

    while queue:
        add(_tree(queue.popleft(), kind, list(dict.fromkeys(folders))))
    if faults := [_fault(node) for node in known.values() if _is_broken(node)]:
        raise MxforgeError("\n  ".join([f"cannot bundle {files[0]}:", *faults]))
    return list(known.values())


def _tree(file: Path, kind: Format, folders: Sequence[Path]) -> Dependency:
    if not file.exists():
        return Dependency(file.name, Status.MISSING)
    if kind is Format.ELF:
        return elf_tree(file, folders)
    # Importing LIEF takes as long as the rest of a small ELF bundle.
    from mxforge.binary.pe import read_dll
    from mxforge.binary.pe_tree import dll_folders, pe_tree

    prefix = enclosing_prefix(file.parent)
    folders = dll_folders(file, folders, prefix.root if prefix else None)
    return pe_tree(file, read_dll(file), folders)


def _opened_later(library: Path) -> Iterator[Path]:
    folder = library.resolve().parent
    for patterns in (parts for key, parts in _OPENED_LATER.items() if library.name in Names(key)):
        # conda's record also has the files that were deleted, which are then reported as missing.
        prefix = enclosing_prefix(folder)
        recorded = [prefix.root / name for name in prefix.owners] if prefix else []
        beside = {*folder.iterdir(), *(path for path in recorded if path.parent == folder)}
        yield from sorted(path for path in beside if path.name in Names(patterns))
        essential = patterns.split()[0]
        if not any(path.name in Names(essential) for path in beside):
            yield folder / essential


def _is_broken(node: Dependency) -> bool:
    return node.status in (Status.MISSING, Status.UNUSABLE) and node.name not in DRIVERS


def _fault(node: Dependency) -> str:
    package = conda_forge_package(node.name)
    install = f"Install the package {package}, or name" if package else "Name"
    return node.problem or f"{node.name} is missing. {install} its folder with --library-dir."
