"""`env.Libmxnet()` from one of Apache's wheels."""

import os
from functools import partial
from pathlib import Path

from SCons.Script import Environment

from mxforge.binary import exports, initializers
from mxforge.fetch.wheels import unpacked
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.prebuilt import elf, mends, pe
from mxforge.toolchain import find_toolchain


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
        [Path(str(module.__file__)) for module in (binary_format, exports, initializers)],
        partial(
            binary_format.relink, original, config.release, libmxnet, blas, settings.relocatable
        ),
        inputs=(config.release, blas, libmxnet.library_dirs, settings.relocatable),
    )
    if libmxnet.companions:
        toolchain = find_toolchain(config, settings, os.environ)
        env.Jobs(mends.jobs(libmxnet, toolchain, settings.build_dir))
        # Whatever waits for the library loads it or links to it, and so needs these too.
        env.Depends(env.Files([libmxnet.checked]), env.Files(libmxnet.companions))
        env.Requires(env.Files([libmxnet.library]), env.Files(libmxnet.companions))
    return libmxnet


def generate(env: Environment) -> None:
    env.AddMethod(declare_libmxnet, "Libmxnet")


def exists(env: Environment) -> bool:
    return True
