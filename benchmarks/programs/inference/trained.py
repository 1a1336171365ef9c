"""`trained.py FOLDER NAME...` writes trained ResNets, and crops of real photographs.

Only on such data do the errors of the smaller types mean anything.
The weights are timm's, by Ross Wightman, under the Apache 2.0 licence. The photographs come with
scikit-image, whose documentation credits each.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import mxnet as mx
import numpy as np

_PHOTOGRAPHS = (
    "astronaut",
    "chelsea",
    "coffee",
    "hubble_deep_field",
    "immunohistochemistry",
    "retina",
    "rocket",
)
_SIDE = 224
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_BATCH_NORM_INPUTS = ("weight", "bias", "running_mean", "running_var")


def crops(per_photograph: int, seed: int) -> Any:
    """Return random squares of at least half of each photograph's side, as ImageNet's are fed."""
    photographs, transform = import_module("skimage.data"), import_module("skimage.transform")
    random = np.random.default_rng(seed)
    squares = []
    for name in _PHOTOGRAPHS:
        picture = getattr(photographs, name)()
        height, width = picture.shape[:2]
        for _ in range(per_photograph):
            side = int(min(height, width) * random.uniform(0.5, 1))
            top, left = random.integers(height - side + 1), random.integers(width - side + 1)
            square = picture[top : top + side, left : left + side]
            squares.append(transform.resize(square, (_SIDE, _SIDE)))
    normalised = (np.stack(squares) - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
    return np.ascontiguousarray(normalised.transpose(0, 3, 1, 2), dtype=np.float32)


def save_resnet(name: str, prefix: Path) -> None:
    """Download the weights of timm's model `name`, and write them as a checkpoint."""
    file = import_module("huggingface_hub").hf_hub_download(f"timm/{name}", "model.safetensors")
    weights = import_module("safetensors.numpy").load_file(file)
    net = _resnet(weights)
    arguments = {key: mx.nd.array(weights[key]) for key in net.list_arguments() if key != "data"}
    states = {key: mx.nd.array(weights[key]) for key in net.list_auxiliary_states()}
    mx.model.save_checkpoint(str(prefix), 0, net, arguments, states)


def _resnet(weights: dict[str, Any]) -> Any:
    """Return the network that these weights belong to. Their names and shapes say all of it."""
    sym = mx.sym

    def layer(x: Any, convolution: str, norm: str, stride: int) -> Any:
        filters, _, side, _ = weights[f"{convolution}.weight"].shape
        window = {"kernel": (side, side), "pad": (side // 2, side // 2), "stride": (stride, stride)}
        kernel = sym.var(f"{convolution}.weight")
        x = sym.Convolution(x, kernel, num_filter=filters, no_bias=True, **window)
        statistics = [sym.var(f"{norm}.{part}") for part in _BATCH_NORM_INPUTS]
        return sym.BatchNorm(x, *statistics, eps=1e-5, fix_gamma=False)

    def relu(x: Any) -> Any:
        return sym.Activation(x, act_type="relu")

    def block(x: Any, name: str, stride: int) -> Any:
        is_bottleneck = f"{name}.conv3.weight" in weights
        branch = x
        for number, step in enumerate((1, stride, 1) if is_bottleneck else (stride, 1), start=1):
            branch = layer(
                relu(branch) if number > 1 else branch,
                f"{name}.conv{number}",
                f"{name}.bn{number}",
                step,
            )
        if f"{name}.downsample.0.weight" in weights:
            x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return relu(branch + x)

    x = relu(layer(sym.var("data"), "conv1", "bn1", 2))
    x = sym.Pooling(x, pool_type="max", kernel=(3, 3), stride=(2, 2), pad=(1, 1))
    for stage in (1, 2, 3, 4):
        index = 0
        while f"layer{stage}.{index}.conv1.weight" in weights:
            x = block(x, f"layer{stage}.{index}", 2 if stage > 1 and index == 0 else 1)
            index += 1
    x = sym.Pooling(x, pool_type="avg", kernel=(7, 7), global_pool=True)
    classes = len(weights["fc.bias"])
    return sym.FullyConnected(x, sym.var("fc.weight"), sym.var("fc.bias"), num_hidden=classes)


def main(folder: Path, names: list[str]) -> None:
    for name in names:
        save_resnet(name, folder / name)
    crops(per_photograph=20, seed=0).tofile(folder / "crops.floats")
    np.savez(folder / "calibration.npz", data=crops(per_photograph=4, seed=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
