"""GluonCV's and GluonNLP's networks, with random weights. Each file is run at two sizes."""

import gluoncv
import gluonnlp
import numpy as np
import pytest
from onnx_support import assert_same, at_two_sizes, numbers, traced

PICTURES = [(1, 3, 64, 96), (2, 3, 128, 64)]
ONE_PICTURE = [(1, 3, 96, 128), (1, 3, 128, 160)]
FEW_REGIONS = {"rpn_test_pre_nms": 200, "rpn_test_post_nms": 20}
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
    "deeplab_v3b_plus_wideresnet_citys": BATCHES,
    "icnet_resnet50_citys": BATCHES,
    "fastscnn_citys": BATCHES,
    "danet_resnet50_citys": BATCHES,
    "hrnet_w18_small_v1_s": PICTURES,
}
POSE = [
    "simple_pose_resnet18_v1b",
    "mobile_pose_mobilenetv3_small",
    "alpha_pose_resnet101_v1b_coco",
]


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.delattr("requests.get")


def both_ways(name, shapes, folder, **options):
    net = gluoncv.model_zoo.get_model(name, **options)
    inputs = [{"data0": numbers(*shape)} for shape in shapes]
    return at_two_sizes(*traced(net, inputs[0]["data0"], magnitude=3), inputs, folder)


def detections(outputs):
    """For each picture, a row with all that the outputs say about each detection."""
    batch, count = outputs[0].shape[:2]
    return np.concatenate([output.reshape(batch, count, -1) for output in outputs], axis=2)


@pytest.mark.parametrize("name", DETECTORS)
def check_detection(name, tmp_path):
    for actual, expected in both_ways(name, DETECTORS[name], tmp_path, pretrained_base=False):
        print([(e.shape, np.abs(e).max(), len(np.unique(e))) for e in expected])
        assert_same(actual, expected, 1e-3)


@pytest.mark.parametrize("name", SEGMENTERS)
def check_segmentation(name, tmp_path):
    options = {"pretrained_base": False, "crop_size": 96}
    for actual, expected in both_ways(name, SEGMENTERS[name], tmp_path, **options):
        print([(e.shape, np.abs(e).max(), len(np.unique(e))) for e in expected])
        assert_same(actual, expected, 1e-3)


@pytest.mark.parametrize("name", POSE)
def check_pose(name, tmp_path):
    for actual, expected in both_ways(name, PICTURES, tmp_path, pretrained_base=False):
        print([(e.shape, np.abs(e).max(), len(np.unique(e))) for e in expected])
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
