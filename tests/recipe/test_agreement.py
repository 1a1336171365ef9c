"""meta.yaml against the options that SCons will read from the same variant."""

import os
from unittest import mock

import pytest
from conda_build.build import write_build_scripts

from maintenance.matrix import buildable_variants
from mxforge.conda.numbering import NUMBERS_PER_RANK, RECIPE_SOURCES
from mxforge.config import Choice, resolve
from mxforge.config.options import AUTO, options
from mxforge.config.releases import AXES
from mxforge.config.settings import SETTINGS
from mxforge.config.variants import read_variants, recipe_defaults
from mxforge.support.paths import project_root
from support.commands import run
from support.recipe import parse

VARIANTS = buildable_variants()
SPELLINGS = [
    {"device": "AUTO", "blas": " MKL", "origin": "Prebuilt"},
    {"device": "CUDA11", "blas": "auto", "origin": "auto", "cuda_version": "11.2"},
    {"device": "cuda12", "cuda_version": "Auto", "use_cudnn": "Yes", "use_nccl": "1"},
    {"device": "cuda12", "use_cudnn": "OFF", "use_nccl": "0", "use_cuda_rtc": "No"},
    {"use_opencv": "False", "use_onednn": "ON", "use_nccl": "off"},
    {"origin": "SOURCE", "use_opencv": "on", "use_onednn": "1"},
]


def names(specs):
    return {spec.split()[0] for spec in specs}


def assert_agrees(values, config):
    recipe = parse(values, host=config.target_platform).meta
    library = recipe["outputs"][0]
    is_source = config.origin == "source"
    assert recipe["package"]["version"] == config.release.version
    assert library["build"]["string"].startswith(f"{config.flavour}_h")

    host = library["requirements"]["host"]
    expected = {
        "mkl": config.blas == "mkl",
        "libopenblas": config.blas == "openblas",
        "libopencv": is_source and config.use_opencv,
        "cudnn": config.use_cudnn,
        "nccl": config.use_nccl,
    }
    assert {name: name in names(host) for name in expected} == expected
    assert set(host) <= set(recipe["requirements"]["host"])
    assert ("__cuda" in names(library["requirements"]["run_constrained"])) == config.use_cuda_rtc
    if config.use_cuda:
        runtime = {spec.replace("VERSION", config.cuda_version) for spec in config.toolkit.packages}
        assert runtime <= set(library["requirements"]["run"])
        assert {*runtime, *config.toolkit.development_packages} <= set(host)
    if is_source:
        assert {"openblas", "mkl-devel"} & names(recipe["requirements"]["host"])
        assert "cmake" in recipe["requirements"]["build"] or not config.use_onednn


@pytest.mark.parametrize("words", VARIANTS, ids=" ".join)
def test_each_variant_gets_the_libraries_that_scons_will_look_for(words):
    config = VARIANTS[words]
    assert_agrees({axis: config.values[axis] for axis in AXES}, config)


@pytest.mark.parametrize("values", SPELLINGS, ids=str)
def test_so_does_each_spelling(values):
    assert_agrees(values, resolve(Choice(key, value, "here") for key, value in values.items()))


def test_the_recipe_names_every_option_and_pin():
    defaults = recipe_defaults()
    for name, option in options().items():
        if name != "target_platform":
            assert defaults[name] == (option.default if name in AXES else AUTO)
    recipe = parse({}).meta
    for section in (recipe, *recipe["outputs"]):
        if "hold" not in section["build"].get("string", ""):
            assert set(section["build"]["force_use_keys"]) == {*defaults, "target_platform"}


def test_the_digest_of_inputs_covers_all_that_the_recipe_copies():
    sources = parse({}).get_section("source")
    copied = {(project_root() / "recipe" / source["path"]).resolve().name for source in sources}
    assert copied == set(RECIPE_SOURCES)


def test_the_usual_options_and_pins_rank_above_any_others():
    usual = parse({}).build_number()
    arm_pins = {pin.key: pin.value for pin in read_variants(["aarch64"], project_root()).pins}
    assert parse(arm_pins).build_number() == usual
    others = [key for key in options() if key not in AXES]
    for key in (*others, "cxx_compiler_version", "c_stdlib_version", "mkl", "libopencv"):
        assert parse({key: "1"}).build_number() == usual - NUMBERS_PER_RANK, key


def test_the_recipe_stays_data():
    templates = [project_root() / "recipe/meta.yaml", *project_root().glob("recipe/*.jinja")]
    assert sum(path.read_text().count("{%") for path in templates) <= 50


def seen_by_the_build(variables, scratch):
    """Return the variables after conda-build's own script has set them."""
    with mock.patch.dict(os.environ, variables):
        recipe = parse({}, croot=str(scratch), activate=False)
        # Each parse sees the values of the one before, and must not escape them again.
        recipe.parse_again(allow_no_other_outputs=True)
        script, _ = write_build_scripts(recipe, "env -0", "")
    listing = run("env", "-i", "bash", script).stdout
    return dict(entry.split("=", 1) for entry in listing.split("\0") if entry)


def test_the_variables_of_settings_and_proxies_reach_the_build(tmp_path):
    passed = [name for row in SETTINGS.values() for name in row.variables if name != "CONDA_PREFIX"]
    passed += ["https_proxy", "no_proxy", "CCACHE_MAXSIZE", "PIP_INDEX_URL", "MXFORGE_CACHE"]
    seen = seen_by_the_build(dict.fromkeys([*passed, "OTHER", "PWD"], "x"), tmp_path)
    assert {name for name in seen if seen[name] == "x"} == {*passed, "MXFORGE_START"}


def test_a_variable_stays_text(tmp_path):
    texts = ["a $HOME `id` \\ \"q\" 'r' ü", "p # [win]", "$(id)=${x} # [linux]", "{{ 1 }}: *a\n$b"]
    variables = {f"MXFORGE_TEXT_{number}": text for number, text in enumerate(texts)}
    seen = seen_by_the_build(variables | {"PWD": texts[0]}, tmp_path)
    assert {name: seen[name] for name in variables} == variables
    assert seen["MXFORGE_START"] == texts[0]
