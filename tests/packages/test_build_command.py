"""How `mxforge build` fails."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mxforge.support.paths import project_root
from standin import shared_tree
from support.apache import apache_package
from support.commands import assert_refused, mxforge, run


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gpu", "prebuilt"], "'gpu' is neither a variant nor a file"),
        (["cpu", "cuda11", "prebuilt"], "conflicts with device=cuda11"),
        (["prebuilt", "large.yaml"], "int64_tensors=true (in large.yaml, line 1) cannot be"),
        (["--output-folder", "large.yaml/dist"], "not a writable folder"),
    ],
)
def test_bad_input_is_one_message_and_starts_nothing(tmp_path, arguments, message):
    (tmp_path / "large.yaml").write_text("int64_tensors: true\n")
    variables = {"MXFORGE_CACHE": tmp_path / "cache", "CONDA_BLD_PATH": None}
    result = mxforge("build", *arguments, cwd=tmp_path, env=variables, check=False)
    assert_refused(result, message)
    assert len(result.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["large.yaml"]


def test_a_loop_of_links_is_one_message(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for words, variables in [
        (["build", "--output-folder", "loop/dist"], {}),
        (["build", "cpu"], {"MXNET_SOURCE": "loop"}),
        (["op-header", "loop", "-o", "op.h"], {}),
        (["bundle", sys.executable, "-o", "loop"], {}),
    ]:
        result = mxforge(*words, cwd=tmp_path, env=variables, check=False)
        assert_refused(result, "loop of symbolic links")


def test_a_bad_source_is_refused_before_conda_installs_anything(tmp_path):
    (tmp_path / "empty").mkdir()
    variables = {"MXNET_SOURCE": "empty", "MXFORGE_CACHE": tmp_path / "cache"}
    assert_refused(mxforge("build", "cpu", cwd=tmp_path, env=variables, check=False), "empty")
    assert not (tmp_path / "cache/logs").exists()


def test_a_failed_build_names_its_cause_and_log_and_keeps_the_channel(tmp_path):
    (tmp_path / "pin.yaml").write_text("cxx_compiler_version: 999\n")
    earlier = tmp_path / "dist/noarch/repodata.json"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("{}")
    result = mxforge("build", "prebuilt", "pin.yaml", cwd=tmp_path, check=False)
    assert_refused(result, "gxx_linux-64", "999")
    log = Path(re.search(r"log is in (.+)", result.stderr)[1])
    assert "999" in log.read_text()
    assert [path.read_text() for path in tmp_path.glob("dist/*/*")] == ["{}"]


@pytest.fixture
def no_network():
    """Variables that send every request to a port of our own, on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        proxy = f"http://me:sesame@127.0.0.1:{unused.getsockname()[1]}"
        names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
        yield {**dict.fromkeys(names, proxy), "no_proxy": None, "NO_PROXY": None}


def test_without_a_network_that_is_the_cause(no_network, tmp_path):
    apache_package()
    variables = {**no_network, "CONDA_LOCAL_REPODATA_TTL": "0", "CONDA_REMOTE_MAX_RETRIES": "0"}
    result = mxforge("build", cwd=tmp_path, env=variables, check=False)
    assert_refused(result, "cannot reach its channel", "--offline")
    assert "sesame" not in Path(re.search(r"log is in (.+)", result.stderr)[1]).read_text()


def test_offline_names_what_the_cache_lacks(no_network, tmp_path):
    variables = {**no_network, "MXFORGE_CACHE": tmp_path, "CONDA_BLD_PATH": None}
    result = mxforge("build", "--offline", cwd=tmp_path, env=variables, check=False)
    assert_refused(result, "the wheel mxnet 1.9.1", "once without --offline")


@pytest.mark.slow
def test_a_second_build_works_offline_and_makes_the_same_files_elsewhere(
    channel, no_network, tmp_path
):
    copy = shutil.copytree(channel, tmp_path / "dist")
    variables = no_network | {"CONDA_BLD_PATH": tmp_path / "another-and-longer-root"}
    result = mxforge("build", "--offline", cwd=tmp_path, env=variables, umask=0o077)
    assert "already has these packages" in result.stderr
    assert "other files" not in result.stderr
    assert run("diff", "--recursive", channel, copy).stdout == ""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_build_leaves_no_process_and_no_work_folder(tmp_path, how):
    command = [sys.executable, project_root() / "bin/mxforge", "build", "cpu"]
    variables = {"CONDA_BLD_PATH": str(tmp_path), "MXNET_SOURCE": str(shared_tree())}
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=os.environ | variables,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job would hand on that it ignores the signal.
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as build:
        first_line = build.stderr.readline()
        while build.poll() is None and not list(tmp_path.glob("*/root/*")):
            time.sleep(0.05)
        children = psutil.Process(build.pid).children(recursive=True)
        build.send_signal(how)
        assert build.communicate()[1].endswith("mxforge: interrupted\n")
    assert "takes hours" in first_line and "mxforge build cpu prebuilt" in first_line
    assert children and not psutil.wait_procs(children, timeout=5)[1]
    assert not list(tmp_path.iterdir())


def test_plain_conda_build_prints_no_password(tmp_path):
    variables = {"CCACHE_REMOTE_STORAGE": "redis://sesame@127.0.0.1", "PYTHONWARNINGS": None}
    words = ("conda", "build", "recipe", "--croot", tmp_path)
    (tmp_path / "bad.yaml").write_text("cxx_compiler_version: 999\n")
    command = (project_root() / "run", *words, "-m", tmp_path / "bad.yaml")
    result = run(*command, cwd=project_root(), env=variables, check=False)
    assert "999" in result.stderr and "sesame" not in result.stdout + result.stderr
