import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxforge.opgen import dump_registry, load_registry, render_symbol_header
from mxforge.opgen.registry import MAX_BYTES
from mxforge.support.errors import MxforgeError

# Files in this form exist, and must be read for ever.
VERSION_1 = """{
 "format": "mxforge-operator-registry",
 "format_version": 1,
 "library_version": 10901,
 "operators": [
  {
   "name": "relu",
   "description": "Rectifies.",
   "count_argument": "",
   "arguments": [
    {
     "name": "data",
     "type": "NDArray-or-Symbol",
     "description": "The input."
    }
   ]
  }
 ]
}
"""


@pytest.fixture
def load(tmp_path):
    def load_text(text, **options):
        (tmp_path / "registry.json").write_text(text, **options)
        return load_registry(tmp_path / "registry.json")

    return load_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_version_1_is_read_and_written(load, encoding, newline):
    assert dump_registry(load(VERSION_1, encoding=encoding, newline=newline)) == VERSION_1


@pytest.mark.parametrize(
    "location",
    [
        "Defined in ../src/operator/nn/activation.cc:L164",
        r"Defined in C:\Jenkins\my build\src\operator\nn\activation.cc:L9" + "\r",
        "From:/build/src/operator/tensor/elemwise_unary_op_basic.cc:244",
    ],
)
def test_build_paths_are_dropped(load, location):
    with_path = VERSION_1.replace('"Rectifies."', json.dumps(f"Rectifies.\n\n{location}\n"))
    assert load(with_path) == load(VERSION_1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mxforge-operator-registry", "other", 'lacks "format"'),
        ('"format_version": 1', '"format_version": 2', "has format version 2"),
        ('"format_version": 1', '"format_version": true', "has format version True"),
        ("10901", '"1.9.1"', "Expected `int`, got `str` .*library_version"),
        ("10901", "-1", ">= 0 .*library_version"),
        ("10901", "9" * 5000, "limit"),
        ('"type"', '"kind"', r"field `type` .*operators\[0\].arguments\[0\]"),
        ('"operators": [', '"operators": [7, ', r"Expected `object`, got `int` .*operators\[0\]"),
        ('"operators": [', '"operators": [], "rest": [', "lists no operators"),
        ('"name": "relu",', '"name": "relu", "name": "tanh",', "the key 'name' twice"),
        ('"Rectifies."', "[" * 100_000, "nested too deeply"),
        ('"Rectifies."', '"' + "x" * MAX_BYTES + '"', "over the limit of 16,777,216 bytes"),
        ("\n ]\n}\n", "", "not valid JSON at line 17"),
    ],
    ids=lambda text: text[:24],
)
def test_a_malformed_registry_is_refused(load, old, new, message):
    with pytest.raises(MxforgeError, match=rf"registry\.json.*{message}"):
        load(VERSION_1.replace(old, new))


def test_an_operator_listed_twice_is_refused(load):
    document = json.loads(VERSION_1)
    document["operators"] *= 2
    with pytest.raises(MxforgeError, match="the operator 'relu' twice"):
        load(json.dumps(document))


def test_any_value_in_any_place_gives_a_header_or_a_message(load):
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
    values = scalars | st.lists(scalars) | st.dictionaries(st.text(), scalars)

    @given(st.data(), values)
    def check(data, value):
        document = json.loads(VERSION_1)
        operator = document["operators"][0]
        record = data.draw(st.sampled_from([document, operator, operator["arguments"][0]]))
        record[data.draw(st.sampled_from(list(record)))] = value
        try:
            assert render_symbol_header(load(json.dumps(document))).isascii()
        except MxforgeError as error:
            assert "registry" in str(error)

    check()
