"""In ONNX's own test suite, each case is imported rightly or refused by name during the import."""

import collections
import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from import_support import as_mxnet_has_it, import_model, in_mxnet
from onnx.backend.test.loader import load_model_tests

pytestmark = pytest.mark.slow

KINDS = ("node", "simple")
NAMED = re.compile(r"Cannot import (\w+ \(node '.*'\)|the (in|out)put '.*'): .")


def value_in(file):
    try:
        return onnx.load_tensor(file)
    except Exception:  # A sequence or an optional, which only a refused model takes.
        return None


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        try:
            return onnx.numpy_helper.to_array(value)
        except (TypeError, ValueError, KeyError):
            return None
    return np.asarray(value) if isinstance(value, np.ndarray | np.generic) else None


def contents_of(case):
    """Return the model, its inputs and its outputs. Older releases keep them in files."""
    if case.model is not None:
        return case.model, *([as_array(x) for x in side] for side in case.data_sets[0])
    folder = Path(case.model_dir)
    sides = (sorted(folder.glob(f"test_data_set_0/{side}_*.pb")) for side in ("input", "output"))
    return onnx.load(folder / "model.onnx"), *([as_array(value_in(x)) for x in f] for f in sides)


def outcome(model, feed, expected):
    try:
        imported = import_model(model)
    except NotImplementedError as error:
        return "refused" if NAMED.match(str(error)) else f"refused without a name: {error}"
    except Exception as error:
        return f"failed without a name: {error!r}"
    try:
        actual = in_mxnet(imported, feed)
    except Exception as error:
        return f"failed when run: {error}"

    is_random = any(node.op_type.startswith("Random") for node in model.graph.node)
    for got, wanted in zip(actual, map(as_mxnet_has_it, expected), strict=True):
        if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
            return f"gave {got.dtype}{got.shape} for {wanted.dtype}{wanted.shape}"
        tolerance = 5e-3 if got.dtype == np.float16 else 1e-3
        if not (is_random or np.allclose(got, wanted, tolerance, 1e-5, equal_nan=True)):
            return "gave wrong numbers"
    return "right"


@pytest.fixture(scope="module")
def cases():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {
            case.name: contents_of(case) for kind in KINDS for case in load_model_tests(kind=kind)
        }


@pytest.mark.parametrize("with_constants", [False, True])
def check_every_case_is_right_or_refused(cases, with_constants):
    """With constants, each input but the first is stored in the model, as real models have it."""
    outcomes = {}
    for name, (original, inputs, expected) in cases.items():
        model = onnx.ModelProto.FromString(original.SerializeToString())
        stored = {initializer.name for initializer in model.graph.initializer}
        declared = [value for value in model.graph.input if value.name not in stored]
        feed = {value.name: array for value, array in zip(declared, inputs, strict=False)}
        for value in declared[1:] if with_constants else []:
            if value.type.HasField("tensor_type") and feed[value.name] is not None:
                model.graph.initializer.append(
                    onnx.numpy_helper.from_array(feed.pop(value.name), value.name)
                )
        outcomes[name] = outcome(model, feed, expected)

    counts = collections.Counter(outcomes.values())
    print(f"{counts['right']} right and {counts['refused']} refused, of {len(outcomes)}")
    assert {name: x for name, x in outcomes.items() if x not in ("right", "refused")} == {}
    assert counts["right"] > len(outcomes) * (0.5 if with_constants else 0.35)
