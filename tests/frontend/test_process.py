"""First calls, exits, memory and servers: what only a whole process can show."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

from support.commands import run
from support.cpp import compile_program

PROGRAMS = Path(__file__).parent / "programs"
QUIET = {"MXNET_SUBGRAPH_VERBOSE": "0", "OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="module")
def program(precompiled, tmp_path_factory):
    output = tmp_path_factory.mktemp("process") / "process"
    return compile_program(PROGRAMS / "process.cpp", output, *precompiled)


@pytest.mark.parametrize("name", ["MakeLoss", "Crop"])
def test_a_legacy_operator_works_as_the_first_call(program, name):
    assert run(program, "operator", name).stdout == "n\n"


def test_a_graph_with_a_legacy_operator_loads_as_the_first_call(program, tmp_path):
    nodes = [
        {"op": "null", "name": "x", "inputs": []},
        {"op": "MakeLoss", "name": "loss", "inputs": [[0, 0, 0]]},
    ]
    graph = tmp_path / "graph.json"
    graph.write_text(json.dumps({"nodes": nodes, "arg_nodes": [0], "heads": [[1, 0, 0]]}))
    assert run(program, "load", graph).stdout == "loss\n"


def test_memory_is_flat_over_ten_thousand_binds(program):
    growth_in_kilobytes = int(run(program, "bind", env=QUIET).stdout)
    assert growth_in_kilobytes < 500


def test_a_server_runs_the_optimizer_that_a_worker_sends(program):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    cluster = {
        **QUIET,
        "DMLC_PS_ROOT_URI": "127.0.0.1",
        "DMLC_NODE_HOST": "127.0.0.1",
        "DMLC_PS_ROOT_PORT": str(port),
        "DMLC_NUM_SERVER": "1",
        "DMLC_NUM_WORKER": "1",
    }
    others = [
        subprocess.Popen([program, "distributed"], env={**os.environ, **cluster, "DMLC_ROLE": role})
        for role in ("scheduler", "server")
    ]
    try:
        worker = run(program, "distributed", env={**cluster, "DMLC_ROLE": "worker"}, timeout=120)
        assert worker.stdout == "[9, 18, ]\n"
        assert [other.wait(60) for other in others] == [0, 0]
    finally:
        for other in others:
            other.kill()
            other.wait()


def test_objects_and_shared_libraries_share_one_registry(tmp_path):
    hidden = ("-fvisibility=hidden", "-fvisibility-inlines-hidden")
    plugin = tmp_path / "libplugin.so"
    compile_program(PROGRAMS / "plugin.cpp", plugin, *hidden, "-shared", "-fPIC")
    sources = [PROGRAMS / "host.cpp", PROGRAMS / "plugin.cpp", plugin]
    host = compile_program(sources, tmp_path / "host", *hidden, "-DLINKED_IN")
    assert run(host).stdout == "from_object from_library 1\n"
