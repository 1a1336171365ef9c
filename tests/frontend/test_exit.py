"""A process ends cleanly, whatever handles it holds and wherever it holds them."""

import itertools
from pathlib import Path

import pytest

from support.commands import run
from support.cpp import compile_program

KINDS = ("array", "symbol", "executor", "optimizer", "store", "monitor", "iterator", "predictor")
PLACES = (
    *("global", "filled-later", "local-static", "automatic", "never-deleted"),
    *("main-thread", "ended-thread", "pool-thread"),
)
STATES = ("queued", "queued notify", "idle", "idle notify")


@pytest.fixture(scope="module")
def check_exits(precompiled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exits")
    (folder / "rows.csv").write_text(("1," * 99 + "1\n") * 5000)
    source = Path(__file__).parent / "programs/exits.cpp"
    program = compile_program(source, folder / "exits", *precompiled)
    # glibc then overwrites what is freed, so that a late use fails nearly every time.
    fixed = {"MALLOC_PERTURB_": 165, "MXNET_SUBGRAPH_VERBOSE": 0, "OMP_NUM_THREADS": 1}

    def check(*choices, **variables):
        for case in map(" ".join, itertools.product(*choices)):
            env = {**fixed, **variables, "EXIT_CASE": case}
            result = run(program, env=env, cwd=folder, check=False, timeout=120)
            assert (result.returncode, result.stdout) == (0, "ending\n"), (case, result.stderr)

    return check


@pytest.mark.parametrize("place", PLACES)
def test_every_storage_duration(check_exits, place):
    check_exits([" ".join(KINDS)], [place], ["queued", "idle notify"])


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*KINDS, " ".join(KINDS)])
def test_every_kind_in_every_state(check_exits, kind):
    check_exits([kind], PLACES, STATES, ["return", "exit"])


def test_a_call_of_exit(check_exits):
    kinds, places = ["array", " ".join(KINDS)], ["global", "automatic"]
    check_exits(kinds, places, ["queued exit", "idle exit-on-a-thread", "notify exit-on-a-thread"])


def test_an_error_that_nobody_waited_for(check_exits):
    check_exits(["array global error"], ["queued", "queued notify"])


@pytest.mark.parametrize(
    "engine", [{}, {"MXNET_CPU_WORKER_NTHREADS": 3}, {"MXNET_ENGINE_TYPE": "NaiveEngine"}]
)
def test_a_worker_that_holds_the_last_reference(check_exits, engine):
    check_exits(["optimizer pool-thread"], ["queued", "queued notify"] * 2, **engine)
