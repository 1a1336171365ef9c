"""Other people's packages, each training a small model on made-up data. Nothing is downloaded."""

import random
import subprocess
import sys

import mxnet as mx
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def seeded():
    for seed in (random.seed, np.random.seed, mx.random.seed):
        seed(1)


def check_gluonts_forecasts_a_wave(tmp_path):
    from gluonts.dataset.common import ListDataset
    from gluonts.model.predictor import Predictor
    from gluonts.mx import DeepAREstimator, Trainer

    wave = 10 + 5 * np.sin(np.arange(408) * np.pi / 4)
    past = ListDataset([{"start": "2020-01-01", "target": wave[:400]}], freq="D")
    trainer = Trainer(epochs=2, num_batches_per_epoch=60, learning_rate=0.02)
    estimator = DeepAREstimator("D", 8, trainer, num_layers=1, num_cells=16, lags_seq=[1, 8])
    estimator.train(past).serialize(tmp_path)
    (forecast,) = Predictor.deserialize(tmp_path).predict(past)
    # Guessing the mean would be off by 3.
    assert np.abs(forecast.mean - wave[400:]).mean() < 1


def check_gluoncv_tells_light_from_dark():
    from gluoncv import model_zoo

    labels = mx.nd.arange(16) % 2
    pictures = mx.nd.random.normal(shape=(16, 3, 32, 32)) + labels.reshape((-1, 1, 1, 1))
    net = model_zoo.get_model("cifar_resnet20_v1", classes=2, pretrained=False)
    net.initialize(mx.init.Xavier())
    net.hybridize()
    trainer = mx.gluon.Trainer(net.collect_params(), "adam")
    losses = []
    for _ in range(15):
        with mx.autograd.record():
            loss = mx.gluon.loss.SoftmaxCELoss()(net(pictures), labels)
        loss.backward()
        trainer.step(16)
        losses.append(loss.mean().asscalar())
    assert losses[-1] < losses[0] / 4


def check_gluoncv_detects_the_same_through_onnx(tmp_path):
    from gluoncv import model_zoo
    from onnx_support import assert_same, export, in_mxnet, in_runtime, numbers, traced

    net = model_zoo.get_model("yolo3_mobilenet0.25_voc", pretrained_base=False)
    inputs = {"data0": numbers(1, 3, 64, 64)}
    symbol, weights = traced(net, inputs["data0"])
    classes, scores, _ = in_mxnet(symbol, weights, inputs)
    actual = in_runtime(export(symbol, weights, inputs, tmp_path), inputs)
    assert (classes >= 0).sum() > 10
    assert_same(actual[1:2], [scores], 1e-3)


def check_gluoncv_builds_and_runs_its_rcnns():
    from gluoncv import model_zoo

    model_zoo.get_model("faster_rcnn_resnet50_v1b_voc", pretrained_base=False)
    net = model_zoo.get_model("mask_rcnn_fpn_resnet18_v1b_coco", pretrained_base=False)
    net.initialize()
    net.set_nms(post_nms=5)
    _, scores, boxes, masks = net(mx.nd.random.uniform(shape=(1, 3, 128, 128)))
    assert boxes.shape == (*masks.shape[:2], 4)
    assert np.isfinite(scores.asnumpy()).all() and np.isfinite(masks.asnumpy()).all()


def check_sockeye_learns_to_copy(tmp_path):
    def sockeye(arguments, **options):
        command = [sys.executable, "-m", *arguments.split(), "--use-cpu"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert result.returncode == 0, result.stderr[-4000:]
        return result.stdout

    lines = [" ".join(random.choices("abcde", k=random.randint(1, 4))) for _ in range(1000)]
    (tmp_path / "train").write_text("\n".join(lines) + "\n")
    (tmp_path / "valid").write_text("\n".join(lines[:30]) + "\n")
    sockeye("""sockeye.train -s train -t train -vs valid -vt valid -o model --num-layers 1
        --transformer-model-size 32 --num-embed 32 --transformer-feed-forward-num-hidden 32
        --transformer-attention-heads 2 --batch-type sentence --batch-size 32 --max-seq-len 6
        --max-updates 600 --checkpoint-interval 300 --initial-learning-rate 0.005
        --decode-and-evaluate 0""")
    copies = sockeye("sockeye.translate -m model", input="\n".join(lines[:30])).splitlines()
    assert sum(copy == line for copy, line in zip(copies, lines[:30], strict=True)) >= 24
