import shutil

import pytest

from mxforge.support.paths import project_root
from support.packages import NATIVE, PACKAGES
from support.recipe import assert_finds_the_graph, render


def hashes(outputs):
    """Each package's name, and its build string without the number."""
    return {(output.name(), output.build_id().rpartition("_")[0]) for output in outputs}


@pytest.fixture(scope="module")
def cuda_outputs(tmp_path_factory):
    return render("cuda11", scratch=tmp_path_factory.mktemp("render"))


def test_a_command_renders_one_build_and_its_holder(cuda_outputs):
    names = sorted(output.name() for output in cuda_outputs)
    assert names == sorted([*PACKAGES, "libmxnet-gpu"])
    for output in cuda_outputs:
        if output.name() in NATIVE:
            assert "-1.9.1-cuda11_openblas_source_h" in output.dist()


@pytest.mark.parametrize("values", [{"debug": "true"}, {"cuda_arch": "9.0"}, {"mkl": "2024"}])
def test_another_option_or_pin_renames_every_package_but_the_holder(cuda_outputs, tmp_path, values):
    others = render("cuda11", scratch=tmp_path, **values)
    shared = hashes(others) & hashes(cuda_outputs)
    assert [name for name, _ in shared] == ["libmxnet-gpu"]


def test_the_python_packages_of_two_platforms_have_two_names(tmp_path):
    on_x86 = render(scratch=tmp_path)
    on_arm = render(scratch=tmp_path, target_platform="linux-aarch64")
    assert hashes(on_x86).isdisjoint(hashes(on_arm))


def test_the_recipe_finds_the_graph_in_a_checkout(cuda_outputs):
    assert_finds_the_graph(cuda_outputs)


@pytest.mark.parametrize("variable", ["MXFORGE_ROOT", "FEEDSTOCK_ROOT"])
def test_the_recipe_finds_the_graph_when_mounted_apart(tmp_path, variable):
    recipe = shutil.copytree(project_root() / "recipe", tmp_path / "recipe_root")
    variables = {variable: str(project_root())}
    assert_finds_the_graph(render(recipe=recipe, scratch=tmp_path / "build", variables=variables))
