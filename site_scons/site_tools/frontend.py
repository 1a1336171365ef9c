"""`env.Frontend(libmxnet)`: the operator registry, op.h and the examples."""

from collections.abc import Callable
from pathlib import Path

from SCons.Script import Environment

from mxforge import opgen
from mxforge.origin.libmxnet import Libmxnet
from mxforge.staging.frontend import Frontend, describe_frontend
from mxforge.support.files import files_under, write_if_changed


def declare_frontend(env: Environment, libmxnet: Libmxnet) -> Frontend:
    upstream = libmxnet.cpp_package if env["CONFIG"].cpp_package == "upstream" else None
    frontend = describe_frontend(upstream, env["SETTINGS"].build_dir, env["CONFIG"].platform)
    _declare_headers(env, libmxnet, frontend)
    _declare_examples(env, libmxnet, frontend)
    return frontend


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
    settings = env["SETTINGS"]
    include_dirs = [*frontend.include_dirs, *libmxnet.include_dirs]
    # __FILE__ would carry each of these folders into the programs.
    folders = [*include_dirs, *{source.parent for source in frontend.examples.values()}]
    link_flags = [
        "-pthread",
        "-Wl,-rpath,$ORIGIN/../lib",
        *(f"-Wl,-rpath-link,{folder}" for folder in libmxnet.library_dirs),
        # The driver is on the user's machine, not on this one.
        *(["-Wl,--allow-shlib-undefined"] if env["CONFIG"].use_cuda else []),
    ]
    examples = env.Clone(
        CPPPATH=env.Words(include_dirs),
        LIBPATH=env.Words([libmxnet.library.parent]),
        LIBS=["mxnet"],
        CXXCOMSTR="Compiling the example ${SOURCE.file}",
        LINKCOMSTR="Linking ${TARGET.file}",
    )
    examples.Append(
        CXXFLAGS=env.Words(
            ["-std=c++17", "-O2", "-pthread", *(f"-ffile-prefix-map={at}=." for at in folders)]
        ),
        LINKFLAGS=env.Words(link_flags),
    )
    compiler_check = examples.ForWindows(libmxnet) if env["CONFIG"].platform.is_windows else []
    for program, source in frontend.examples.items():
        object_file = settings.build_dir / "examples" / f"{source.name}.o"
        compiled = examples.Object(env.Files([object_file]), env.Files([source]))
        examples.Depends(compiled, [*env.Files([frontend.symbol_header]), *compiler_check])
        examples.Program(env.Files([program]), compiled)


def generate(env: Environment) -> None:
    env.Tool("windows_examples")
    env.AddMethod(declare_frontend, "Frontend")


def exists(env: Environment) -> bool:
    return True
