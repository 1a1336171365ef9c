"""`env.Libmxnet()` from one of Apache's wheels."""

from functools import partial
from pathlib import Path

from SCons.Script import Environment

from mxforge.binary import exports
from mxforge.fetch.wheels import unpacked
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.prebuilt import elf, pe


def declare_libmxnet(env: Environment) -> Libmxnet:
    config, settings = env["CONFIG"], env["SETTINGS"]
    binary_format = {"elf": elf, "pe": pe}[config.platform.binary_format]
    blas = binary_format.find_blas(config, settings)
    package = unpacked(config.release.wheel, settings.dry_run) / "mxnet"
    libmxnet: Libmxnet = binary_format.describe(config, settings, package, blas)
    original = package / libmxnet.library.name
    env.Step(
        f"Linking Apache's libmxnet to {blas.name}",
        [libmxnet.library],
        [Path(str(binary_format.__file__)), Path(exports.__file__)],
        partial(
            binary_format.relink, original, config.release, libmxnet, blas, settings.relocatable
        ),
        inputs=(config.release, blas, libmxnet.library_dirs, settings.relocatable),
    )
    return libmxnet


def generate(env: Environment) -> None:
    env.AddMethod(declare_libmxnet, "Libmxnet")


def exists(env: Environment) -> bool:
    return True
