"""`env.Libmxnet()` from the makers' wheel."""

from pathlib import Path

from SCons.Script import Environment

from mxforge.origin import prebuilt
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.verify import check_library
from mxforge.wheels import unpacked


def declare_libmxnet(env: Environment) -> Libmxnet:
    config, settings = env["CONFIG"], env["SETTINGS"]
    blas = prebuilt.find_blas(config, settings)
    package = unpacked(config.release.download) / "mxnet"
    libmxnet = prebuilt.describe(config, settings, package, blas)
    search_path = () if settings.relocatable else libmxnet.library_dirs
    env.Step(
        f"Linking the makers' libmxnet to {blas.name}",
        [libmxnet.library],
        [Path(prebuilt.__file__)],
        lambda: prebuilt.relink(package / "libmxnet.so", libmxnet.library, blas, search_path),
        inputs=(config.release.download, blas.name, search_path),
    )
    check = (libmxnet.library_dirs, config.release.version, prebuilt.expected_features(config))
    env.Step(
        "Checking that libmxnet loads",
        [libmxnet.checked],
        [libmxnet.library],
        lambda: check_library(libmxnet.library, *check, libmxnet.checked),
        inputs=check,
    )
    return libmxnet


def generate(env: Environment) -> None:
    env.AddMethod(declare_libmxnet, "Libmxnet")


def exists(env: Environment) -> bool:
    return True
