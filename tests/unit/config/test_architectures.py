import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxforge.config import Choice, resolve
from mxforge.config.toolkits import Architecture, toolkits
from mxforge.support.errors import MxforgeError
from mxforge.toolchain.nvcc import gencode_flags

CUDA11 = toolkits()["cuda11"]


def parse(text, version="11.8"):
    return CUDA11.parse(text, version, "in my.yaml")


@pytest.mark.parametrize("text", ["80", "8.0", "sm_80", "SM_80", " 8.0;80,sm_80\r\n"])
def test_spellings(text):
    assert parse(text) == (Architecture(80),)


@pytest.mark.parametrize(
    ("device", "version", "newest"),
    [("cuda11", "auto", [90]), ("cuda11", "11.7", []), ("cuda12", "auto", [90])],
)
def test_default_is_upstreams_five_and_hopper_with_ptx_for_the_newest(device, version, newest):
    config = resolve([Choice("device", device, "here"), Choice("cuda_version", version, "here")])
    numbers = [50, 60, 70, 80, 86, *newest]
    assert gencode_flags(config.architectures) == [
        *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in numbers),
        f"-gencode=arch=compute_{numbers[-1]},code=compute_{numbers[-1]}",
    ]


@given(st.lists(st.tuples(st.sampled_from(CUDA11.architectures), st.booleans()), min_size=1))
def test_order_and_repeats_do_not_matter(requests):
    parsed = parse(" ".join(f"{number}{'+PTX' * ptx}" for number, ptx in requests))
    assert [each.number for each in parsed] == sorted({number for number, _ in requests})
    assert {each.number for each in parsed if each.ptx} == {n for n, ptx in requests if ptx}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9.0", "'9.0' needs CUDA 11.8"),
        ("3.0 Auto", "'3.0' is not an architecture of CUDA 11, and 'Auto' is not"),
        ("8", "'8' is not"),
        (" ", "no architecture is named"),
    ],
)
def test_refusals_name_the_word_its_source_and_the_choices(text, message):
    with pytest.raises(
        MxforgeError, match=rf"in my\.yaml.*{message}.*CUDA 11\.2 has: 3\.5 .* 8\.6"
    ):
        parse(text, "11.2")
