import shutil

import pytest
from conda_build.exceptions import CondaBuildUserError

from mxforge.config import Choice, resolve
from mxforge.config.options import options
from mxforge.support.paths import project_root
from support.packages import NATIVE
from support.recipe import assert_finds_the_graph, render


def file_names(outputs):
    return {output.dist() for output in outputs if output.name() in NATIVE}


@pytest.fixture(scope="module")
def cuda_outputs(tmp_path_factory):
    return render("cuda11", scratch=tmp_path_factory.mktemp("render"))


def test_a_command_renders_one_build_of_four_packages_and_its_holder(cuda_outputs):
    names = sorted(output.name() for output in cuda_outputs)
    assert names == sorted([*NATIVE, "mxnet", "libmxnet-gpu"])
    assert all("-1.9.1-cuda11_openblas_source_h" in name for name in file_names(cuda_outputs))


@pytest.mark.parametrize("name", [name for name in options() if name != "target_platform"])
def test_flipping_an_option_renames_each_native_package(cuda_outputs, tmp_path, name):
    option = options()[name]
    current = resolve([Choice("device", "cuda11", "")]).values[name]
    other = next((value for value in option.values if value != current), "9.0")
    flipped = file_names(render("cuda11", scratch=tmp_path, **{name: other}))
    assert len(flipped) == len(NATIVE)
    assert flipped.isdisjoint(file_names(cuda_outputs))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"blas": "atlas"}, "'atlas' is not a value of blas"),
        ({"origin": "prebuilt", "use_f16c": "yes"}, "use_f16c=true .* cannot be honoured"),
        ({"cuda_arch": "90"}, "cuda_arch=90 .* needs CUDA"),
        ({"device": "cuda11", "cuda_arch": "banana"}, "banana is not a list of architectures"),
    ],
)
def test_the_plain_route_refuses_bad_values_while_rendering(tmp_path, values, message):
    with pytest.raises(CondaBuildUserError, match=message):
        render("cpu", scratch=tmp_path, **values)


def test_the_recipe_finds_the_graph_in_a_checkout(cuda_outputs):
    assert_finds_the_graph(cuda_outputs)


@pytest.mark.parametrize("variable", ["MXFORGE_ROOT", "FEEDSTOCK_ROOT"])
def test_the_recipe_finds_the_graph_when_mounted_apart(tmp_path, variable):
    recipe = shutil.copytree(project_root() / "recipe", tmp_path / "recipe_root")
    variables = {variable: str(project_root())}
    assert_finds_the_graph(render(recipe=recipe, scratch=tmp_path / "build", variables=variables))
