"""Models from elsewhere, with open sizes and with fixed ones. $ONNX_MODELS names their folder."""

import os
from pathlib import Path

import mxnet as mx
import numpy as np
import onnx
import pytest
from import_support import assert_same, in_mxnet, in_runtime

FOLDER = Path(os.environ["ONNX_MODELS"])
open_or_fixed = pytest.mark.parametrize("is_fixed", [False, True])


@open_or_fixed
@pytest.mark.parametrize("name", [file.stem for file in sorted(FOLDER.glob("*.npz"))])
def check_pytorch(name, is_fixed):
    arrays = np.load(FOLDER / f"{name}.npz")
    shapes = {"x": arrays["x"].shape} if is_fixed else None
    imported = mx.contrib.onnx.import_model(FOLDER / f"{name}.onnx", shapes)
    assert_same(in_mxnet(imported, {"x": arrays["x"]}), [arrays["y"]])


@open_or_fixed
def check_minilm(is_fixed):
    file = FOLDER / "minilm.onnx"
    shapes = {"input_ids": (2, 11)} if is_fixed else None
    block = mx.contrib.onnx.import_to_gluon(file, mx.cpu(), shapes)
    for batch, length in [(2, 11)] if is_fixed else [(2, 11), (3, 20)]:
        tokens = np.random.default_rng(0).integers(1000, 9000, (batch, length))
        mask = np.arange(length) < length - 3 * np.arange(batch)[:, np.newaxis]
        inputs = {
            "input_ids": tokens,
            "attention_mask": mask.astype("int64"),
            "token_type_ids": tokens % 2,
        }
        actual = block(*(mx.nd.array(x, dtype="int64") for x in inputs.values()))
        assert_same([actual.asnumpy()], in_runtime(onnx.load(file), inputs))
