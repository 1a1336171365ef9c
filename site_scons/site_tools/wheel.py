"""`env.Wheel(libmxnet, staged)`: a pip wheel of the staged files."""

from functools import partial
from pathlib import Path
from typing import Any

from SCons.Script import Environment

from mxforge.origin.libmxnet import Libmxnet
from mxforge.staging import wheel


def declare_wheel(env: Environment, libmxnet: Libmxnet, staged: list[Any]) -> Any:
    config, settings = env["CONFIG"], env["SETTINGS"]
    platform, folders = config.platform, libmxnet.library_dirs
    result = wheel.PipWheel(config.release.version, platform.manylinux, platform.processors[0])
    bundled = wheel.libraries_to_bundle(folders)
    nodes = env.Step(
        f"Making {result.file_name}",
        [settings.wheel_dir / result.file_name],
        [*bundled, *wheel.runtime_licenses().values(), Path(wheel.__file__)],
        partial(wheel.write_wheel, result, settings.stage_dir, folders, settings.wheel_dir),
    )
    return env.Depends(nodes, staged)


def generate(env: Environment) -> None:
    env.AddMethod(declare_wheel, "Wheel")


def exists(env: Environment) -> bool:
    return True
