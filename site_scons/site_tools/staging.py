"""`env.Stage(libmxnet, frontend)`: one folder per package, for the recipe's outputs to take."""

from functools import partial
from pathlib import Path
from typing import Any

from SCons.Script import Environment

from mxforge.fetch.patches import header_patches, patch_files
from mxforge.frontend import Frontend
from mxforge.opgen import load_registry
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.verify import recorded_features
from mxforge.staging import consumers, dist_info, layout, python_package, stubs
from mxforge.support.files import files_under, write_if_changed


def declare_stage(env: Environment, libmxnet: Libmxnet, frontend: Frontend) -> list[Any]:
    stage_dir = env["SETTINGS"].stage_dir
    consumer_files = _declare_consumer_files(env, libmxnet)
    folders = layout.native_packages(libmxnet, frontend, consumer_files, env["CONFIG"].platform)
    folders["licenses"] = layout.license_files(libmxnet)
    staged = [
        env.Step(
            f"Staging {name}",
            [stage_dir / name / file for file in files],
            [*files.values(), *header_patches(), libmxnet.checked, Path(layout.__file__)],
            partial(layout.stage, files, stage_dir / name),
            inputs=list(files),
        )
        for name, files in folders.items()
    ]
    staged.append(_declare_python_package(env, libmxnet, frontend.registry))
    for nodes, name in zip(staged, [*folders, "mxnet"], strict=True):
        env.Clean(nodes[0], str(stage_dir / name).replace("$", "$$"))
    return staged


def _declare_consumer_files(env: Environment, libmxnet: Libmxnet) -> layout.Files:
    config = env["CONFIG"]
    files = {
        name: env["SETTINGS"].build_dir / "generated" / name for name in consumers.DESTINATIONS
    }

    def write() -> None:
        features = recorded_features(libmxnet.checked)
        for name, path in files.items():
            write_if_changed(path, consumers.render(name, config, libmxnet, features))

    env.Step(
        "Writing the CMake and pkg-config files",
        files.values(),
        [libmxnet.checked, *files_under(consumers.TEMPLATES).values()],
        write,
        inputs=(config.flavour, libmxnet.definitions),
    )
    return files


def _declare_python_package(env: Environment, libmxnet: Libmxnet, registry: Path) -> Any:
    site_packages = env["SETTINGS"].stage_dir / "mxnet/site-packages"
    release, package = env["CONFIG"].release, libmxnet.python_package
    patches = patch_files(release.patches)
    scripts = {*package.rglob("*.py"), *filter(None, [python_package.find_im2rec(package)])}
    modules = python_package.own_modules(package).values()
    writers = [Path(str(module.__file__)) for module in (python_package, stubs, dist_info)]
    return env.Step(
        "Staging mxnet",
        [site_packages / f"mxnet-{release.version}.dist-info/RECORD"],
        [*sorted(scripts), *modules, *patches, registry, stubs.ALIASES, *writers],
        lambda: python_package.stage_python_package(
            package,
            patches,
            release.version,
            site_packages,
            python_package.additions_to(package, load_registry(registry)),
        ),
    )


def generate(env: Environment) -> None:
    env.AddMethod(declare_stage, "Stage")


def exists(env: Environment) -> bool:
    return True
