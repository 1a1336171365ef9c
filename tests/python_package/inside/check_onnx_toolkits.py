"""GluonCV's and GluonNLP's networks, with random weights. Each file is run at two sizes."""

import json

import gluoncv
import gluonnlp
import mxnet as mx
import numpy as np
import pytest
from onnx_support import assert_same, at_two_sizes, numbers, traced

PICTURES = [(1, 3, 64, 96), (2, 3, 128, 64)]
ONE_PICTURE = [(1, 3, 96, 128), (1, 3, 128, 160)]
DETECTORS = {
    "ssd_512_mobilenet1.0_voc": PICTURES,
    "ssd_512_resnet18_v1_voc": PICTURES,
    "ssd_300_vgg16_atrous_voc": [(1, 3, 300, 300), (1, 3, 320, 280)],
    "yolo3_mobilenet0.25_voc": PICTURES,
    "yolo3_darknet53_voc": PICTURES,
    "center_net_resnet18_v1b_voc": PICTURES,
    "center_net_resnet18_v1b_dcnv2_voc": PICTURES,
    "center_net_dla34_voc": PICTURES,
    "faster_rcnn_resnet50_v1b_voc": ONE_PICTURE,
    "faster_rcnn_fpn_resnet50_v1b_coco": ONE_PICTURE,
    "mask_rcnn_resnet18_v1b_coco": ONE_PICTURE,
    "mask_rcnn_fpn_resnet18_v1b_coco": ONE_PICTURE,
}
# These resize their features to sizes that are set when the network is made.
BATCHES = [(1, 3, 96, 96), (2, 3, 96, 96)]
SEGMENTERS = {
    "fcn_resnet50_ade": PICTURES,
    "psp_resnet50_ade": BATCHES,
    "deeplab_resnet50_ade": BATCHES,
    "deeplab_resnest50_ade": BATCHES,
    "icnet_resnet50_citys": BATCHES,
    "fastscnn_citys": BATCHES,
    "danet_resnet50_citys": BATCHES,
}
POSE = [
    "simple_pose_resnet18_v1b",
    "mobile_pose_mobilenetv3_small",
    "alpha_pose_resnet101_v1b_coco",
]


@pytest.fixture(autouse=True)
def offline_and_with_old_numpy_names(monkeypatch):
    monkeypatch.delattr("requests.get")
    for builtin in (float, int):  # GluonCV's R-CNN and HRNet use these aliases.
        monkeypatch.setattr(np, builtin.__name__, builtin, raising=False)


def initial_weights(net, symbol, shape):
    """Random weights beside the network's constants, such as its anchors."""
    parameters, random = net.collect_params(), np.random.default_rng(0)
    constants = {n: p.value for n, p in parameters.items() if isinstance(p, mx.gluon.Constant)}
    shapes, _, state_shapes = symbol.infer_shape(data0=shape)
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    weights = {}
    for name, sizes in zip(names, shapes + state_shapes, strict=True):
        if name.endswith("weight"):
            values = random.standard_normal(sizes, "float32") * (1.5 / np.prod(sizes[1:])) ** 0.5
        elif name.endswith("bias"):
            values = random.uniform(-0.1, 0.1, sizes)
        else:
            values = random.uniform(0.3, 0.6, sizes)
        weights[name] = constants.get(name, mx.nd.array(values, dtype="float32"))
    del weights["data0"]
    for name in weights:
        if name.endswith("init_scale"):  # VGG's suits pixels up to 255, and has no BatchNorm after.
            weights[name] = mx.nd.ones_like(weights[name])
    return weights


def calibrate(symbol, weights, pictures):
    """Give each BatchNorm true statistics, or the outputs would saturate or ignore the input."""
    description = json.loads(symbol.tojson())
    for node in description["nodes"]:
        if node["op"].endswith("BatchNorm"):
            node["op"] = "BatchNorm"
            fix_gamma = node.get("attrs", {}).get("fix_gamma", "True")
            node["attrs"] = {"momentum": "0", "fix_gamma": fix_gamma}
    states = {name: weights[name] for name in symbol.list_auxiliary_states()}
    arguments = {name: array for name, array in weights.items() if name not in states}
    arguments["data0"] = mx.nd.array(pictures)
    learner = mx.sym.load_json(json.dumps(description))
    learner.bind(mx.cpu(), arguments, aux_states=states, grad_req="null").forward(is_train=True)
    for name, state in states.items():
        if name.endswith("var"):
            state += 0.05  # A feature map of one pixel has no variance.


def both_ways(name, shapes, folder, **options):
    net = gluoncv.model_zoo.get_model(name, **options)
    if hasattr(net, "rpn"):  # Or the head would run on up to a thousand regions.
        net._rpn_test_post_nms = net.rpn._test_post_nms = net._rcnn_max_dets = 30
    outputs = net(mx.sym.var("data0"))
    symbol = mx.sym.Group(outputs) if isinstance(outputs, list | tuple) else outputs
    inputs = [{"data0": numbers(*shape)} for shape in shapes]
    weights = initial_weights(net, symbol, shapes[0])
    calibrate(symbol, weights, inputs[1]["data0"])
    return at_two_sizes(symbol, weights, inputs, folder)


def detections(outputs):
    """For each picture, a row with all that the outputs say about each detection."""
    batch, count = outputs[0].shape[:2]
    return np.concatenate([output.reshape(batch, count, -1) for output in outputs], axis=2)


@pytest.mark.parametrize("name", DETECTORS)
def check_detection(name, tmp_path):
    for actual, expected in both_ways(name, DETECTORS[name], tmp_path, pretrained_base=False):
        assert [output.shape for output in actual] == [output.shape for output in expected]
        for got, wanted in zip(detections(actual), detections(expected), strict=True):
            found = wanted[wanted[:, 0] >= 0]
            assert len(np.unique(found[:, 1])) >= 10
            # Scores that differ only by rounding may change places, also with one that is cut off.
            matched = [np.isclose(got, row, 2e-3, 2e-3).all(axis=1).any() for row in found]
            assert sum(matched) >= len(found) - 1
            np.testing.assert_allclose(got[:, 1], wanted[:, 1], atol=1e-3)


@pytest.mark.parametrize("name", SEGMENTERS)
def check_segmentation(name, tmp_path):
    options = {"pretrained_base": False, "crop_size": 96}
    for actual, expected in both_ways(name, SEGMENTERS[name], tmp_path, **options):
        assert_same(actual, expected, 1e-3)


def check_segmentation_at_high_resolution(tmp_path):
    for actual, expected in both_ways("hrnet_w18_small_v1_s", PICTURES, tmp_path):
        assert_same(actual, expected, 1e-3)


@pytest.mark.parametrize("name", POSE)
def check_pose(name, tmp_path):
    for actual, expected in both_ways(name, PICTURES, tmp_path, pretrained_base=False):
        assert_same(actual, expected, 1e-3)


def check_bert(tmp_path):
    encoder = gluonnlp.model.BERTEncoder(
        num_layers=2, units=32, hidden_size=64, max_length=40, num_heads=4, dropout=0.1
    )
    net = gluonnlp.model.BERTModel(
        encoder, vocab_size=50, token_type_vocab_size=2, units=32, embed_size=32, use_decoder=False
    )
    inputs = [
        {
            "data0": numbers(len(lengths), max(lengths), low=0, high=50) // 1,
            "data1": numbers(len(lengths), max(lengths), low=0, high=2) // 1,
            "data2": np.array(lengths, "float32"),
        }
        for lengths in ([7, 3], [5, 19, 12])
    ]
    for actual, expected in at_two_sizes(*traced(net, *inputs[0].values()), inputs, tmp_path):
        assert_same(actual, expected)
