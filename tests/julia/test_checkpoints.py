"""Checkpoints pass between Julia and the other frontends, which serve as its oracles."""

import struct
from array import array
from pathlib import Path

import pytest

from support.cpp import compile_program

pytestmark = pytest.mark.slow

PROGRAMS = Path(__file__).with_name("programs")


def floats(path):
    return list(array("f", path.read_bytes()))


def test_pythons_checkpoints_give_pythons_numbers(activated, tmp_path):
    activated("python", PROGRAMS / "convolutional.py", "save")
    activated("julia", PROGRAMS / "convolutional.jl", "predict")
    for model in ("module", "gluon"):
        expected = floats(tmp_path / f"{model}.python")
        assert floats(tmp_path / f"{model}.julia") == pytest.approx(expected, abs=1e-5)


def test_julia_trains_as_python_does_and_the_others_read_the_result(activated, tmp_path):
    activated("python", PROGRAMS / "convolutional.py", "save")
    activated("julia", PROGRAMS / "convolutional.jl", "train")
    activated("python", PROGRAMS / "convolutional.py", "train")
    predictor = compile_program(PROGRAMS / "predict.cpp", tmp_path / "predict")
    for optimizer in ("sgd", "adam"):
        ours = floats(tmp_path / f"{optimizer}.julia")
        assert ours != pytest.approx(floats(tmp_path / "module.python"), abs=1e-2)
        assert floats(tmp_path / f"{optimizer}.python") == pytest.approx(ours, abs=1e-3)
        assert floats(tmp_path / f"{optimizer}.loaded") == pytest.approx(ours, abs=1e-5)
        printed = activated(predictor, optimizer).stdout
        assert list(map(float, printed.split())) == pytest.approx(ours, abs=1e-5)


def test_arrays_of_older_releases_and_of_a_gpu_are_read(activated, tmp_path):
    headers = [
        struct.pack("<I2I", 2, 1, 2),
        struct.pack("<II2q", 0xF993FAC8, 2, 1, 2),
        struct.pack("<IiI2q", 0xF993FAC9, 0, 2, 1, 2),
        struct.pack("<IiI2q", 0xF993FAC9, 1, 2, 1, 2),
        struct.pack("<IiI2q", 0xF993FACA, 0, 2, 1, 2),
        struct.pack("<IiI2q", 0xF993FAC9, 0, 2, 2**40, 2**40),
    ]
    on_gpu_7 = struct.pack("<3i2f", 2, 7, 0, 1.5, 2.5)
    for epoch, header in enumerate(headers):
        contents = struct.pack("<3Q", 0x112, 0, 1) + header + on_gpu_7 + struct.pack("<2Q", 1, 5)
        (tmp_path / f"model-{epoch:04}.params").write_bytes(contents + b"arg:w")
    script = """
        using MXNet, Test
        mx.save_checkpoint(mx.Variable(:w), Dict(), Dict(), "model", 9)
        weight(epoch) = copy(mx.load_checkpoint("model", epoch)[2][:w])
        @test_throws "sparse" weight(3)
        @test_throws "NumPy mode" weight(4)
        @test_throws "damaged" weight(5)
        foreach(println ∘ weight, 0:2)
    """
    assert activated("julia", "-e", script).stdout == "Float32[1.5; 2.5;;]\n" * 3
