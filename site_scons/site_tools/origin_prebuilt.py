"""`env.Libmxnet()` from the makers' wheel."""

from functools import partial
from pathlib import Path

from SCons.Script import Environment

from mxforge.fetch.wheels import unpacked
from mxforge.origin import prebuilt, prebuilt_windows
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.verify import check_library


def declare_libmxnet(env: Environment) -> Libmxnet:
    config = env["CONFIG"]
    libmxnet = _declare_dll(env) if config.platform.is_windows else _declare_shared_object(env)
    check = (libmxnet.library_dirs, config.release.version, prebuilt.expected_features(config))
    if config.platform.is_native:
        label = "Checking that libmxnet loads"
        work = partial(check_library, libmxnet.library, *check, libmxnet.checked)
    else:
        label = "Checking libmxnet's imports, without loading it"
        facts = (libmxnet.library_dirs, config.release)
        work = partial(prebuilt_windows.check_imports, libmxnet.library, *facts, libmxnet.checked)
    env.Step(label, [libmxnet.checked], [libmxnet.library], work, (check, config.release.features))
    return libmxnet


def _declare_dll(env: Environment) -> Libmxnet:
    config = env["CONFIG"]
    package = unpacked(config.release.download) / "mxnet"
    libmxnet = prebuilt_windows.describe(config, env["SETTINGS"], package)
    env.Step(
        "Linking the makers' libmxnet to openblas.dll",
        [libmxnet.library],
        [Path(prebuilt_windows.__file__)],
        lambda: prebuilt_windows.relink(package / "libmxnet.dll", libmxnet.library),
        inputs=config.release.download,
    )
    return libmxnet


def _declare_shared_object(env: Environment) -> Libmxnet:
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
    return libmxnet


def generate(env: Environment) -> None:
    env.AddMethod(declare_libmxnet, "Libmxnet")


def exists(env: Environment) -> bool:
    return True
