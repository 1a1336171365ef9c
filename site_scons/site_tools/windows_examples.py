"""`env.ForWindows(libmxnet)`: turns an environment for the examples to MSVC, or to MinGW."""

import os
from typing import Any

from SCons.Script import Environment

from mxforge.origin.libmxnet import Libmxnet
from mxforge.support.files import write_if_changed
from mxforge.toolchain import mingw, msvc


def for_windows(env: Environment, libmxnet: Libmxnet) -> Any:
    """Return a node that checks the compiler, so that the other targets need none."""
    env.Replace(LIBPATH=[], LIBS=env.Files([libmxnet.import_library]), LIBLINKSUFFIX="")
    if env["CONFIG"].platform.is_native:
        find = msvc.find_compiler
        env.Replace(
            CXXCOM="cl $CXXFLAGS $_CPPINCFLAGS /c $SOURCE /Fo$TARGET",
            CXXFLAGS=list(msvc.EXAMPLE_FLAGS),
            # Through cl, since PATH's link.exe may be the one that makes hard links.
            LINKCOM="cl /nologo /Fe$TARGET $SOURCES $LIBS",
        )
    else:
        find = mingw.find_compiler
        env.Replace(CXX=env.Words(mingw.command(os.environ)), LINKFLAGS=list(mingw.LINK_FLAGS))
    record = env["SETTINGS"].build_dir / "examples/compiler"
    checked = env.Step(
        "Checking the compiler for Windows",
        [record],
        [],
        lambda: write_if_changed(record, find(os.environ).version),
    )
    return env.AlwaysBuild(checked)


def generate(env: Environment) -> None:
    env.AddMethod(for_windows, "ForWindows")


def exists(env: Environment) -> bool:
    return True
