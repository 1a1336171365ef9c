"""What can be shown of mxnet-julia without Julia."""

import re

import pytest

from mxforge.opgen.julia import render_julia_operators
from mxforge.staging import julia_package, layout
from support.commands import run
from support.cpp import apache_registry
from support.registries import DECLARATIONS, registry_of


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("julia")
    julia_package.write_operators(apache_registry(), folder / "operators.jl")
    layout.stage(julia_package.package_files(folder / "operators.jl"), folder / "my env")
    return folder / "my env"


def test_the_sources_are_exactly_those_that_the_package_includes(staged):
    sources = list(staged.glob("share/mxnet-julia/MXNet/src/*"))
    text = "".join(source.read_text() for source in sources)
    included = re.findall(r'^include\("(.*)"\)', text, re.MULTILINE)
    assert sorted(source.name for source in sources) == sorted(["MXNet.jl", *included])


def test_each_public_operator_is_defined_once(staged):
    text = (staged / "share/mxnet-julia/MXNet/src/operators.jl").read_text()
    defined = re.findall(r"^const (\w+) = ", text, re.MULTILINE)
    public = {each.name for each in apache_registry().operators if not each.name.startswith("_")}
    assert len(defined) == len(set(defined))
    assert public - set(defined) == {"Custom", "reset_arrays"}
    assert "\nconst concat = Concat\n" in text


def test_a_cuda_library_gives_the_same_operators():
    without = render_julia_operators(registry_of("_private"), {})
    assert render_julia_operators(registry_of("CuDNNBatchNorm"), {}) == without


def test_help_gives_types_and_defaults_as_julia_writes_them():
    registry = registry_of(
        end="int, required",
        rate="float, optional, default=0.899999976",
        flag="boolean, optional, default=1",
        mode="{None, 'max', 'a-b'},optional, default='max'",
    )
    text = render_julia_operators(registry, {}).replace('\\"', '"')
    assert 'Example(data; var"end", keywords...)' in text
    assert "`rate` (Real, by default `0.9`)" in text
    assert "`flag` (Bool, by default `true`)" in text
    assert '`mode` (`nothing` or `:max` or `"a-b"`, by default `:max`)' in text


@pytest.mark.parametrize("type_text", DECLARATIONS)
def test_every_type_of_parameter_is_rendered(type_text):
    assert "parameters=Symbol[:x]" in render_julia_operators(registry_of(x=type_text), {})


def test_a_description_cannot_end_its_string_or_interpolate():
    description = 'First.\n\n""" $(exit(1)) \\ \r\u202e'
    text = render_julia_operators(registry_of(description=description), {})
    unescaped = re.sub(r"\\.", "", text)
    assert unescaped.count('"""') == 2
    assert "$" not in unescaped
    assert text.isascii()


@pytest.mark.parametrize(
    ("is_writable", "users_depot", "expected"),
    [(True, "", "depot:"), (False, "", "/my home/.julia:depot:"), (False, "mine", "mine:depot:")],
)
def test_activation_adds_the_package_and_a_depot_that_can_be_written(
    staged, tmp_path, is_writable, users_depot, expected
):
    prefix = tmp_path / "my env"
    if is_writable:
        (prefix / "share/julia").mkdir(parents=True)
    variables = {
        "CONDA_PREFIX": prefix,
        "HOME": "/my home",
        "JULIA_LOAD_PATH": "@:@stdlib",
        "JULIA_DEPOT_PATH": "depot:",
        "JULIA_DEPOT_PATH_BACKUP": users_depot,
    }
    script = '. "$0" && printenv JULIA_LOAD_PATH JULIA_DEPOT_PATH'
    activation = staged / "etc/conda/activate.d/mxnet-julia.sh"
    load_path, depots = run("sh", "-euc", script, activation, env=variables).stdout.splitlines()
    assert load_path == f"@:@stdlib:{prefix}/share/mxnet-julia"
    assert depots == expected
