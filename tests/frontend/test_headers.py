"""The headers compile alone, without warnings, and beside other libraries."""

from pathlib import Path

import pytest

from mxforge.support.paths import project_root
from support.apache import apache_package
from support.commands import run
from support.cpp import WARNINGS, compile_program, include_flags
from support.environments import shared_environment
from support.windows import mingw

PUBLIC = sorted((project_root() / "cpp-package/include/mxnet-cpp").glob("*.h*"))
HABITS = Path(__file__).parent / "programs/habits.cpp"
EVERYTHING = "".join(
    f"#include <mxnet-cpp/{name}>\n" for name in ("op_nd.h", *(path.name for path in PUBLIC))
)


def check_syntax(source, *flags, compiler="g++", library="1.9.1"):
    # As users include them: with -isystem the library's headers could not raise warnings.
    includes = [*include_flags()[:2], f"-I{apache_package(library) / 'include'}"]
    strict = (*WARNINGS, "-Wpedantic", "-Wshadow", "-std=c++11")
    result = run(compiler, *strict, *flags, *includes, "-fsyntax-only", "-xc++", "-", input=source)
    assert result.stderr == ""


def other_compiler(name):
    package, program = {"clang": ("clangxx", "clang++"), "gcc15": ("gxx 15.*", "g++")}[name]
    return shared_environment(package) / "bin" / program


@pytest.mark.slow
@pytest.mark.parametrize("header", [path.name for path in PUBLIC])
def test_header_compiles_alone(header):
    check_syntax(f"#include <mxnet-cpp/{header}>\n")


@pytest.mark.slow
@pytest.mark.parametrize("header", [path.name for path in PUBLIC])
def test_header_compiles_alone_with_clang(header):
    check_syntax(f"#include <mxnet-cpp/{header}>\n", compiler=other_compiler("clang"))


def test_cpp20_and_the_headers_of_an_older_library():
    check_syntax(EVERYTHING, "-std=c++20")
    check_syntax("#include <mxnet-cpp/MxNetCpp.h>\n", library="1.7.0-windows")


@pytest.mark.slow
@pytest.mark.parametrize("standard", [11, 14, 17, 20])
@pytest.mark.parametrize("name", ["gcc", "gcc15", "clang"])
def test_every_compiler_and_standard(name, standard):
    compiler = "g++" if name == "gcc" else other_compiler(name)
    check_syntax(HABITS.read_text(), f"-std=c++{standard}", compiler=compiler)
    check_syntax(EVERYTHING, f"-std=c++{standard}", compiler=compiler)


def test_existing_programs_compile_and_use_only_c_symbols(tmp_path):
    program = compile_program(HABITS, tmp_path / "habits", *WARNINGS)
    result = run(program)
    assert "scale parameter in gaussian has to be positive" in result.stdout
    assert "logged" in result.stderr

    needed = run("nm", "--dynamic", "--undefined-only", "--demangle", program).stdout
    assert "MXImperativeInvoke" in needed
    assert not [name for name in ("mxnet::", "nnvm::", "dmlc::", "mshadow::") if name in needed]


# Microsoft's <windows.h> defines these. MinGW's does not.
MIN_AND_MAX = "#define min(a, b) 6\n#define max(a, b) 7\n"
STILL_MACROS = 'static_assert(min(1, 2) + max(1, 2) == 13, "");'


def test_macros_named_min_and_max_are_left_as_they_were():
    check_syntax(
        f"#include <cstddef>\n{MIN_AND_MAX}#include <mxnet-cpp/MxNetCpp.h>\n{STILL_MACROS}"
    )


def test_windows_h_may_come_before_any_header():
    # Microsoft's standard library is proof against the macros. GCC's has to come before them.
    before = f"#include <windows.h>\n#include <bits/stdc++.h>\n{MIN_AND_MAX}"
    each = "".join(f"#include <mxnet-cpp/{path.name}>\n" for path in reversed(PUBLIC))
    use = "void Use() { LOG(ERROR) << ERROR; }"
    source = f"{before}{each}{EVERYTHING}{STILL_MACROS}{use}"
    check_syntax(source, "-std=c++17", compiler=mingw(), library="1.7.0-windows")


GLOG, FRONTEND = "#include <glog/logging.h>\n", "#include <mxnet-cpp/optimizer.h>\n"


@pytest.mark.parametrize(
    ("source", "search"),
    [
        (GLOG + FRONTEND, "-I"),
        (FRONTEND + GLOG, "-isystem"),
        # No header can silence a later redefinition outside the system's folders.
        ("#define MXNET_CPP_NO_LOG_MACROS\n" + FRONTEND + GLOG, "-I"),
    ],
    ids=["before", "after", "after-with-the-switch"],
)
def test_glog_keeps_its_macros(source, search):
    use = """
        void Use() { CHECK_EQ(1, 1); LOG(INFO) << google::COUNTER; LOG_EVERY_N(ERROR, 2) << 1; }
    """
    folder = shared_environment("doctest", "glog") / "include"
    check_syntax(source + use, "-std=c++14", "-DGLOG_USE_GLOG_EXPORT", search, folder)
