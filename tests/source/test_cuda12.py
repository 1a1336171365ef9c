"""The smallest real CUDA build of the stand-in: conda-forge's nvcc 12, and one architecture."""

import json

import pytest

from mxforge.binary.elf import read_linkage
from mxforge.binary.fatbin import gpu_architectures
from mxforge.config.toolkits import toolkits
from standin import build, shared_tree
from support.commands import run
from support.environments import shared_environment


@pytest.mark.nvcc
def test_it_links_with_its_borrowed_templates_and_loads_without_a_driver(tmp_path):
    packages = ("cuda-version 12.4.*", "cuda-nvcc-impl", *toolkits()["cuda12"].development_packages)
    prefix = shared_environment("openblas", *packages)
    words = ("variant=cuda12", "cuda_arch=90+PTX", "use_cudnn=false", "use_nccl=false")
    build(shared_tree(), tmp_path, *words, f"prefix={prefix}", "libmxnet")

    library = tmp_path / "lib/libmxnet.so"
    assert gpu_architectures(library, read_linkage(library).sections) == ["sm_90", "compute_90"]
    assert "CUDA" in json.loads((tmp_path / "features.json").read_text())
    assert run("nm", "-D", "--defined-only", library).stdout.count("DnsCsrDnsOp") == 2
