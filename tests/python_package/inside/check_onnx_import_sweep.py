"""Each converter gives ONNX Runtime's result on seeded random nodes, or refuses them by name."""

import ast
import inspect
import textwrap

import onnx
import pytest
from import_cases import MAKERS, model_of
from import_support import assert_same, import_model, in_mxnet, in_runtime
from mxnet.onnx._import import operator_limits
from mxnet.onnx._import.converters import CONVERTERS

# check_onnx_import.py has these: they are random, need other nodes, or ONNX Runtime lacks them.
CHECKED_ELSEWHERE = {
    *("Constant", "FC", "If", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform"),
    *("RandomUniformLike", "SpatialBN", "Loop", "ConcatFromSequence", "SequenceAt"),
    *("SequenceConstruct", "SequenceEmpty", "SequenceInsert", "SequenceLength", "SplitToSequence"),
}


def sweep(operator, numbers):
    """Return how many cases were right, and how many were refused."""
    right = refused = 0
    for number in numbers:
        if not (case := model_of(operator, number)):
            break
        model, inputs = case
        try:
            expected = in_runtime(model, inputs)
        except Exception:  # ONNX Runtime lacks this type, or the standard forbids it.
            continue
        try:
            imported = import_model(model)
        except NotImplementedError as error:
            assert str(error).startswith("Cannot import ")
            refused += 1
            continue
        try:
            assert_same(in_mxnet(imported, inputs), expected)
        except Exception as error:
            raise AssertionError(f"case {number}: {onnx.printer.to_text(model)}") from error
        right += 1
    return right, refused


def check_a_few_cases_of_each():
    right, refused = map(sum, zip(*(sweep(operator, range(3)) for operator in MAKERS), strict=True))
    assert right > len(MAKERS) and refused < right / 10


@pytest.mark.slow
@pytest.mark.parametrize("operator", MAKERS)
def check_many_cases(operator):
    right, refused = sweep(operator, range(100))
    assert right >= max(refused, 10)


def check_no_converter_is_left_out():
    assert MAKERS.keys() | CHECKED_ELSEWHERE == operator_limits().keys()


def check_each_converter_reads_the_attributes_that_it_takes():
    for operator in operator_limits().keys() & CONVERTERS.keys():
        function = CONVERTERS[operator].function
        source = inspect.getsource(getattr(function, "func", function))
        definition = ast.parse(textwrap.dedent(source)).body[0]
        read = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
        assert {argument.arg for argument in definition.args.kwonlyargs} <= read, operator
