import codecs

import pytest

from mxforge.config import resolve
from mxforge.config.variants import MAX_FILE_BYTES, known_variants, read_variants
from mxforge.support.errors import MxforgeError


def values(tmp_path, *words):
    return {choice.key: choice.value for choice in read_variants(words, tmp_path).choices}


def test_overlays_merge_in_any_order_and_letter_case(tmp_path):
    expected = {"device": "cuda11", "blas": "mkl", "origin": "prebuilt"}
    assert values(tmp_path, "cuda11", "mkl", "prebuilt") == expected
    assert values(tmp_path, "Prebuilt", "MKL", "cuda11", "mkl") == expected


@pytest.mark.parametrize("name", known_variants())
def test_each_variant_sets_one_axis(tmp_path, name):
    assert len(values(tmp_path, name)) == 1


def test_two_overlays_on_one_axis_name_both_files(tmp_path):
    with pytest.raises(MxforgeError, match=r"variants/cpu\.yaml.*conflicts.*variants/cuda11\.yaml"):
        values(tmp_path, "cpu", "cuda11")


def test_an_unknown_variant_gets_a_suggestion(tmp_path):
    with pytest.raises(MxforgeError, match=r"'cuda-11' is neither.*Did you mean 'cuda11'"):
        values(tmp_path, "cuda-11")


@pytest.mark.parametrize(
    "data",
    [
        b"blas:\r\n  - mkl\r\n",
        codecs.BOM_UTF8 + b"blas:\n  - mkl\n",
        "blas:\r\n  - mkl\r\n".encode("utf-16"),
        b"blas: MKL",
        b"---\n# [a comment]\nblas:\n- 'mkl'  # faster here\n\n",
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "my variant.yaml").write_bytes(data)
    assert resolve(read_variants(["my variant.yaml"], tmp_path).choices).blas == "mkl"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"origin: [prebuilt]\n", r"line 1\) has brackets"),
        (b"blas:\n  - mkl  # [linux]\n", r"line 2\) has brackets.*out of the comment"),
        (b"blas: mkl  # see [1]\n", "out of the comment"),
        (b"cuda_compiler_version: 11.8\n", "Did you mean 'cuda_version'"),
        (b"\norign:\n  - prebuilt\n", r"'orign' \(in v.yaml, line 2\).*Did you mean 'origin'"),
        (b"BLAS: mkl\n", "Did you mean 'blas'"),
        (b"cuda_arch:\n  - 80\n  - 86\n", "exactly one value"),
        (b"blas:\n", "exactly one value"),
        (b"blas: mkl\nblas: openblas\n", "conflicts"),
        (b"blas:\n\t- mkl\n", "not valid YAML.*line 2"),
        (b"", "sets nothing"),
        (b"blas: \xe9\n", "not UTF-8"),
        pytest.param(b"#" * (MAX_FILE_BYTES + 1), "over the limit", id="oversized"),
    ],
)
def test_what_conda_build_would_drop_is_refused(tmp_path, data, message):
    (tmp_path / "v.yaml").write_bytes(data)
    with pytest.raises(MxforgeError, match=message):
        values(tmp_path, "v.yaml")


def test_pins_of_the_recipe_pass_through_unrounded(tmp_path):
    (tmp_path / "v.yaml").write_text("cxx_compiler_version:\n  - 10.40\n")
    variant = read_variants(["v.yaml"], tmp_path)
    assert [(pin.key, pin.value) for pin in variant.pins] == [("cxx_compiler_version", "10.40")]
    assert variant.choices == ()
