"""What aarch64 combines with, and what the recipe asks for on each kind of machine."""

import platform

import pytest
from conda_build import api

from mxforge.config import Choice, resolve
from mxforge.config.settings import resolve_settings
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import project_root
from support.commands import assert_refused, mxforge
from support.recipe import render

ONLY_X86 = "MKL, SSE and F16C exist only on x86"


@pytest.mark.parametrize("variants", ["mkl prebuilt", "cuda11 prebuilt", "cuda12"])
def test_mkl_and_cuda_are_refused_by_name(tmp_path, variants):
    words = (*variants.split(), "aarch64", "--output-folder", tmp_path)
    result = mxforge("build", *words, check=False)
    assert_refused(result, f"variants/{words[0]}.yaml", "variants/aarch64.yaml", ONLY_X86)


@pytest.mark.parametrize("origin", ["source", "prebuilt"])
@pytest.mark.parametrize("option", ["use_sse", "use_f16c"])
def test_x86_options_are_refused_by_name(origin, option):
    values = {"target_platform": "linux-aarch64", "origin": origin, option: "on"}
    with pytest.raises(MxforgeError, match=f"{option}=true .*{ONLY_X86}"):
        resolve(Choice(key, value, "here") for key, value in values.items())


def test_an_arm_machine_builds_for_itself_by_default(monkeypatch, tmp_path):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    config = resolve([Choice("origin", "prebuilt", "here")])
    assert config.release.wheel.platform_tag == "manylinux2014_aarch64"
    assert resolve_settings(config, {}, {}, tmp_path).build_dir.name.startswith("linux-aarch64")
    with pytest.raises(MxforgeError, match="cannot be built on linux-aarch64"):
        resolve_settings(resolve([Choice("target_platform", "linux-64", "here")]), {}, {}, tmp_path)


def test_on_arm_the_recipe_runs_every_test_and_needs_no_qemu(tmp_path):
    config = api.Config(croot=str(tmp_path), platform="linux", arch="aarch64", verbose=False)
    config.variant_config_files = [str(project_root() / "variants/prebuilt.yaml")]
    recipe = str(project_root() / "recipe")
    rendered = api.render(recipe, config=config, finalize=False, bypass_env_check=True)
    native = {output.name(): output for output, _, _ in rendered}
    for name in ("libmxnet", "mxnet", "mxnet-cpp-dev", "mxnet-cpp-examples"):
        assert "bash tests/" in " ".join(native[name].get_value("test/commands"))
    assert "gxx_linux-aarch64 11.*" in native["libmxnet"].get_value("requirements/build")

    crossed = {each.name(): each for each in render("prebuilt", "aarch64", scratch=tmp_path / "x")}
    assert "gxx_linux-aarch64 14.*" in crossed["libmxnet"].get_value("requirements/build")
    assert crossed["libmxnet"].build_number() == native["libmxnet"].build_number()
