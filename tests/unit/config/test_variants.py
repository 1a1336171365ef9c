import codecs

import pytest

from mxforge.config import resolve
from mxforge.config.variants import MAX_FILE_BYTES, canonical_variant, known_variants, read_variants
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


@pytest.mark.parametrize("word", ["cuda-11", "cuda", "gpu"])
def test_an_unknown_variant_gets_a_suggestion(tmp_path, word):
    with pytest.raises(MxforgeError, match=f"'{word}' is neither.*Did you mean 'cuda11'"):
        values(tmp_path, word)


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
        (b"use_mkldnn: true\n", "Did you mean 'use_onednn'"),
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


def canonical(tmp_path, text):
    (tmp_path / "v.yaml").write_text(text.replace("; ", "\n"))
    variant = read_variants(["v.yaml"], tmp_path)
    return canonical_variant(resolve(variant.choices), variant.pins)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("device: cpu", "blas: AUTO; use_nccl: off; debug: 0; mkl: 2025"),
        ("origin: prebuilt", "origin: Prebuilt; use_onednn: yes; target_platform: linux-64"),
        (
            "device: cuda11",
            "device: cuda11; cuda_version: 11.8; cuda_arch: sm_90+PTX 86 80 70 60 50",
        ),
        ("device: cuda11; cuda_arch: 8.0 9.0", "device: cuda11; cuda_arch: sm_90,80; use_cudnn: 1"),
        (
            "device: cuda11; cuda_version: 11.2",
            "device: cuda11; cuda_version: 11.2; cuda_arch: 50 60 70 80 86+ptx",
        ),
    ],
)
def test_two_spellings_of_one_build_give_one_variant_that_means_the_same(tmp_path, one, other):
    variant = canonical(tmp_path, one)
    assert variant == canonical(tmp_path, other)
    meant = resolve(read_variants(["v.yaml"], tmp_path).choices)
    written = "; ".join(f"{key}: {value}" for key, value in variant.items())
    assert canonical(tmp_path, written) == variant
    assert resolve(read_variants(["v.yaml"], tmp_path).choices).values == meant.values


def test_different_builds_give_different_variants(tmp_path):
    changes = ["debug: off", "debug: on", "cuda_arch: 90", "cuda_version: 11.7", "mkl: 2024"]
    variants = {str(canonical(tmp_path, f"device: cuda11; {change}")) for change in changes}
    assert len(variants) == len(changes)
