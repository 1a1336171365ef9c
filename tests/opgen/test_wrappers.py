"""The generated functions, compiled and run on the real library."""

import json
import re
from pathlib import Path

import pytest

from mxforge.opgen.ndarray_api import ndarray_wrappers, returns_list
from support.apache import apache_python
from support.commands import run
from support.cpp import WARNINGS, apache_registry, check_syntax, compile_program
from support.environments import shared_environment

HERE = Path(__file__).parent

# For each type, a value in C++ and the same value as the library must receive it.
SAMPLES = {
    "float": ("0.5f", "0.5"),
    "double": ("0.5", "0.5"),
    "int": ("2", "2"),
    "int (non-negative)": ("2", "2"),
    "int or None": ("dmlc::optional<int>(2)", "2"),
    "long": ("2", "2"),
    "boolean": ("true", "1"),
    "string": ('"my operator"', "my operator"),
    "Shape(tuple)": ("Shape(2, 2)", "(2,2)"),
    "tuple of <float>": ("{0.5f}", "[0.5]"),
}
# Operators of which the library makes no symbol: what C++ throws, and how Python fails.
NEVER_SYMBOLS = {
    "multi_sgd_mom_update": ("stored type mismatch", "stored type mismatch"),
    "preloaded_multi_sgd_mom_update": ("stored type mismatch", "stored type mismatch"),
    "reset_arrays": ("has no output", "Segmentation fault"),
}
LIST_LENGTHS = {
    "Custom": 1,
    "multi_all_finite": 1,
    "multi_mp_sgd_mom_update": 4,
    "multi_mp_sgd_update": 3,
    "multi_sgd_mom_update": 3,
    "preloaded_multi_mp_sgd_mom_update": 6,
    "preloaded_multi_mp_sgd_update": 5,
    "preloaded_multi_sgd_mom_update": 5,
    "preloaded_multi_sgd_update": 4,
    "UpSampling": 2,
}


def required(operator):
    """The library accepts neither pooling operator with its own default kernel."""
    is_pooling = re.fullmatch("Pooling.*|_contrib_quantized_pooling", operator.name)
    return [
        argument
        for argument in operator.arguments
        if "default=" not in argument.type or (is_pooling and argument.name == "kernel")
    ]


def sample(operator, argument):
    """Return C++ for an argument, and its text in the graph, without the generator's help."""
    if argument.type.startswith("{"):
        choice = argument.type.split("'")[1]
        enum = operator.name[0].upper() + operator.name[1:] + argument.name.title().replace("_", "")
        return f"{enum}::k{choice.capitalize()}", choice
    if re.match(r"[^,]*\[\]$", argument.type):
        return f"Variables({LIST_LENGTHS.get(operator.name, 2)})", None
    if argument.type.startswith(("NDArray", "Symbol")):
        return f'Symbol("{argument.name}")', None
    return SAMPLES[argument.type.split(",")[0]]


def test_every_wrapper_makes_its_symbol_and_some_are_run(tmp_path):
    calls, expected = [], []
    for operator in apache_registry().operators:
        if operator.name.startswith("_"):
            continue
        samples = {argument.name: sample(operator, argument) for argument in required(operator)}
        arguments = ", ".join(code for code, _ in samples.values())
        sent = {name: text for name, (_, text) in samples.items() if text}
        calls += [f'{operator.name}("node", {arguments})', f"{operator.name}({arguments})"]
        expected += [(operator, True, sent), (operator, False, sent)]
    assert len(calls) == 404
    # The program also uses namespace std, where these two are classes.
    calls = [re.sub(r"^(stack|logical_not)\(", r"mxnet::cpp::\g<0>", call) for call in calls]
    lines = (f"PRINT({call});\n" for call in calls)
    (tmp_path / "every_wrapper.inc").write_text("".join(lines))

    program = compile_program(
        HERE / "symbols.cpp", tmp_path / "symbols", *WARNINGS, f"-I{tmp_path}"
    )
    graphs = run(program).stdout.split("\f")[:-1]

    for graph, (operator, is_named, sent) in zip(graphs, expected, strict=True):
        if operator.name in NEVER_SYMBOLS:
            assert NEVER_SYMBOLS[operator.name][0] in graph
            continue
        assert graph.startswith("{"), graph
        node = json.loads(graph)["nodes"][-1]
        assert (node["op"], node["name"] == "node") == (operator.name, is_named)
        attributes = node.get("attrs", {})
        assert sent.items() <= attributes.items(), operator.name
        settings = {a.name for a in operator.arguments if not re.match("NDArray|Symbol", a.type)}
        assert settings <= attributes.keys(), operator.name


@pytest.mark.parametrize(
    ("name", "inputs", "settings"),
    [
        ("multi_sgd_mom_update", "abc", "lrs=[1], wds=[1]"),
        ("preloaded_multi_sgd_mom_update", "abcde", ""),
        ("reset_arrays", "ab", "num_arrays=2"),
    ],
)
def test_python_cannot_make_those_symbols_either(name, inputs, settings):
    python, variables = apache_python()
    code = f"import mxnet as mx; mx.sym.{name}(*map(mx.sym.var, '{inputs}'), {settings})"
    assert NEVER_SYMBOLS[name][1] in run(python, "-c", code, env=variables, check=False).stderr


def test_array_functions_give_the_right_values(tmp_path):
    program = compile_program(HERE / "arrays.cpp", tmp_path / "arrays", *WARNINGS)
    assert run(program).stdout == "passed\n"


def test_operators_with_several_outputs_return_them_all():
    settings = {}
    for wrapper in ndarray_wrappers(apache_registry()):
        operator = next(o for o in apache_registry().operators if o.name == wrapper.operator.name)
        # These count their outputs from inputs or callbacks that they do not have here.
        if operator.name == "Custom" or "_dgl_" in operator.name:
            continue
        texts = {a.name: sample(operator, a)[1] for a in required(operator)}
        counts = [a.name for a in operator.arguments if a.name in ("num_weights", "num_arrays")]
        texts |= dict.fromkeys(filter(None, [*counts, operator.count_argument]), "2")
        texts |= {key: "[1,1]" for key in ("lrs", "wds") if texts.get(key)}
        texts |= {"mode": "lstm"} if operator.name == "_contrib_quantized_rnn" else {}
        settings[operator.name] = {key: text for key, text in texts.items() if text}
    python, variables = apache_python()
    result = run(python, HERE / "count_outputs.py", env=variables, input=json.dumps(settings))
    several = {name for name, count in json.loads(result.stdout).items() if count != 1}
    assert several == set(filter(returns_list, settings))


@pytest.mark.slow
def test_clang_accepts_the_code_and_its_documentation():
    clang = shared_environment("clangxx") / "bin/clang++"
    check_syntax(
        (HERE / "arrays.cpp").read_text(), None, f"-I{HERE}", "-Wdocumentation", compiler=clang
    )
