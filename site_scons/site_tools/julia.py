"""`env.JuliaPackage(registry)`: the folder of `mxnet-julia`. Making it needs no Julia."""

from functools import partial
from pathlib import Path
from typing import Any

from SCons.Script import Environment

from mxforge import opgen
from mxforge.staging import julia_package, layout, stubs


def declare_julia_package(env: Environment, registry: Path) -> list[Any]:
    if env["CONFIG"].target_platform != julia_package.PLATFORM:
        return []
    operators = env["SETTINGS"].build_dir / "generated/operators.jl"
    generator = sorted(Path(opgen.__file__).parent.glob("*.py"))
    env.Step(
        "Generating operators.jl",
        [operators],
        [registry, stubs.ALIASES, *generator],
        lambda: julia_package.write_operators(opgen.load_registry(registry), operators),
    )

    folder = env["SETTINGS"].stage_dir / "mxnet-julia"
    files = julia_package.package_files(operators)
    staged = env.Step(
        "Staging mxnet-julia",
        [folder / name for name in files],
        files.values(),
        partial(layout.stage, files, folder),
        inputs=list(files),
    )
    env.Clean(staged[0], str(folder).replace("$", "$$"))
    return list(staged)


def generate(env: Environment) -> None:
    env.AddMethod(declare_julia_package, "JuliaPackage")


def exists(env: Environment) -> bool:
    return True
