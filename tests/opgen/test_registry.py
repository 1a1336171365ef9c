import json

from mxforge.opgen import dump_registry, load_registry, read_library, render_symbol_header
from support.cpp import apache_registry
from support.mock_library import VERSION_CALL, build_library

ONE_OPERATOR = """
int MXSymbolListAtomicSymbolCreators(unsigned *count, void ***creators) {
  static void *only[] = {only};
  *count = 1, *creators = only;
  return 0;
}
int MXSymbolGetAtomicSymbolInfo(void *creator, char **name, char **description, unsigned *count) {
  *name = "noise", *description = DESCRIPTION, *count = 0;
  return 0;
}
"""


def test_the_order_of_registration_does_not_matter(tmp_path):
    document = json.loads(dump_registry(apache_registry()))
    document["operators"].reverse()
    (tmp_path / "registry.json").write_text(json.dumps(document))
    assert load_registry(tmp_path / "registry.json") == apache_registry()


def test_no_build_path_of_the_real_library_is_left():
    assert "src/operator" not in dump_registry(apache_registry())


def test_a_description_that_is_not_utf_8_is_read(tmp_path):
    source = f'#define DESCRIPTION "a \\xa1\\xb0 b"\n{VERSION_CALL}{ONE_OPERATOR}'
    registry = read_library(build_library(tmp_path / "libmxnet.so", source))
    assert registry.operators[0].description == "a \ufffd\ufffd b"
    assert "\\brief a [U+FFFD][U+FFFD] b" in render_symbol_header(registry)
