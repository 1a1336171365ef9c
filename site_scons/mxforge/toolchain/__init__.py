"""Compilers and libraries: what is on this machine, and the commands that a build needs."""

from collections.abc import Mapping
from dataclasses import replace

from mxforge.config import BuildConfig, Settings
from mxforge.config.platforms import host_platform
from mxforge.toolchain.compiler import Toolchain
from mxforge.toolchain.gnu import Gnu
from mxforge.toolchain.mingw import Mingw
from mxforge.toolchain.msvc import Msvc

_KINDS: dict[str, type[Toolchain]] = {"gnu": Gnu, "mingw": Mingw, "msvc": Msvc}


def find_toolchain(
    config: BuildConfig, settings: Settings, environment: Mapping[str, str]
) -> Toolchain:
    """Return the compiler with which this machine builds for the target platform."""
    kind = _KINDS[config.platform.toolchains[host_platform().name]]
    toolchain = kind.find(config, settings.prefix, environment)
    return replace(toolchain, relocatable=settings.relocatable)
