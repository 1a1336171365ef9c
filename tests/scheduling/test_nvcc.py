"""The real nvcc through the cache and on several threads."""

import shutil

import pytest

from mxforge.support.files import write_if_changed
from mxforge.toolchain.debian_toolkit import debian_toolkit
from standin import compiled
from standin.cuda import cuda_prefix
from support.commands import run

pytestmark = [pytest.mark.debian, pytest.mark.slow]

KERNEL = """\
#include "value.h"
static __global__ void Fill(int* x) { *x = kValue; }
void Launch(int* x) { Fill<<<1, 1>>>(x); }
"""


def test_hits_across_checkouts_and_threads_that_count(make, tree, tmp_path):
    write_if_changed(tree / "src/operator/k.cu", KERNEL)
    prefix = cuda_prefix("cuda11")
    words = [
        *("variant=cuda11", "cuda_arch=7.0 8.0", f"cuda_home={debian_toolkit()}", "-j2"),
        *("use_cudnn=false", "use_nccl=false", "use_cuda_rtc=false", f"prefix={prefix}"),
        f"ccache_dir={tmp_path / 'ccache'}",
    ]
    first = make("first", *words, "nvcc_threads=4")
    (kernel,) = (span for span in first.spans if span["args"]["threads"] == 2)
    during = [span for span in first.spans if 0 <= span["ts"] - kernel["ts"] < kernel["dur"]]
    assert during == [kernel], "two threads take both slots"

    checkout = shutil.copytree(tree, tmp_path / "checkout", symlinks=True)
    second = make("second", *words, source=checkout)
    assert not compiled(second) and second.objects == first.objects

    # Only the names of nvcc's temporary files may differ, and the link strips those.
    make("uncached", *words, "ccache=false", source=checkout)
    pair = [tmp_path / name / "objects/src/operator/k.cu.o" for name in ("first", "uncached")]
    run("strip", "--strip-unneeded", *pair)
    assert pair[0].read_bytes() == pair[1].read_bytes()

    write_if_changed(checkout / "src/value.h", "constexpr int kValue = 2;\n")
    assert "src/operator/k.cu" in compiled(make("second", *words, source=checkout))
