"""conda-forge's CPU build of PyTorch, in an environment of its own."""

from support.environments import shared_environment

PACKAGES = ("pytorch-cpu", "torchvision", "safetensors", "onnxscript", "huggingface_hub")


def pytorch_python():
    return shared_environment("python=3.13", *PACKAGES) / "bin/python"
