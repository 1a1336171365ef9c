"""The oneDNN sub-build, on oneDNN's real CMake project as Debian 13's source package has it."""

import os
import shutil

import pytest

from standin import CPU_RESULTS, assemble, build, compiled, run_checks
from standin.builds import modification_times
from standin.debian_sources import debian_source
from support.commands import run

pytestmark = [pytest.mark.slow, pytest.mark.debian]

# oneDNN 3 has dropped the mkldnn names that the stand-in's own file uses.
RELU = """
#include <dnnl.hpp>

#include "standin.h"

STANDIN_CHECK(onednn) {
  using dnnl::memory;
  float values[] = {-2, -1, 1, 2};
  dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  memory::desc layout({4}, memory::data_type::f32, memory::format_tag::x);
  memory data(layout, engine, values);
  dnnl::eltwise_forward leaky({engine, dnnl::prop_kind::forward_inference,
                               dnnl::algorithm::eltwise_relu, layout, layout, 0.5f});
  leaky.execute(stream, {{DNNL_ARG_SRC, data}, {DNNL_ARG_DST, data}});
  stream.wait();
  for (int i = 0; i < 4; ++i) out[i] = values[i];
  out[4] = dnnl::version()->cpu_runtime == DNNL_RUNTIME_OMP;
  return 5;
}
"""
# A part that MXNet's oneDNN 2 does not have.
NO_GRAPH = {"CMAKE_ARGS": "-DONEDNN_BUILD_GRAPH=OFF"}


@pytest.fixture
def tree(tmp_path):
    tree = assemble(tmp_path / "my tree")
    onednn = tree / "3rdparty/mkldnn"
    shutil.rmtree(onednn)
    shutil.copytree(debian_source("onednn", "trixie"), onednn)
    shutil.rmtree(onednn / "doc")  # As in MXNet's release archive.
    (tree / "src/operator/nn/mkldnn/mkldnn_act.cc").write_text(RELU)
    return tree


def test_it_configures_without_its_documents_where_doxygen_is_installed(tree, tmp_path):
    assert shutil.which("doxygen")
    header = tmp_path / "build/onednn/include/oneapi/dnnl/dnnl_config.h"
    # Only the first shard goes on to compile oneDNN.
    words = ("use_onednn=true", "shard=2/2", f"ccache_dir={tmp_path / 'ccache'}", "objects")
    build(tree, tmp_path / "build", *words, env=NO_GRAPH)
    assert "#define DNNL_CPU_RUNTIME DNNL_RUNTIME_OMP" in header.read_text()


def test_the_real_onednn_is_linked_in_and_computes(tree, tmp_path):
    before = modification_times(tree)

    words = (tree, tmp_path / "build", "use_onednn=true", "libmxnet")
    build(*words, env=NO_GRAPH)

    library = tmp_path / "build/lib/libmxnet.so"
    assert run_checks(library) == {**CPU_RESULTS, "onednn": [-1, -0.5, 1, 2, 1]}
    assert "dnnl" not in run("patchelf", "--print-needed", library).stdout
    assert os.fsencode(tmp_path) not in library.read_bytes()
    assert modification_times(tree) == before
    again = build(*words, env=NO_GRAPH)
    assert not compiled(again) and "is up to date" in again.stdout
