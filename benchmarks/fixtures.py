"""Typed doors to what the benchmarks borrow from the tests."""

from importlib import import_module
from pathlib import Path


def assemble_stand_in(root: Path) -> None:
    import_module("standin").assemble(root)


def built_channel() -> Path:
    return Path(import_module("support.packages").built_channel("cpu", "prebuilt"))


def create_environment(prefix: Path, channel: Path, *specs: str) -> None:
    environments = import_module("support.environments")
    environments.create_environment(prefix, *specs, channels=[channel.as_uri()])


def frontend_flags() -> list[str]:
    """The include folders for this checkout's frontend, with op.h of the real library."""
    return [str(flag) for flag in import_module("support.cpp").include_flags()]


def apache_package() -> Path:
    return Path(import_module("support.apache").apache_package())
