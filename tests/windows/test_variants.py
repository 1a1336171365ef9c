"""What win64 combines with, and what the recipe then asks for."""

import pytest
import yaml
from conda_build import api

from mxforge.config import Choice, resolve
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import project_root
from support.commands import assert_refused, mxforge
from support.recipe import render

NO_WHEEL = "is for the CPU and OpenBLAS alone"


def render_on_windows(scratch, **values):
    files = [project_root() / "variants/win64.yaml", scratch / "values.yaml"]
    files[-1].write_text(yaml.safe_dump({key: [value] for key, value in values.items()}))
    config = api.Config(croot=str(scratch), platform="win", arch="64", verbose=False)
    config.variant_config_files = list(map(str, files))
    rendered = api.render(
        str(project_root() / "recipe"),
        config=config,
        finalize=False,
        bypass_env_check=True,
    )
    return {output.name(): output for output, _, _ in rendered}


@pytest.mark.parametrize(
    ("variants", "fragments"),
    [
        ("cuda11 prebuilt win64", ["variants/cuda11.yaml", "variants/win64.yaml", NO_WHEEL]),
        ("mkl prebuilt win64", ["variants/mkl.yaml", NO_WHEEL]),
        ("cuda12 win64", ["variants/cuda12.yaml", "nor CUDA 12"]),
        ("cuda11 win64", ["needs MSVC", "prebuilt variant, for the CPU"]),
        ("cpu win64", ["needs MSVC", "add the prebuilt variant"]),
    ],
)
def test_mxforge_build_refuses_by_name(tmp_path, variants, fragments):
    result = mxforge("build", *variants.split(), "--output-folder", tmp_path, check=False)
    assert_refused(result, *fragments)


@pytest.mark.parametrize("option", ["use_sse", "use_f16c", "use_onednn"])
def test_the_graph_refuses_what_is_not_built_with_msvc(option):
    with pytest.raises(MxforgeError, match=f"{option}=true .*With MSVC"):
        resolve([Choice("target_platform", "win-64", "here"), Choice(option, "yes", "here")])


def test_cuda_on_windows_asks_for_a_compiler_that_nvcc_accepts_and_no_nccl(tmp_path):
    library = render_on_windows(tmp_path, device="cuda11", blas="mkl")["libmxnet"]
    assert library.get_value("requirements/build") == ["vs2019_win-64"]
    needs = {need.split()[0] for need in library.get_value("requirements/host")}
    assert {"cudatoolkit", "cudnn", "mkl"} <= needs and "nccl" not in needs


def test_a_cross_build_is_of_1_7_0_and_has_no_test_that_runs_a_program(tmp_path):
    outputs = {each.name(): each for each in render("prebuilt", "win64", scratch=tmp_path)}
    assert [output.version() for output in outputs.values()] == ["1.7.0"] * 4
    assert {"libopenblas", "vcomp14"} <= set(outputs["libmxnet"].get_value("requirements/run"))
    assert "mxnet-convert" not in str(outputs["mxnet"].get_value("build/entry_points"))
    assert [name for name in outputs if outputs[name].get_value("test/commands")] == ["libmxnet"]


@pytest.mark.parametrize(("origin", "version"), [("prebuilt", "1.7.0"), ("source", "1.9.1")])
def test_on_windows_the_recipe_needs_msvc_and_no_bash(tmp_path, origin, version):
    outputs = render_on_windows(tmp_path, origin=origin)
    assert [output.version() for output in outputs.values()] == [version] * 4
    assert outputs["mxnet-cpp-examples"].get_value("requirements/build") == ["vs2022_win-64"]
    for output in outputs.values():
        commands = output.get_value("test/commands")
        assert commands
        assert "bash" not in " ".join(commands)
        assert output.get_rendered_output(output.name())["script"] == "install.bat"
