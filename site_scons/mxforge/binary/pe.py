"""What a Windows DLL imports, exports and says of itself, read without loading it."""

import re
from dataclasses import dataclass
from pathlib import Path

import lief

from mxforge.binary.formats import damaged

# MXGetVersion is `*out = MXNET_VERSION`, which on x86-64 is `mov dword [register], constant`.
_STORE_OF_A_SMALL_CONSTANT = re.compile(rb"\xc7[\x00-\x03\x06\x07](..)\0\0", re.DOTALL)
_VERSION_FUNCTION_BYTES = 64
_PLAUSIBLE_VERSIONS = range(10000, 30000)


@dataclass(frozen=True)
class Dll:
    """A DLL or a Windows program. `imports` has the functions that it takes from each DLL."""

    machine: str
    imports: dict[str, list[str]]
    exports: frozenset[str]
    sections: dict[str, range]
    mxnet_version: int | None


def read_dll(path: Path) -> Dll:
    lief.logging.disable()
    config = lief.PE.ParserConfig()
    config.parse_reloc = config.parse_rsrc = config.parse_signature = False
    content = path.read_bytes()
    binary = lief.PE.parse(content, config)
    sections = {
        _text(section.name): range(section.offset, section.offset + section.size)
        for section in (binary.sections if binary else ())
    }
    if not binary or not sections or any(part.stop > len(content) for part in sections.values()):
        raise damaged(path)
    imports: dict[str, list[str]] = {}
    for dll in (*binary.imports, *binary.delay_imports):
        functions = [_text(entry.name) for entry in dll.entries if not entry.is_ordinal]
        imports.setdefault(_text(dll.name), []).extend(functions)
    table = binary.get_export()
    entries = list(table.entries) if table else []
    exports = {_text(entry.name): entry.address for entry in entries}
    # conda-forge's libcblas.dll, for one, only forwards to the real BLAS.
    for target in (entry.forward_information for entry in entries if entry.is_forwarded):
        name = f"{_text(target.library)}.{_text(target.function)}".rpartition(".")[0]
        imports.setdefault(name if name.lower().endswith(".dll") else f"{name}.dll", [])
    version = _version(binary, exports["MXGetVersion"]) if "MXGetVersion" in exports else None
    return Dll(binary.header.machine.name, imports, frozenset(exports), sections, version)


def _version(binary: lief.PE.Binary, address: int) -> int | None:
    code = binary.get_content_from_virtual_address(
        address, _VERSION_FUNCTION_BYTES, lief.Binary.VA_TYPES.RVA
    )
    constants = _STORE_OF_A_SMALL_CONSTANT.findall(bytes(code))
    numbers = (int.from_bytes(constant, "little") for constant in constants)
    return next((number for number in numbers if number in _PLAUSIBLE_VERSIONS), None)


def _text(name: str | bytes) -> str:
    return name if isinstance(name, str) else name.decode(errors="replace")
