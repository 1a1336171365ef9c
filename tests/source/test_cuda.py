"""The CUDA graph on the stand-in, with the real nvcc 11.8, cuDNN, NCCL and OpenCV."""

import json
import re
import shutil
from types import SimpleNamespace

import lief
import pytest

from mxforge.config.toolkits import toolkits
from mxforge.support.paths import project_root
from mxforge.toolchain.compiler import OWN_HEADERS
from standin import CPU_RESULTS, build, compiled, run_checks, shared_tree
from standin.builds import restored
from standin.checks import CUDA_RESULTS, MENDED_RESULTS, OPENCV_RESULTS
from standin.cuda import cuda_prefix, gpu_code, run_cuda_checks
from support.commands import assert_refused, run
from support.environments import shared_environment

pytestmark = [pytest.mark.debian, pytest.mark.slow]

LENDER = "src/operator/tensor/elemwise_binary_op_basic.cu"
CUDA_FILES = {
    *("src/operator/nn/fully_connected.cu", "src/operator/tensor/sum.cu"),
    *(LENDER, "src/operator/tensor/elemwise_binary_broadcast_op_basic.cu"),
}


@pytest.fixture(scope="module")
def toolkit():
    return run(project_root() / "tools/get-cuda-toolkit").stdout.strip()


@pytest.fixture(scope="module")
def first(tmp_path_factory, toolkit):
    folder = tmp_path_factory.mktemp("cuda") / "with space"
    tree = shutil.copytree(shared_tree(real_sources=True), folder / "tree", symlinks=True)
    prefix = cuda_prefix("cuda11")

    def again(build_dir, *words, env=(), **options):
        chosen = [
            "variant=cuda11",
            "cuda_arch=sm_50 9.0+PTX",
            "use_opencv=true",
            f"prefix={prefix}",
        ]
        variables = {"CXXFLAGS": "'-DAWKWARD=a, \"b\" $c'", **dict(env)}
        return build(tree, build_dir, *chosen, *words, env=variables, **options)

    again(folder / "build", "libmxnet")
    library = folder / "build/lib/libmxnet.so"
    return SimpleNamespace(tree=tree, build_dir=folder / "build", library=library, again=again)


@pytest.fixture
def copy(first, tmp_path):
    """The first build's folder and tree, which are put back afterwards."""
    with restored(first.build_dir, tmp_path / "build"), restored(first.tree, tmp_path / "tree"):
        yield first.build_dir


def test_the_table_of_architectures_is_what_nvcc_lists(toolkit):
    listed = run(f"{toolkit}/bin/nvcc", "--list-gpu-code").stdout
    assert {int(number) for number in re.findall(r"sm_(\d+)", listed)} == set(
        toolkits()["cuda11"].architectures
    )


def test_it_holds_exactly_the_architectures_asked_for(first, toolkit):
    assert gpu_code(first.library) == {"sm_50.cubin", "sm_90.cubin", "sm_90.ptx"}
    assert "compressed" in run(f"{toolkit}/bin/cuobjdump", "--dump-ptx", first.library).stdout


def test_every_library_is_really_called(first, tmp_path):
    results = run_cuda_checks(first.library, tmp_path)
    assert results == CPU_RESULTS | MENDED_RESULTS | OPENCV_RESULTS | CUDA_RESULTS


def test_openmps_teams_are_dynamic_only_if_the_user_asks(first, toolkit, tmp_path):
    shutil.copy(f"{toolkit}/lib64/stubs/libcuda.so", tmp_path / "libcuda.so.1")
    for asked, expected in [(None, 0), ("false", 0), ("TRUE", 1)]:
        variables = {"LD_LIBRARY_PATH": tmp_path, "OMP_DYNAMIC": asked}
        assert run_checks(first.library, env=variables)["openmp_dynamic"] == [expected]


def test_it_needs_the_driver_but_never_looks_for_the_stub(first):
    library = lief.parse(first.library)
    assert "libcuda.so.1" in library.libraries
    assert "stubs" not in library[lief.ELF.DynamicEntry.TAG.RPATH].rpath


def test_im2rec_packs_an_image_without_a_driver(first, tmp_path):
    (tmp_path / "image.pgm").write_bytes(b"P5 3 2 255\n" + bytes(range(6)))
    result = run(first.build_dir / "bin/im2rec", tmp_path / "image.pgm", tmp_path / "image.rec")
    assert result.stdout == "3x2\n"


def test_the_compilation_database_has_the_cuda_files(first, tmp_path):
    first.again(first.build_dir, "compile_commands.json", cwd=tmp_path)
    entries = json.loads((tmp_path / "compile_commands.json").read_text())
    by_nvcc = {entry["file"] for entry in entries if entry["arguments"][0].endswith("/nvcc")}
    assert by_nvcc == {str(first.tree / name) for name in CUDA_FILES}


def test_another_architecture_rebuilds_only_the_cuda_files(first, copy):
    assert compiled(first.again(copy, "cuda_arch=75", "libmxnet")) == CUDA_FILES
    assert gpu_code(copy / "lib/libmxnet.so") == {"sm_75.cubin"}


def test_a_header_behind_a_cuh_is_tracked_and_nvcc_repeats_its_bytes(first, copy):
    before = first.library.read_bytes()
    with (first.tree / "src/operator/tensor/sum_threads.h").open("a") as header:
        header.write("// A comment.\n")
    assert compiled(first.again(copy, "libmxnet")) == {"src/operator/tensor/sum.cu"}
    assert first.library.read_bytes() == before


def test_each_borrowed_template_is_lost_without_its_remedy(first, copy):
    # Under another name the file gets no wrapper.
    (first.tree / LENDER).rename((first.tree / LENDER).with_name("other.cu"))
    result = first.again(copy, "libmxnet", check=False)
    assert_refused(result, "undefined reference", "DnsCsrDnsOp<mxnet::op::mshadow_op::minus>")
    assert "Scale<" not in result.stdout

    first.again(copy, "compile_commands.json", cwd=copy)
    entries = json.loads((copy / "compile_commands.json").read_text())
    (entry,) = (each for each in entries if each["file"].endswith("other.cu"))
    run(*(word for word in entry["arguments"] if "-fno-ipa-sra" not in word), cwd=first.tree)
    assert not re.search(r" W .*Scale", run("nm", entry["output"]).stdout)


def test_a_fork_that_instantiates_the_template_itself_is_left_alone(first, copy):
    with (first.tree / LENDER).open("a") as lender:
        lender.write((OWN_HEADERS / "mxforge_lender.cuh").read_text().partition(".cu>")[2])
    assert compiled(first.again(copy, "libmxnet")) == {LENDER}


def test_a_host_compiler_that_nvcc_refuses(first, tmp_path):
    compiler = shared_environment("gxx 12.*") / "bin/g++"
    result = first.again(tmp_path, "libmxnet", env={"CXX": compiler}, check=False)
    assert_refused(result, f"does not work with the host compiler {compiler}", "later than 11")
    assert not compiled(result)


def test_a_folder_name_that_nvcc_would_interpret(first, tmp_path):
    assert_refused(first.again(tmp_path / "a$b", check=False), "nvcc cannot handle the $")
