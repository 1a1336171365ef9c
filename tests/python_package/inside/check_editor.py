"""What an editor offers, against what exists at run time."""

import inspect

import jedi
import mxnet as mx
import pytest

MODULES = [
    *(f"mx.{kind}{part}" for kind in ["nd", "sym"] for part in ["", ".contrib", ".linalg"]),
    *("mx.nd.sparse", "mx.nd.image", "mx.nd.random", "mx.np", "mx.npx", "mx.npx.image"),
]


def editor(text):
    return jedi.Script(f"import mxnet as mx\n{text}", environment=jedi.InterpreterEnvironment())


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory):
    jedi.settings.cache_directory = tmp_path_factory.getbasetemp()


@pytest.mark.parametrize("module", MODULES)
def check_every_operator_is_offered(module):
    made_at_import = {
        name
        for name, value in vars(eval(module)).items()
        if inspect.isfunction(value) and value.__code__.co_filename == "<string>" and name[0] != "_"
    }
    offered = {completion.name for completion in editor(f"{module}.").complete()}
    assert made_at_import and made_at_import - offered == set()


@pytest.mark.parametrize("name", ["mx.nd.Convolution", "mx.sym.topk", "mx.npx.softmax"])
def check_parameters_and_help(name):
    (signature,) = editor(f"{name}(").get_signatures()
    assert [each.name for each in signature.params] == [*inspect.signature(eval(name)).parameters]
    assert "data : NDArray" in signature.docstring()


def check_a_result_is_known_to_be_an_array():
    assert [each.name for each in editor("mx.nd.relu(x).asnum").complete()] == ["asnumpy"]


def check_a_stub_never_runs():
    assert not hasattr(mx.nd, "gen_op")
