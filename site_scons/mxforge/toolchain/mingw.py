"""MinGW, with which Linux compiles the examples for Windows."""

from collections.abc import Mapping

from mxforge.support.errors import MxforgeError
from mxforge.toolchain import gnu
from mxforge.toolchain.programs import output_of

TARGET = "x86_64-w64-mingw32"
LINK_FLAGS = ("-pthread", "-s", "-Wl,--no-insert-timestamp")


def command(environment: Mapping[str, str]) -> list[str]:
    return gnu.words(environment, "CXX") or [f"{TARGET}-g++"]


def find_compiler(environment: Mapping[str, str]) -> gnu.Compiler:
    words = command(environment)
    shown = f"'{words[0]}' ({'CXX' if environment.get('CXX') else 'the default for CXX'})"
    fix = f"Install conda-forge's gxx_win-64, and set CXX to its {TARGET}-g++."
    try:
        target = output_of([*words, "-dumpmachine"]).strip()
        version = output_of([*words, "--version"]).partition("\n")[0]
    except MxforgeError as error:
        raise MxforgeError(f"the compiler {shown} does not run: {error}. {fix}") from None
    if target not in (TARGET, "x86_64-w64-windows-gnu"):
        raise MxforgeError(f"the compiler {shown} is for {target}, not for Windows. {fix}")
    return gnu.Compiler(tuple(words), version)
