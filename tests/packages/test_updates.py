"""What `update` does to an environment, with real conda and micromamba."""

import itertools
import shlex
import shutil

import pytest

from mxforge.support.paths import project_root
from support.commands import mxforge, run
from support.packages import NATIVE, write_channel
from support.recipe import index_records, render

pytestmark = pytest.mark.slow

each_client = pytest.mark.parametrize("client", ["conda", "micromamba"])
VARIANTS = [
    {"origin": "prebuilt"},
    {"origin": "prebuilt", "device": "cuda11"},
    {"origin": "prebuilt", "blas": "mkl"},
    {"device": "cuda11"},
    {"device": "cuda11", "cuda_arch": "90"},
]


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """The recipe's own metadata at two build numbers, later builds with later timestamps."""
    times, scratch = itertools.count(1_700_000_000_000, 1000), tmp_path_factory.mktemp("render")

    def records(number):
        for values in VARIANTS:
            outputs = render(scratch=scratch, variables={"MXFORGE_BUILD_NUMBER": number}, **values)
            for record in index_records(outputs):
                if record["name"].startswith("libmxnet"):
                    yield record | {"timestamp": next(times)}

    return list(records("48")), list(records("49"))


def installed_builds(prefix):
    return dict(path.stem.rsplit("-", 2)[::2] for path in prefix.glob("conda-meta/*mxnet*.json"))


@each_client
@pytest.mark.parametrize(
    ("specs", "flavour"),
    [
        (["libmxnet"], "cpu_openblas_prebuilt"),
        (["libmxnet-gpu"], "cuda11_openblas_prebuilt"),
        (["libmxnet-mkl"], "cpu_mkl_prebuilt"),
    ],
)
def test_an_update_brings_the_new_build_of_the_same_flavour(
    releases, tmp_path, client, specs, flavour
):
    channel, prefix = tmp_path / "channel", tmp_path / "env"
    common = ("--yes", "--prefix", prefix, "--override-channels", "--channel", channel.as_uri())
    variables = {"CONDA_PKGS_DIRS": tmp_path / "pkgs", "MAMBA_LOCAL_REPODATA_TTL": "0"}
    write_channel(channel, releases[0])
    run(client, "create", *common, *specs, env=variables)
    before = installed_builds(prefix)["libmxnet"]
    write_channel(channel, releases[1])
    run(client, "update", *common, "--all", env=variables)
    after = installed_builds(prefix)["libmxnet"]
    assert before.startswith(flavour) and after.startswith(flavour)
    assert int(after.rpartition("_")[2]) == int(before.rpartition("_")[2]) + 1


@each_client
def test_a_later_build_with_other_options_does_not_win(releases, tmp_path, client):
    write_channel(tmp_path / "channel", releases[0])
    run(
        *(client, "create", "--yes", "--prefix", tmp_path / "env", "--override-channels"),
        *("--channel", (tmp_path / "channel").as_uri(), "libmxnet=*=cuda11_*_source_*"),
        env={"CONDA_PKGS_DIRS": tmp_path / "pkgs"},
    )
    default, custom = (row["build"] for row in releases[0] if "_source_" in row["build"])
    assert installed_builds(tmp_path / "env")["libmxnet"] == default != custom


def test_the_packages_of_the_first_release_are_updated(tmp_path):
    old, channel = tmp_path / "old", tmp_path / "channel"
    run("git", "clone", "--shared", project_root(), old)
    run("git", "-C", old, "checkout", "40dff14")
    run("python", old / "bin/mxforge", "build", "--no-test", "--output-folder", channel)
    common = ("--yes", "--override-channels", "-c", channel.as_uri(), "-c", "conda-forge")
    for client in ("conda", "micromamba"):
        run(client, "create", "--prefix", tmp_path / client, *common, *NATIVE, "mxnet")
    shutil.copytree(tmp_path / "conda", tmp_path / "printed", symlinks=True)

    printed = mxforge("build", "--no-test", "--output-folder", channel).stdout.splitlines()[-1]
    run(*shlex.split(printed), "--yes", "--prefix", tmp_path / "printed")
    for client in ("conda", "micromamba"):
        run(client, "update", "--prefix", tmp_path / client, *common, "--all")
        assert installed_builds(tmp_path / client)["mxnet"] != "py_prebuilt_0"
        assert "accuracy" in run(tmp_path / client / "bin/mxnet-example-mlp").stdout.lower()
    for name in ("conda", "micromamba", "printed"):
        builds = installed_builds(tmp_path / name)
        numbers = {builds[package].rpartition("_")[2] for package in NATIVE}
        assert numbers == {printed.rpartition("_")[2]}
