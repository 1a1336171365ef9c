import lzma
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxforge.binary.fatbin import gpu_architectures

MACHINE_CODE, PTX = 2, 1


def fat_binary(*images):
    body = b"".join(struct.pack("<H2xIQ12xI40x", kind, 64, 8, sm) for kind, sm in images)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def packed(section):
    stream = lzma.compress(section, lzma.FORMAT_ALONE, preset=0)
    properties, data = stream[:5], stream[13:]
    return struct.pack("<IIII", 0x0B733176, len(data), len(section), 0) + properties + data


SECTION = fat_binary((MACHINE_CODE, 86), (PTX, 86)) + bytes(8) + fat_binary((MACHINE_CODE, 50))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    library = tmp_path_factory.mktemp("fatbin") / "library"

    def architectures(section, name=".nv_fatbin"):
        library.write_bytes(b"before" + section + b"and what comes after")
        return gpu_architectures(library, {name: range(6, 6 + len(section))})

    return architectures


@pytest.mark.parametrize("section", [SECTION, packed(SECTION) + bytes(99)], ids=["plain", "LZMA"])
@pytest.mark.parametrize("name", [".nv_fatbin", ".nv_fatb"])
def test_machine_code_and_ptx_are_told_apart(read, section, name):
    assert read(section, name) == ["sm_50", "sm_86", "compute_86"]


def test_a_library_without_gpu_code_has_no_architectures(read):
    assert read(SECTION, ".text") == []


@pytest.mark.parametrize(
    "section",
    [SECTION[:-30], packed(SECTION)[:-30], SECTION + b"something else, in some other format"],
    ids=["cut off", "packed and cut off", "unknown"],
)
def test_no_part_of_the_list_is_taken_for_the_whole(read, section):
    assert read(section) is None


@given(
    st.sampled_from([SECTION, packed(SECTION)]),
    st.dictionaries(st.integers(0, 200), st.integers(0, 255), min_size=1, max_size=6),
)
def test_damage_raises_nothing(read, section, changes):
    names = read(bytes(changes.get(i, byte) for i, byte in enumerate(section)))
    assert names is None or all(name.startswith(("sm_", "compute_")) for name in names)
