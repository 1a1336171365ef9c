import shutil

import pytest

from mxforge.support.paths import project_root
from support.commands import assert_refused, run


@pytest.fixture
def bare_machine(tmp_path):
    """The variables of a machine with a shell's basic programs and no conda client."""
    (tmp_path / "bin").mkdir()
    for name in ("bash", "cksum", "cut", "dirname", "head", "mkdir", "rm", "touch"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    cache = tmp_path / "cache"
    return {"PATH": tmp_path / "bin", "MXFORGE_CACHE": cache, "CONDA_EXE": None, "MAMBA_EXE": None}


def test_without_a_client_it_says_what_to_install(bare_machine):
    result = run(project_root() / "run", "true", env=bare_machine, check=False)
    assert_refused(result, "no conda client", "micromamba")


def test_a_failed_set_up_is_not_taken_for_a_finished_one(bare_machine):
    (bare_machine["PATH"] / "conda").symlink_to(shutil.which("false"))
    for _ in range(2):
        result = run(project_root() / "run", "bash", "-c", ":", env=bare_machine, check=False)
        assert_refused(result, "could not create the tool environment")


def test_arguments_and_status_pass_through():
    script = 'printf "%s|" "$@"; exit 7'
    result = run(project_root() / "run", "bash", "-c", script, "-", "a b", "$x", check=False)
    assert (result.stdout, result.returncode) == ("a b|$x|", 7)


def test_the_users_condarc_is_read_on_top_of_ours(tmp_path):
    (tmp_path / "condarc").write_text("remote_max_retries: 17\n")
    words = ("conda", "config", "--show", "remote_max_retries", "channel_priority")
    shown = run(project_root() / "run", *words, env={"CONDARC": tmp_path / "condarc"}).stdout
    assert "remote_max_retries: 17" in shown and "channel_priority: strict" in shown
