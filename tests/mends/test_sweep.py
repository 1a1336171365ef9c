"""The oneDNN operators and their fusions, against the library's plain kernels."""

import json
from pathlib import Path

import pytest

SWEEP = Path(__file__).with_name("sweep.py")
WITHOUT_ONEDNN = {"MXNET_MKLDNN_ENABLED": "0", "MXNET_SUBGRAPH_BACKEND": "NONE"}
CASES_PER_SEED = 17 * 4


def verdict(python, oracle, folder, *arguments, env=None):
    oracle(SWEEP, folder / "oracle", *arguments, env=WITHOUT_ONEDNN, timeout=1800)
    python(SWEEP, folder / "oracle", *arguments, env=env, timeout=1800)
    return json.loads((folder / "oracle.json").read_text())


@pytest.mark.parametrize(
    ("seeds", "threads"), [(15, 1), pytest.param(300, 2, marks=pytest.mark.slow)]
)
def test_every_rank_option_and_request_gives_the_plain_numbers(
    ours, apaches, tmp_path, seeds, threads
):
    variables = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    found = verdict(ours, apaches, tmp_path, str(seeds), env=variables)
    assert found["faults"] == []
    assert found["compared"] > 0.9 * seeds * CASES_PER_SEED


def test_the_sweep_finds_the_faults_of_apaches_library(apaches, tmp_path):
    faults = verdict(apaches, apaches, tmp_path, "15", "dense")["faults"]
    assert any("gradient fullyconnected0_bias" in fault for fault in faults)
    assert any("after a new fullyconnected0_weight" in fault for fault in faults)
