"""The recipe as a feedstock, and the workflows."""

import shutil

import pytest
import yaml

from maintenance.matrix import MIGRATION, buildable_variants
from mxforge.config.releases import Archive, releases
from mxforge.support.files import files_under
from mxforge.support.paths import project_root
from support.commands import run
from support.environments import shared_environment
from support.packages import PACKAGES, packages_in, snapshot_of_project

ROOT = project_root()
AXES = ("target_platform", "device", "blas", "origin")


def workflow(name):
    return yaml.safe_load((ROOT / ".github/workflows" / name).read_text())


def test_the_recipe_passes_lint():
    assert "is in fine form" in run("conda", "smithy", "lint", ROOT / "recipe").stdout


def test_the_generated_files_are_current_and_ours_are_kept(tmp_path):
    checkout = snapshot_of_project(tmp_path / "checkout")
    (checkout / MIGRATION).unlink()
    run(checkout / "tools/rerender")
    changes = run("git", "-C", checkout, "status", "--short").stdout
    assert changes == "", "run: ./run tools/rerender"


def test_smithys_matrix_is_the_prebuilt_variants():
    jobs = workflow("conda-build.yml")["jobs"]["build"]["strategy"]["matrix"]["include"]
    files = [ROOT / ".ci_support" / f"{job['CONFIG']}.yaml" for job in jobs]
    rendered = [yaml.safe_load(file.read_text()) for file in files]
    assert sorted([keys[axis][0] for axis in AXES] for keys in rendered) == sorted(
        [getattr(config, axis) for axis in AXES]
        for config in buildable_variants().values()
        if config.origin == "prebuilt"
    )
    assert not any(job["UPLOAD_PACKAGES"] for job in jobs)


def test_the_source_workflow_has_every_source_variant_and_shard():
    jobs = workflow("source.yml")["jobs"]
    expected = {
        " ".join(words): config
        for words, config in buildable_variants().items()
        if config.origin == "source"
    }
    on_windows = {name for name, config in expected.items() if config.target_platform == "win-64"}
    assert set(jobs["windows"]["strategy"]["matrix"]["variant"]) == on_windows
    expected = {name: config for name, config in expected.items() if name not in on_windows}
    assert set(jobs["package"]["strategy"]["matrix"]["variant"]) == set(expected)
    shards = jobs["shard"]["strategy"]["matrix"]
    assert set(shards["variant"]) == {name for name, config in expected.items() if config.use_cuda}
    count = len(shards["shard"])
    assert shards["shard"] == list(range(1, count + 1))
    assert f"--shard ${{{{ matrix.shard }}}}/{count}\\n" in str(jobs["shard"]["steps"])


def test_the_source_workflow_downloads_the_one_archive_once():
    source = workflow("source.yml")
    first = yaml.safe_load((ROOT / "recipe/releases.yaml").read_text())["releases"][0]["archive"]
    archives = {row.archive for row in releases().values() if row.archive}
    assert archives == {Archive(**first)}
    assert "sha256sum --check" in str(source["jobs"].pop("archive"))
    folder = source["env"]["MXNET_SOURCE"].partition("/")[0]
    for job in source["jobs"].values():
        assert "archive" in job["needs"]
        assert {"name": "archive", "path": folder} in [step.get("with") for step in job["steps"]]


def test_each_platform_is_built_on_a_runner_with_its_compilers():
    jobs = workflow("conda-build.yml")["jobs"]["build"]["strategy"]["matrix"]["include"]
    by_platform = {"_".join(job["CONFIG"].split("_")[:2]): job for job in jobs}
    assert by_platform["win_64"]["runs_on"] == ["windows-2022"]
    assert by_platform["linux_aarch64"]["runs_on"] == ["ubuntu-24.04-arm"]
    assert "aarch64" in by_platform["linux_aarch64"]["DOCKER_IMAGE"]


def test_the_workflows_pass_actionlint():
    tools = shared_environment("actionlint", "shellcheck") / "bin"
    workflows = files_under(ROOT / ".github/workflows")
    # conda-smithy's shell fragments are not ours to tidy, and it reads one optional matrix key.
    generated = workflows.pop("conda-build.yml")
    lenient = ["-shellcheck=", "-ignore", '"conda_forge_docker_run_args" is not defined']
    assert run(tools / "actionlint", *lenient, generated).stdout == ""
    ours = run(tools / "actionlint", f"-shellcheck={tools / 'shellcheck'}", *workflows.values())
    assert ours.stdout == ""


@pytest.mark.slow
def test_a_rendered_configuration_builds_as_in_smithys_container(tmp_path):
    feedstock = snapshot_of_project(tmp_path / "feedstock_root")
    recipe = shutil.copytree(feedstock / "recipe", tmp_path / "recipe_root")
    (configuration,) = feedstock.glob(".ci_support/linux_64_*openblas*cpu*.yaml")
    variables = {"FEEDSTOCK_ROOT": feedstock, "CONDA_BLD_PATH": feedstock / "build_artifacts"}
    run("conda", "build", recipe, "-m", configuration, "--suppress-variables", env=variables)
    assert set(packages_in(feedstock / "build_artifacts")) == set(PACKAGES)
