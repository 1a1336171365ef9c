"""Apache's real DLLs, loaded under Wine."""

import json
import re

import pytest

from mxforge.config import Choice, resolve
from mxforge.loader import probe, wine
from mxforge.origin.features import expected_features
from mxforge.support.paths import project_root
from support.apache import apache_package
from support.commands import assert_refused, mxforge
from support.cpp import check_syntax
from support.windows import mingw

CONFIG = resolve([Choice("target_platform", "win-64", ""), Choice("origin", "prebuilt", "")])


def dll(version="1.7.0"):
    return apache_package(f"{version}-windows") / "libmxnet.dll"


def test_the_flag_is_for_dlls_and_needs_wine(tmp_path):
    arguments = ("op-header", "--wine", "-o", tmp_path / "op.h")
    assert_refused(mxforge(*arguments, __file__, check=False), "not a Windows DLL")
    result = mxforge(*arguments, dll(), env={"PATH": tmp_path}, check=False)
    assert_refused(result, "found no wine")


@pytest.mark.debian
def test_the_saved_registry_is_the_dlls_own(tmp_path):
    mxforge("op-header", "--wine", dll(), "--save-registry", tmp_path / "live.json")
    saved = project_root() / "recipe" / CONFIG.release.registry
    assert (tmp_path / "live.json").read_text() == saved.read_text()


@pytest.mark.debian
def test_the_release_table_says_what_the_dll_does():
    info = probe(dll(), interpreter=wine.python())
    assert (info.version, CONFIG.release.version) == (10700, "1.7.0")
    assert {name for name, is_on in info.features.items() if is_on} == {*CONFIG.release.features}
    expected = {**expected_features(CONFIG), "CPU_SSE3": CONFIG.use_sse}
    assert {name: info.features[name] for name in expected} == expected


@pytest.mark.debian
def test_op_h_of_1_5_0_has_the_types_that_its_dll_leaves_out(tmp_path):
    folder, registry = tmp_path / "mxnet-cpp", tmp_path / "registry.json"
    outputs = ("-o", folder / "op.h", "--ndarray-header", folder / "op_nd.h")
    mxforge("op-header", "--wine", dll("1.5.0"), *outputs, "--save-registry", registry)
    untyped = {
        (operator["name"], argument["name"])
        for operator in json.loads(registry.read_text())["operators"]
        for argument in operator["arguments"]
        if not argument["type"].partition(",")[0] and not operator["name"].startswith("_")
    }
    assert len(untyped) == 8
    header = (folder / "op.h").read_text()
    for operator, argument in untyped:
        parameters = re.search(rf"Symbol {operator}\(([^{{]*)", header)[1]
        assert re.search(rf"nnvm::Tuple<mx_float>\W+{argument}\b", parameters), parameters
    code = """
        #include "mxnet-cpp/MxNetCpp.h"
        using namespace mxnet::cpp;
        Symbol Step(Symbol w, Symbol g) { return multi_sgd_update({w, g}, {0.1f}, {0.5f}); }
    """
    check_syntax(code, tmp_path, compiler=mingw())
