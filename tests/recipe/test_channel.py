"""A channel's promises, with real clients and tiny packages that have the recipe's metadata."""

import json
import shutil
import signal
import stat
import sys
import zipfile
from functools import cache

import pytest

from mxforge.conda import channel as channels
from mxforge.conda.channel import install_command, publish
from mxforge.conda.numbering import inputs_digest, least_build_number
from mxforge.conda.work_folder import kept_unless_published, work_folder
from mxforge.config import Choice, resolve
from mxforge.config.variants import canonical_variant
from mxforge.support.errors import MxforgeError
from mxforge.support.files import files_under, sha256_of
from mxforge.support.paths import project_root
from support.commands import run
from support.packages import PACKAGES, scratch_root, write_channel, write_packages
from support.recipe import index_records, render

each_client = pytest.mark.parametrize(
    "client", ["micromamba", pytest.param("conda", marks=pytest.mark.slow)]
)
PREBUILT = {"origin": "prebuilt"}
FORK = {"origin": "source"}
# These are the records of mxforge 0.2, whose Python package accepted any library.
RELEASED = [
    {"name": name, "version": "1.9.1", "build": build, "subdir": subdir, "depends": depends}
    | {"build_number": int(build.rpartition("_")[2])}
    for name, build, subdir, depends in [
        ("libmxnet", "cpu_openblas_prebuilt_he2c3b4f_751", "linux-64", []),
        ("mxnet", "py_prebuilt_1", "noarch", ["libmxnet 1.9.1.*"]),
    ]
]
# It dies just before its Nth change to the channel: a file's renaming, or a run of `conda index`.
KILLED_PUBLISHER = """
import os, signal, sys
from pathlib import Path
from mxforge.conda.channel import publish
steps_left = int(sys.argv[3])
def count(event, arguments):
    global steps_left
    if event in ("os.rename", "subprocess.Popen"):
        steps_left -= 1
        if steps_left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
publish(Path(sys.argv[1]), Path(sys.argv[2]), "new")
"""


def variant_of(values):
    return canonical_variant(resolve(Choice(*pair, "here") for pair in values.items()), [])


@cache
def records(number, **values):
    variables = {"MXFORGE_BUILD_NUMBER": str(number)}
    return index_records(render(scratch=scratch_root() / "render", variables=variables, **values))


def built(folder, values, content, number=0):
    """Return a folder such as conda-build leaves."""
    write_packages(folder, records(number, **values), content, variant_of(values))
    return folder


@pytest.fixture
def build(tmp_path):
    """Do as `mxforge build` does to the channel dist, for sources that hold `content`."""

    def publish_build(values, content):
        number = least_build_number(tmp_path / "dist", variant_of(values), content)
        shutil.rmtree(tmp_path / "built", ignore_errors=True)
        return publish(
            built(tmp_path / "built", values, content, number), tmp_path / "dist", content
        )

    return publish_build


@pytest.fixture
def unindexed(monkeypatch):
    """Leave out `conda index`, which takes a second, where no client reads the channel."""
    monkeypatch.setattr(channels, "_index", lambda *_: None)


def install(client, folder, *specs, command="create", channel=None):
    """Return the text of each package's file, in the environment `folder`/env."""
    sources = ("--override-channels", "--channel", (channel or folder / "dist").as_uri())
    variables = {"CONDA_PKGS_DIRS": folder / "pkgs", "MAMBA_LOCAL_REPODATA_TTL": "0"}
    run(client, command, "--yes", "--prefix", folder / "env", *sources, *specs, env=variables)
    return {path.name: path.read_text() for path in folder.glob("env/share/*")}


def checksums(folder):
    return {name: sha256_of(path) for name, path in files_under(folder).items()}


@each_client
def test_after_a_kill_at_any_step_a_client_gets_the_old_build_or_the_new(build, tmp_path, client):
    build(PREBUILT, "old")
    new = built(tmp_path / "new", PREBUILT, "new", number=40)
    outcomes = []
    for step in range(len(PACKAGES) + 3):
        folder = tmp_path / str(step)
        channel = shutil.copytree(tmp_path / "dist", folder / "dist")
        words = (sys.executable, "-c", KILLED_PUBLISHER, new, channel, step)
        publisher = run(*words, cwd=project_root() / "site_scons", check=False, umask=0o077)
        assert publisher.returncode in (0, -signal.SIGKILL), publisher.stderr
        outcomes.append(set(install(client, folder, *PACKAGES).values()))
    assert outcomes == [{"old"}] * (len(PACKAGES) + 2) + [{"new"}]

    assert all(path.stat().st_mode & stat.S_IROTH for path in channel.glob("*/[!.]*"))

    # The next run completes one that was killed half-way, under the same number.
    channel = tmp_path / "2/dist"
    assert least_build_number(channel, variant_of(PREBUILT), "new") == 40
    publish(new, channel, "new")
    assert set(install(client, tmp_path, *PACKAGES, channel=channel).values()) == {"new"}
    assert not list(channel.glob("*/.*.part"))


@each_client
def test_a_lock_file_outlives_later_builds_and_an_unchanged_one_changes_nothing(
    build, tmp_path, client
):
    lines = [f"{path.as_uri()}#{sha256_of(path)}" for path in build(PREBUILT, "first")]
    (tmp_path / "lock.txt").write_text("\n".join(["@EXPLICIT", *lines]))
    build(FORK, "fork")
    before = checksums(tmp_path / "dist")
    build(PREBUILT, "first")
    assert checksums(tmp_path / "dist") == before

    build(PREBUILT, "second")
    assert set(install(client, tmp_path, "--file", tmp_path / "lock.txt").values()) == {"first"}
    assert set(
        install(client, tmp_path / "new", *PACKAGES, channel=tmp_path / "dist").values()
    ) == {"second"}


@pytest.fixture(scope="module")
def mixed_channel(tmp_path_factory):
    """Each package's file names its origin. The fork has been built more often."""
    channel = tmp_path_factory.mktemp("mixed")
    write_packages(channel, RELEASED, "released")
    write_packages(channel, records(0, **PREBUILT), "prebuilt")
    write_packages(channel, records(9, **FORK), "source")
    write_packages(channel, records(0, device="cuda11"), "source on a GPU")
    write_channel(channel, [])
    return channel


@each_client
@pytest.mark.parametrize(
    ("specs", "origin"),
    [
        (["mxnet"], "prebuilt"),
        (["mxnet", "libmxnet=*=*_source_*"], "source"),
        (["mxnet=*=py_source_*"], "source"),
        (["mxnet", "libmxnet-gpu"], "source on a GPU"),
    ],
)
def test_python_and_the_library_come_from_one_build(mixed_channel, tmp_path, client, specs, origin):
    assert set(install(client, tmp_path, *specs, channel=mixed_channel).values()) == {origin}


@each_client
@pytest.mark.parametrize(
    ("command", "spec", "origin"),
    [("update", "--all", "prebuilt"), ("install", "libmxnet=*=cpu_*_source_*", "source")],
)
def test_an_environment_of_released_packages_moves_on_whole(
    mixed_channel, tmp_path, client, command, spec, origin
):
    write_packages(tmp_path / "dist", RELEASED, "released")
    for subdir in ("linux-64", "noarch"):
        index = json.loads((mixed_channel / subdir / "repodata.json").read_text())
        released = {path.name for path in tmp_path.glob(f"dist/{subdir}/*")}
        index["packages.conda"] = {name: index["packages.conda"][name] for name in released}
        shutil.copytree(mixed_channel / subdir, tmp_path / "dist" / subdir, dirs_exist_ok=True)
        (tmp_path / "dist" / subdir / "repodata.json").write_text(json.dumps(index))
    assert set(install(client, tmp_path, "mxnet").values()) == {"released"}
    shutil.copytree(mixed_channel, tmp_path / "dist", dirs_exist_ok=True, copy_function=shutil.copy)
    assert set(install(client, tmp_path, spec, command=command).values()) == {origin}


def test_the_number_rises_only_with_a_change_to_that_flavour(build, unindexed):
    def number(values, content):
        return int(build(values, content)[0].stem.rpartition("_")[2]) % 50

    first = number(FORK, "a")
    assert number(PREBUILT, "b") == first
    assert number(FORK, "a") == first
    assert number(FORK | {"debug": "true"}, "a") == first
    assert number(FORK | {"debug": "true"}, "b") == first + 1
    assert number(FORK, "a") == first
    assert number(FORK, "b") == first + 1
    # Those who have "b" must get "a" again.
    assert number(FORK, "a") == first + 2


def test_a_released_build_is_outnumbered(tmp_path):
    often_built = RELEASED[0] | {"build": "cpu_openblas_prebuilt_he2c3b4f_757"}
    write_packages(tmp_path, [often_built])
    assert least_build_number(tmp_path, variant_of(PREBUILT), "inputs") == 8


def test_a_full_or_damaged_channel_is_refused(tmp_path):
    write_packages(tmp_path, [RELEASED[0] | {"build": "cpu_openblas_prebuilt_h0_799"}])
    with pytest.raises(MxforgeError, match="all 49 build numbers"):
        least_build_number(tmp_path, variant_of(PREBUILT), "inputs")
    next(tmp_path.glob("*/*.conda")).write_text("cut off")
    with pytest.raises(MxforgeError, match="is damaged"):
        least_build_number(tmp_path, variant_of(PREBUILT), "inputs")


def test_other_files_never_take_a_published_name(build, unindexed, tmp_path, capsys):
    build(PREBUILT, "a")
    before = checksums(tmp_path / "dist")
    rival = built(tmp_path / "rival", PREBUILT, "b")
    with pytest.raises(MxforgeError, match="holds another build"):
        publish(rival, tmp_path / "dist", "b")
    publish(rival, tmp_path / "dist", "a")
    assert "same sources as this build but other files" in capsys.readouterr().err
    assert checksums(tmp_path / "dist") == before


def test_a_wheel_is_replaced_only_by_one_with_other_files(unindexed, tmp_path):
    def published(text, year):
        (tmp_path / "built/wheels").mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(tmp_path / "built/wheels/mxnet.whl", "w") as wheel:
            wheel.writestr(zipfile.ZipInfo("file", (year, 1, 1, 0, 0, 0)), text)
        return publish(tmp_path / "built", tmp_path / "dist", "")[0].read_bytes()

    assert published("a", 2020) == published("a", 2021) != published("b", 2020)


def test_a_failure_to_publish_keeps_the_finished_packages(tmp_path, capsys):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/noarch").write_text("in the way")
    root = tmp_path / "root"
    with pytest.raises(MxforgeError, match="cannot write"), work_folder(root) as folder:
        finished = checksums(built(folder / "channel", PREBUILT, "a"))
        with kept_unless_published(folder / "channel", root) as kept:
            publish(kept, tmp_path / "dist", "a")
    assert f"kept in {kept}" in capsys.readouterr().err
    assert checksums(kept) == finished


def test_a_later_build_removes_the_folder_of_a_killed_one_but_not_of_a_running_one(tmp_path):
    script = """
import os, pathlib, sys
from mxforge.conda.work_folder import work_folder
with work_folder(pathlib.Path(sys.argv[1])):
    os._exit(0)
"""
    with work_folder(tmp_path) as running:
        run(sys.executable, "-c", script, tmp_path, cwd=project_root() / "site_scons")
        assert len(list(tmp_path.iterdir())) == 2
        with work_folder(tmp_path) as later:
            assert set(tmp_path.iterdir()) == {running, later}


def test_an_edit_to_a_fork_changes_the_inputs_and_bytecode_does_not(tmp_path):
    digests = []
    for text in ("one", "two", "one"):
        (tmp_path / "a.cc").write_text(text)
        digests.append(inputs_digest(tmp_path))
        (tmp_path / "__pycache__").mkdir(exist_ok=True)
        (tmp_path / "__pycache__/a.pyc").touch()
    assert digests[0] == digests[2] != digests[1]


def test_the_printed_command_holds_the_flavour(tmp_path):
    names = ["libmxnet-gpu-1.9.1-hold_1", "mxnet-cpp-dev-1.9.1-cuda11_x_1", "libmxnet-1.9.1-x_1"]
    command = install_command(tmp_path, [tmp_path / f"{name}.conda" for name in names])
    assert command.endswith(" mxnet-cpp-dev=1.9.1=cuda11_x_1 libmxnet-gpu")
