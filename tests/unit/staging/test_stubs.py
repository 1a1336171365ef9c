"""The stubs that are written from a registry."""

import ast

from mxforge.opgen.registry import RawArgument, RawOperator, Registry
from mxforge.staging.stubs import render_stubs

ARRAY = "NDArray-or-Symbol"


def operator(name, description="", **types):
    arguments = tuple(RawArgument(key, text, f"About {key}.") for key, text in types.items())
    return RawOperator(name, description, "", arguments)


def functions(*operators):
    stubs = render_stubs(Registry(10901, operators))
    return {
        f"{file}:{node.name}": node
        for file, text in stubs.items()
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef)
    }


def test_each_name_and_alias_goes_to_its_module():
    names = ["relu", "_contrib_fft", "_np_sum", "_random_normal", "_random_normal_like", "_private"]
    both = ["gen_op.pyi:relu", "gen_sparse.pyi:relu", "gen_contrib.pyi:fft"]
    both.append("gen_random.pyi:normal_like")
    both += ["gen_op.pyi:normal", "gen_op.pyi:random_normal"]
    assert functions(*map(operator, names)).keys() == {
        *(f"{package}/{name}" for package in ["ndarray", "symbol"] for name in both),
        "numpy/gen_op.pyi:sum",
    }


def test_arrays_come_first_and_options_after_a_list_are_keywords():
    found = functions(operator("f", axis="int", x=ARRAY), operator("g", xs=f"{ARRAY}[]", dim="int"))
    f, g = (found[f"ndarray/gen_op.pyi:{name}"].args for name in "fg")
    assert [each.arg for each in f.args] == ["x", "axis", "out", "name"]
    assert (g.args, g.vararg.arg, g.kwonlyargs[0].arg) == ([], "xs", "dim")


def test_text_from_the_library_stays_text():
    description = 'Quotes """ and \\N{ and \0.\nimport os'
    found = functions(
        operator("f", description, **{"lambda": "int", "out": "int"}), operator("a(): pass\ndef b")
    )
    assert len(found) == 2
    function = found["symbol/gen_op.pyi:f"]
    assert ast.get_docstring(function, clean=False).startswith(description)
    assert [each.arg for each in function.args.args] == ["out", "name", "attr"]


def test_a_cuda_library_gives_the_same_stubs():
    on_cpu = Registry(10901, (operator("relu"),))
    on_gpu = Registry(10901, (operator("CuDNNBatchNorm"), operator("relu")))
    assert render_stubs(on_gpu) == render_stubs(on_cpu)
