"""`env.Frontend(libmxnet)`: the check that it loads, its registry, op.h and the examples."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from SCons.Script import Environment

from mxforge import opgen
from mxforge.frontend import PREDICTOR_OBJECT, Frontend, archive, describe_frontend, frontend_jobs
from mxforge.origin.features import expected_features
from mxforge.origin.libmxnet import Libmxnet
from mxforge.origin.verify import check_imports, check_library
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, write_if_changed
from mxforge.toolchain import find_toolchain


def declare_frontend(env: Environment, libmxnet: Libmxnet) -> Frontend:
    upstream = libmxnet.cpp_package if env["CONFIG"].cpp_package == "upstream" else None
    frontend = describe_frontend(upstream, env["SETTINGS"].build_dir, env["CONFIG"].platform)
    _declare_check(env, libmxnet)
    _declare_headers(env, libmxnet, frontend)
    _declare_examples(env, libmxnet, frontend)
    return frontend


def _declare_check(env: Environment, libmxnet: Libmxnet) -> None:
    config, label, check = env["CONFIG"], "Checking that libmxnet loads", check_library
    if libmxnet.saved_registry:
        label, check = "Checking libmxnet's imports, without loading it", check_imports
    facts = (libmxnet.library_dirs, config.release, expected_features(config))
    env.Step(label, [libmxnet.checked], [libmxnet.library], partial(check, libmxnet, config), facts)


def _declare_headers(env: Environment, libmxnet: Libmxnet, frontend: Frontend) -> None:
    generator = [
        path for path in files_under(Path(opgen.__file__).parent).values() if path.suffix != ".pyc"
    ]

    def save_registry() -> None:
        if libmxnet.saved_registry:
            registry = opgen.load_registry(libmxnet.saved_registry)
        else:
            registry = opgen.read_library(libmxnet.library, libmxnet.library_dirs)
        write_if_changed(frontend.registry, opgen.dump_registry(registry))

    def declare_header(header: Path, render: Callable[[opgen.Registry], str]) -> None:
        env.Step(
            f"Generating {header.name}",
            [header],
            [frontend.registry, *generator],
            lambda: write_if_changed(header, render(opgen.load_registry(frontend.registry))),
        )

    sources = [libmxnet.saved_registry or libmxnet.library, libmxnet.checked, *generator]
    env.Step("Reading the operator registry", [frontend.registry], sources, save_registry)
    declare_header(frontend.symbol_header, opgen.render_symbol_header)
    if frontend.ndarray_header:
        declare_header(frontend.ndarray_header, opgen.render_ndarray_header)


def _declare_examples(env: Environment, libmxnet: Libmxnet, frontend: Frontend) -> None:
    try:
        toolchain = find_toolchain(env["CONFIG"], env["SETTINGS"], os.environ)
    except MxforgeError as error:
        # The other targets need no compiler.
        compiled = [*frontend.examples, *filter(None, [frontend.predictor_library])]
        env.Step("Looking for a compiler", compiled, [], partial(_raise, error), error)
        return
    build_dir = env["SETTINGS"].build_dir
    env.Jobs(list(frontend_jobs(frontend, libmxnet, toolchain, build_dir)))
    if library := frontend.predictor_library:
        member = build_dir / PREDICTOR_OBJECT
        archiving = partial(archive, toolchain, member, library)
        env.Step(f"Archiving {library.name}", [library], [member], archiving)


def _raise(error: Exception) -> None:
    raise error


def generate(env: Environment) -> None:
    env.AddMethod(declare_frontend, "Frontend")


def exists(env: Environment) -> bool:
    return True
