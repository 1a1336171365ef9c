"""MKL from outside the prefix, in a debug build with the other switches the unusual way."""

import lief
import pytest

from standin import CPU_RESULTS, build, run_checks, shared_tree
from standin.checks import MENDED_RESULTS
from support.environments import shared_environment


@pytest.mark.slow
@pytest.mark.debian
def test_mklroot_in_a_debug_build_without_openmp(tmp_path):
    tree, mkl = shared_tree(real_sources=True), shared_environment("mkl-devel 2025.*")
    switches = ["debug=true", "use_openmp=false", "use_f16c=true"]
    build(tree, tmp_path, "variant=mkl", *switches, "libmxnet", env={"MKLROOT": mkl})

    library = tmp_path / "lib/libmxnet.so"
    expected = {name: value for name, value in CPU_RESULTS.items() if "openmp" not in name}
    assert run_checks(library) == expected | MENDED_RESULTS
    elf = lief.parse(library)
    assert [name for name in elf.libraries if "mkl" in name or "blas" in name or "omp" in name] == [
        "libmkl_rt.so.2"
    ]
    assert elf.has_section(".debug_info")
    assert not [folder for folder in (tree, tmp_path) if bytes(folder) in library.read_bytes()]
