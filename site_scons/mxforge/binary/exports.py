"""What Apache's Linux libmxnet may show of itself to the program that links it.

As linked, it exports every library that it bundles, and its copies then replace the program's own.
A build from source leaves this to the linker; see origin/source/version_script.py.
"""

import re
from pathlib import Path

from mxforge.binary.symbol_table import Visibility, editing

# How a mangled name starts, before the namespace that owns it: as a vtable, type information,
# a thunk, a guard, a function's static variable, or a qualified member.
_START = r"_Z(?:T[VISTHWC]|T[hv](?:n?\d+_)+|G[VR]|Z)*(?:N[rVKRO]*)?"
# mxnet::ext belongs to each operator library, which has its own copy in its own string ABI.
_OWN = r"(?:5mxnet(?!3ext)|4nnvm|7mshadow|\d+(?:MX|NN)[A-Z])"
# dmlc's templates hold the registries and singletons of MXNet's types.
_INTERFACE = re.compile(rf"MX|NN|{_START}(?:{_OWN}|4dmlc.*{_OWN})")
# What the installed dmlc headers declare. XGBoost and TVM have other versions of it.
_DMLC_INTERFACE = re.compile(rf"{_START}4dmlc(?!2io|4data|8Registry)")

_INSTALL_SIGNAL_HANDLERS = "_ZN5mxnet18LibraryInitializer23install_signal_handlersEv"


def visibility_of(name: str, is_inline: bool) -> Visibility:
    if _INTERFACE.match(name):
        return Visibility.DEFAULT
    if _DMLC_INTERFACE.match(name) and not is_inline:
        return Visibility.PROTECTED
    return Visibility.HIDDEN


def hide_foreign_symbols(library: Path) -> None:
    """Edit `library` in place, so that it exports MXNet's interface and nothing else."""
    with editing(library) as symbols:
        symbols.set_visibility(visibility_of)


def remove_signal_handler(library: Path) -> None:
    """Edit `library` in place, so that it no longer turns a program's SIGSEGV into exit(255)."""
    with editing(library) as symbols:
        symbols.empty_function(_INSTALL_SIGNAL_HANDLERS)
