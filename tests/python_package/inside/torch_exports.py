"""Exports small networks with both of PyTorch's exporters, into the folder that is named.

It runs in an environment with PyTorch and without MXNet. Each NAME.onnx has open sizes, and comes
with NAME.npz: inputs of another size than the traced one, and PyTorch's answer.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torchvision
from torch import nn
from torch.nn import functional


class Text(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(50, 16), nn.Embedding(40, 16)
        self.encoder = nn.TransformerEncoderLayer(16, 2, 32, activation="gelu", batch_first=True)

    def forward(self, tokens):
        x = self.words(tokens) + self.places(torch.arange(tokens.size(1)))
        x = self.encoder(x, src_key_padding_mask=tokens == 0)
        return functional.normalize(x[:, 0])


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.heads = nn.LayerNorm(8), nn.Linear(8, 24)

    def forward(self, x):
        batch, length, _ = x.shape
        parts = self.heads(self.norm(x)).chunk(3, dim=-1)
        q, k, v = (part.view(batch, length, 2, 4).transpose(1, 2) for part in parts)
        y = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        y = y.transpose(1, 2).reshape(batch, length, -1)
        return torch.where(y > 0, functional.silu(y), functional.gelu(y, approximate="tanh"))


class Pictures(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(
            nn.ReflectionPad2d(1),
            nn.Conv2d(3, 8, 3),
            nn.GroupNorm(2, 8),
            nn.PReLU(8),
            nn.MaxPool2d(2),
        )
        self.up = nn.Sequential(nn.ConvTranspose2d(8, 4, 4, 2, 1), nn.InstanceNorm2d(4))

    def forward(self, x):
        small = self.down(x)
        parts = [
            self.up(small),
            functional.interpolate(small, scale_factor=2),
            functional.interpolate(small, size=x.shape[2:], mode="bilinear"),
            functional.pixel_shuffle(small, 2),
        ]
        y = torch.cat(parts, 1)
        return y.view(y.size(0), -1).softmax(1)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(8, 6, 2, batch_first=True, bidirectional=True)
        self.gru = nn.GRU(12, 5, batch_first=True)

    def forward(self, x):
        return self.gru(self.lstm(x)[0])[0][:, -1]


def mobile():
    net = torchvision.models.mobilenet_v3_small(width_mult=0.25, num_classes=5)
    for _ in range(20):  # Without real statistics, every answer would be the same.
        net(torch.randn(4, 3, 32, 32))
    return net


def vision_transformer():
    net = torchvision.models.VisionTransformer(32, 8, 1, 2, 16, 32, num_classes=5)
    nn.init.normal_(net.heads.head.weight)
    return net


def convnext():
    block = torchvision.models.convnext.CNBlockConfig
    return torchvision.models.ConvNeXt([block(8, 16, 1), block(16, None, 1)], 0, 1, num_classes=5)


# Each network, the shape with which it is traced, and the shape with which it is run.
NETWORKS = {
    "text": (Text, (2, 7), (3, 9)),
    "decoder": (Decoder, (2, 5, 8), (3, 7, 8)),
    "pictures": (Pictures, (2, 3, 8, 12), (3, 3, 10, 6)),
    "recurrent": (Recurrent, (2, 5, 8), (3, 5, 8)),
    "convnext": (convnext, (2, 3, 32, 32), (3, 3, 32, 32)),
    "mobile": (mobile, (2, 3, 32, 32), (3, 3, 32, 32)),
    "vision_transformer": (vision_transformer, (2, 3, 32, 32), (3, 3, 32, 32)),
}


def main(folder):
    torch.manual_seed(0)
    torch.backends.mha.set_fastpath_enabled(False)
    for name, (make, *shapes) in NETWORKS.items():
        net = make().eval()
        traced, other = (torch.randint(20, s) if name == "text" else torch.randn(s) for s in shapes)
        axes = [axis for axis, (a, b) in enumerate(zip(*shapes, strict=True)) if a != b]
        ways = {
            "dynamo": {"dynamic_shapes": [dict.fromkeys(axes, torch.export.Dim.DYNAMIC)]},
            "script": {"dynamic_axes": {"x": axes}, "opset_version": 17},
        }
        for way, options in ways.items():
            x = other
            if (name, way) == ("text", "script"):  # It fixes nn.MultiheadAttention's length.
                x = other[:, : traced.size(1)]
            if (name, way) == ("recurrent", "dynamo"):  # PyTorch itself fails on the GRU.
                continue
            file = folder / f"{name}-{way}.onnx"
            is_dynamo = way == "dynamo"
            torch.onnx.export(net, (traced,), file, input_names=["x"], dynamo=is_dynamo, **options)
            np.savez(file.with_suffix(".npz"), x=x.numpy(), y=net(x).detach().numpy())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
