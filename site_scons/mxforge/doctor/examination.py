"""Gathering the facts about one library: from its file, then from loading it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mxforge.binary import elf
from mxforge.binary.elf_tree import elf_tree
from mxforge.binary.fatbin import gpu_architectures
from mxforge.binary.formats import NATIVE_FORMAT, Format, library_format
from mxforge.doctor.diagnose import diagnose_dependencies, diagnose_runtimes
from mxforge.doctor.known_libraries import blas_name, is_openmp
from mxforge.doctor.prefix import Prefix, enclosing_prefix, find_libraries
from mxforge.doctor.report import Blas, Report, Status
from mxforge.loader import DRIVER, LoadError, ask, dotted_version
from mxforge.support.errors import MxforgeError


def examine(target: Path, library_dirs: Sequence[Path] = ()) -> Report:
    """Examine a libmxnet, or the one in a prefix, with `library_dirs` on the loader's path."""
    target = target.absolute()
    folders = [folder.absolute() for folder in library_dirs]
    prefix = enclosing_prefix(target.resolve() if target.is_dir() else target.parent.resolve())
    library, *copies = find_libraries(target, prefix)
    kind = library_format(library)
    if kind is Format.ELF:
        report = _read_elf(library, folders, prefix)
    elif kind is Format.PE:
        report, folders = _read_pe(library, folders, prefix)
    else:
        raise MxforgeError(f"{library} is a macOS library. Only ELF and PE can be examined.")

    diagnose_dependencies(report, prefix)
    present = [node.path for node in report.dependencies.walk() if node.status is Status.FOUND]
    _note_runtimes(report, filter(None, present))
    broken = {node.name for node in report.dependencies.walk() if node.is_broken}
    if kind is NATIVE_FORMAT and broken <= {DRIVER}:
        _load(report, folders)
    if report.faults:
        report.loads = False

    diagnose_runtimes(report, prefix)
    report.warnings += [
        f"There is another libmxnet, {copy}, and Python may load that one." for copy in copies
    ]
    return report


def _read_elf(library: Path, folders: Sequence[Path], prefix: Prefix | None) -> Report:
    tree = elf_tree(library, folders)
    with elf.mapped(library) as data:
        sections = elf.sections(data)
    root = prefix.root if prefix else None
    return Report(library, "ELF", root, tree, gpu_architectures(library, sections))


def _read_pe(
    library: Path, folders: Sequence[Path], prefix: Prefix | None
) -> tuple[Report, list[Path]]:
    # Importing LIEF takes longer than all the rest of an ELF examination's reading.
    from mxforge.binary.pe import read_dll
    from mxforge.binary.pe_tree import dll_folders, pe_tree

    dll = read_dll(library)
    root = prefix.root if prefix else None
    searched = dll_folders(library, folders, root)
    tree = pe_tree(library, dll, searched)
    report = Report(library, "PE", root, tree, gpu_architectures(library, dll.sections))
    if dll.mxnet_version:
        report.version = dotted_version(dll.mxnet_version)
    if "MXGetVersion" not in dll.exports:
        report.faults.append(f"{library} has no function MXGetVersion, so it is not a libmxnet.")
    return report, searched


def _note_runtimes(report: Report, files: Iterable[Path]) -> None:
    real_files = list(dict.fromkeys(file.resolve() for file in files))
    report.openmp = [file for file in real_files if is_openmp(file.name)] or report.openmp
    candidates = (Blas(name, file, "") for file in real_files if (name := blas_name(file.name)))
    report.blas = report.blas or next(candidates, None)


def _load(report: Report, folders: Sequence[Path]) -> None:
    questions = ("version", "features", "blas", "mapped_files")
    try:
        answers = ask(report.library, questions, folders, borrow_runtimes=False)
    except LoadError as error:
        report.faults.append(f"The loader refuses it: {error.reason}.")
        return
    except MxforgeError as error:
        report.faults.append(f"Trying it failed: {error}")
        return
    report.loads = True
    report.version = dotted_version(answers["version"])
    report.features = answers["features"] or None
    if blas := answers["blas"]:
        file, description = Path(blas["file"]).resolve(), blas["description"]
        name = "OpenBLAS" if "OpenBLAS" in description else blas_name(file.name)
        report.blas = Blas(name or "unknown", file, description)
    _note_runtimes(report, map(Path, answers["mapped_files"]))
