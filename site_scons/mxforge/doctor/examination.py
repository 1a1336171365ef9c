"""Gathering the facts about one library: from its file, then from loading it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mxforge.binary.elf import read_linkage
from mxforge.binary.elf_tree import elf_tree
from mxforge.binary.fatbin import gpu_architectures
from mxforge.binary.formats import NATIVE_FORMAT, Format, library_format
from mxforge.binary.known_libraries import OPENMP, blas_name
from mxforge.conda.prefix import Prefix, enclosing_prefix
from mxforge.doctor.diagnose import diagnose_dependencies, diagnose_runtimes
from mxforge.doctor.report import UNREADABLE_GPU_CODE, Blas, Report
from mxforge.loader import DRIVER, LoadError, ask, dotted_version
from mxforge.support.errors import MxforgeError

_NAMES = ("libmxnet.so", "libmxnet.dll")
_PLACES = ("lib", "Library/bin", ".", "mxnet", "lib/python*/site-packages/mxnet", "Lib/*/mxnet")


def examine(target: Path, library_dirs: Sequence[Path] = ()) -> Report:
    """Examine a libmxnet, or the one in a prefix, with `library_dirs` on the loader's path."""
    target = target.absolute()
    folders = [folder.absolute() for folder in library_dirs]
    prefix = enclosing_prefix(target if target.is_dir() else target.parent)
    root = prefix.root if prefix else None
    library, *copies = _libraries_in(target, prefix) if target.is_dir() else [target]
    kind = library_format(library)
    if kind is Format.ELF:
        linkage = read_linkage(library)
        report = Report(library, kind.name, root, elf_tree(library, folders), [])
        sections, is_native = linkage.sections, linkage.is_native
    elif kind is Format.PE:
        # Importing LIEF takes longer than all the rest of an ELF examination's reading.
        from mxforge.binary.pe import read_dll
        from mxforge.binary.pe_tree import dll_folders, pe_tree

        dll, folders = read_dll(library), dll_folders(library, folders, root)
        report = Report(library, kind.name, root, pe_tree(library, dll, folders), [])
        sections, is_native = dll.sections, kind is NATIVE_FORMAT
        report.version = dotted_version(dll.mxnet_version) if dll.mxnet_version else None
        if "MXGetVersion" not in dll.exports:
            report.faults += [f"{library} has no function MXGetVersion, so it is not a libmxnet."]
    else:
        raise MxforgeError(f"{library} is a macOS library. Only ELF and PE can be examined.")

    if (architectures := gpu_architectures(library, sections)) is None:
        report.warnings.append(UNREADABLE_GPU_CODE)
    report.gpu_architectures = architectures or []
    diagnose_dependencies(report, prefix)
    _note_runtimes(report, report.dependencies.found().values())
    if is_native and all(node.name == DRIVER for node in report.dependencies.broken()):
        _load(report, folders)
    if report.faults:
        report.loads = False

    diagnose_runtimes(report, prefix)
    report.warnings += [
        f"There is another libmxnet, {copy}, and Python may load that one." for copy in copies
    ]
    return report


def _libraries_in(folder: Path, prefix: Prefix | None) -> list[Path]:
    paths = [path for at in _PLACES for name in _NAMES for path in folder.glob(f"{at}/{name}")]
    real = [path.resolve() for path in paths]
    if found := [p for i, p in enumerate(paths) if p.is_file() and real[i] not in real[:i]]:
        return found
    if prefix and (lost := next(filter(None, map(prefix.lost, _NAMES)), None)):
        raise MxforgeError(
            f"libmxnet was removed from {folder}. Reinstall the package {lost.name}."
        )
    raise MxforgeError(
        f"found no libmxnet in {folder}. Install the package libmxnet there, or name the library."
    )


def _note_runtimes(report: Report, files: Iterable[Path]) -> None:
    real_files = list(dict.fromkeys(file.resolve() for file in files))
    report.openmp = [file for file in real_files if file.name in OPENMP] or report.openmp
    candidates = (Blas(name, file, "") for file in real_files if (name := blas_name(file.name)))
    report.blas = report.blas or next(candidates, None)


def _load(report: Report, folders: Sequence[Path]) -> None:
    questions = ["version", "features", "blas", "mapped_files"]
    if not report.dependencies.broken():  # Otherwise a stub stands in for the driver.
        questions.append("gpus")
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
    if gpus := answers.get("gpus"):
        report.gpu_count = gpus["count"]
        if gpus["reason"]:
            report.warnings.append(f"Only the CPU can be used. The driver says: {gpus['reason']}.")
    _note_runtimes(report, map(Path, answers["mapped_files"]))
