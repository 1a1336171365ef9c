"""The CUDA build against what is real: Apache's CUDA library, and MXNet's public headers."""

import mmap
import os
import re
from functools import cache
from pathlib import Path

import pytest

from mxforge.config.scons_arguments import parse_arguments
from mxforge.origin.source import plan, tree
from mxforge.origin.source.preflight import preflight
from standin import shared_tree
from standin.builds import CLEAN
from standin.cuda import cuda_prefix
from support.apache import apache_package
from support.commands import run
from support.environments import shared_environment

pytestmark = [pytest.mark.debian, pytest.mark.slow]
each_toolkit = pytest.mark.parametrize("device", ["cuda11", "cuda12"])
PROGRAMS = Path(__file__).with_name("programs")
TRAPS = "src/operator/nn/fully_connected.cu"


@cache
def real_library():
    return apache_package("1.9.1-cuda") / "libmxnet.so"


def symbols(file, *flags):
    lines = run("nm", *flags, file).stdout.splitlines()
    return {line.split()[-1].partition("@")[0] for line in lines if line.split()[-2:-1] != ["w"]}


def planned(device, folder, **options):
    words = {"device": device, "cuda_arch": "80", "source": str(shared_tree()), **options}
    words |= {"prefix": str(cuda_prefix(device)), "build_dir": str(folder)}
    variables = {name: value for name, value in os.environ.items() if name not in CLEAN}
    build = preflight(*parse_arguments(words, [], variables, folder), variables)
    return {job.name: job for job in plan.plan_jobs(build, None, plan.describe(build, None))}


def compile_as(job, source, output):
    """Give another file the command of `job`."""
    run(*job.command[:-3], source, "-o", output, cwd=job.folder)


@each_toolkit
def test_our_link_line_has_every_symbol_that_apaches_library_imports(device, tmp_path):
    link = planned(device, tmp_path)["libmxnet.so"]
    wanted = symbols(real_library(), "-D", "--undefined-only")
    (tmp_path / "imports.s").write_text(".data\n" + "".join(f".quad {name}\n" for name in wanted))
    words = [word for word in link.command if not word.startswith("objects/")]
    start = next(n for n, word in enumerate(words) if word.endswith(".so") and word[0] == "/")
    words[start:start] = [tmp_path / "imports.s"]
    result = run(*words[:-1], tmp_path / "imports.so", cwd=tmp_path, check=False)
    missing = set(re.findall(r"undefined reference to `(.+)'", result.stderr))
    assert len(wanted) > 500
    assert missing == set(), result.stderr


def test_we_keep_the_very_symbols_that_apaches_library_lends(tmp_path):
    job = planned("cuda11", tmp_path)[str(tree.LENDER)]
    run(*job.command[:-1], tmp_path / "lender.o", cwd=job.folder)
    kept = {name for name in symbols(tmp_path / "lender.o", "-g") if "DnsCsrDnsOp" in name}
    assert len(kept) == 2 and kept <= symbols(real_library(), "-D", "--defined-only")


def test_every_cuda_path_in_apaches_library_is_discovered(tmp_path):
    with (
        real_library().open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data,
    ):
        paths = {Path(name.decode()) for name in re.findall(rb"src/[\w/-]+\.cu(?=[\0:])", data)}
    for path in paths:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    assert len(paths) >= 80 and tree.LENDER in paths
    assert set(tree.discover(tmp_path).cuda) == paths


def test_apaches_library_has_no_namespace_where_we_put_an_alias():
    names = symbols(real_library(), "-D", "--defined-only")
    assert any("N5mxnet6common4cuda" in name for name in names)
    assert not any("N5mxnet4cuda" in name for name in names)


@each_toolkit
def test_the_headers_of_mkl_and_opencv_compile_under_nvcc(device, tmp_path):
    mkl = str(shared_environment("mkl-devel 2025.*"))
    job = planned(device, tmp_path, blas="mkl", mkl_root=mkl)[TRAPS]
    run(*job.command[:-1], tmp_path / "made.o", "-MD", "-MF", tmp_path / "read", cwd=job.folder)
    read = {Path(word).name for word in (tmp_path / "read").read_text().split()}
    assert {"mkl_lapacke.h", "mkl_vml.h", "opencv.hpp", "cub.cuh"} <= read


def test_the_name_cuda_is_ambiguous_without_the_forced_header(tmp_path):
    job = planned("cuda12", tmp_path)[TRAPS]
    words = list(job.command[:-1])
    place = words.index("mxforge_cuda12.h")
    del words[place - 1 : place + 1]
    errors = run(*words, tmp_path / "made.o", cwd=job.folder, check=False).stderr
    assert re.search(r"softmax-inl\.h.*cuda. is ambiguous", errors)
    assert re.search(r"/cub/.*cuda. is ambiguous", errors)


@each_toolkit
@pytest.mark.parametrize("name", ["public_headers", "expressions", "thrust_and_cub"])
def test_it_compiles_with_the_builds_own_command(device, name, tmp_path):
    job = planned(device, tmp_path)["src/operator/tensor/sum.cu"]
    compile_as(job, PROGRAMS / f"{name}.cu", tmp_path / "made.o")
    assert any(name in symbol for symbol in symbols(tmp_path / "made.o", "--defined-only"))
