"""Building users' programs against an installed prefix."""

import shlex
from pathlib import Path

from support.commands import run

PROGRAMS = Path(__file__).parents[1] / "packages/programs"


def configure_cmake(prefix, build, *flags, version="", features="", **options):
    return run(
        *("cmake", "-S", PROGRAMS, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"),
        *(f"-DWANTED_VERSION={version}", f"-DWANTED_FEATURES={features}", *flags),
        **options,
    )


def pkg_config(prefix, *arguments):
    variables = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    return shlex.split(run("pkg-config", *arguments, env=variables).stdout)


def output_of(*command):
    """Run a program with no variable to help it find libraries."""
    return run("env", "-i", *command).stdout.strip()
