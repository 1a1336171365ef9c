"""Every kind of model that Python exports gives Python's outputs, by the route that suits it."""

from pathlib import Path

import pytest

from support.apache import apache_package
from support.commands import run
from support.cpp import compile_program

FUSED = "planned and fused"
ROUTES = {
    **dict.fromkeys(["resnet18_v2", "mobilenetv2_0.25", "squeezenet1.1", "bottlenecks"], FUSED),
    **dict.fromkeys(["lstm", "gru", "embedding", "no-gradient", "histogram"], FUSED),
    **dict.fromkeys(["numpy", "numpy-scalar", "outputs", 'odd "names"'], FUSED),
    **dict.fromkeys(["tied", "softmax-of-image", "residual"], FUSED),
    **dict.fromkeys(["float64", "folded", "int8", "sparse-input"], "planned"),
    **dict.fromkeys(["foreach", "cond", "while"], "is control flow"),
    **dict.fromkeys(["mask", "numpy-nonzero"], "has a shape that depends on the data"),
    **dict.fromkeys(["csr", "row_sparse"], "is sparse"),
    **dict.fromkeys(["weights-as-inputs", "computed-weights"], "has weights that may change"),
    "int8-uncalibrated": "is quantized without calibration",
}
ROUNDING = 1e-4


def compare(program, folder, mode="default", pattern="*", env=None, unmended=False):
    """Return each model's route, once all have been found to agree with Python."""
    files = sorted(folder.glob(f"{pattern}-calls.params"))
    names = [file.name.removesuffix("-calls.params") for file in files]
    result = run(program("compare", unmended), mode, *names, cwd=folder, env=env)
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert [row[0] for row in rows] == names != []
    assert [row for row in rows if not float(row[2]) < ROUNDING] == [], result.stderr
    return {name: route for name, route, _ in rows}


@pytest.mark.parametrize("mode", ["default", "lowest-latency"])
def test_models_agree_with_python_in_one_process(program, models, mode):
    routes = compare(program, models, mode)
    assert {name: routes[name][-len(end) :] for name, end in ROUTES.items()} == ROUTES


@pytest.mark.parametrize("mode", ["default", "unfused"])
def test_models_agree_on_apaches_own_library(program, models, mode):
    compare(program, models, mode, unmended=True)


@pytest.mark.parametrize("mode", ["", "unfused", "lowest-latency"])
@pytest.mark.parametrize("name", ["residual", "int8-sliced"])
def test_slices_on_two_lanes_agree_with_python(program, models, name, mode):
    compare(program, models, f"two-threads {mode}", name, env={"OMP_WAIT_POLICY": "passive"})


@pytest.mark.parametrize("conversion", ["stored", "cast", "everywhere"])
@pytest.mark.parametrize("instructions", ["ALL", "AVX2"])
def test_bfloat16_is_fused_and_near_float32_or_refused(program, models, conversion, instructions):
    command = (program("compare"), "beside-float32", f"bfloat16-{conversion}")
    result = run(*command, cwd=models, env={"DNNL_MAX_CPU_ISA": instructions})
    _, route, error = result.stdout.split("\t")
    if instructions == "ALL" and "avx512bw" in Path("/proc/cpuinfo").read_text():
        assert route == FUSED
        assert ROUNDING < float(error) < 0.012
    else:
        assert "bfloat16, which needs a processor with AVX-512" in result.stderr


@pytest.mark.parametrize("mode", ["", "unfused", "lowest-latency", "unfused lowest-latency"])
def test_overlapping_calls_agree_with_python(program, models, mode):
    compare(program, models, f"crowded {mode}")


def test_fusion_can_be_switched_off(program, models):
    assert FUSED not in compare(program, models, "unfused").values()
    library_switch = {"MXNET_SUBGRAPH_BACKEND": "NONE"}
    assert compare(program, models, pattern="small", env=library_switch) == {"small": "planned"}


@pytest.mark.slow
def test_many_more_random_graphs(program, export):
    for unmended in (False, True):
        compare(program, export(3000), pattern="random-*", unmended=unmended)


@pytest.mark.slow
def test_a_library_without_onednn(models, tmp_path):
    library = apache_package("1.5.1")
    source = Path(__file__).parent / "programs/compare.cpp"
    older = compile_program(source, tmp_path / "compare", f"-Wl,-rpath,{library}")
    for name in ("small", "lstm", "mobilenetv2_0.25", "no-gradient"):
        assert compare(lambda *_: older, models, pattern=name) == {name: "planned"}
