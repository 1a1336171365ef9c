"""What is measured, and for how long."""

from dataclasses import dataclass

_IMAGE = (3, 224, 224)


@dataclass(frozen=True)
class Network:
    """A model that programs/inference/export.py can write."""

    name: str
    title: str
    sample: tuple[int, ...]

    @property
    def convolutional(self) -> bool:
        return len(self.sample) == len(_IMAGE)


@dataclass(frozen=True)
class Size:
    """How much the benchmark does."""

    networks: tuple[Network, ...]
    batches: tuple[int, ...]
    threads: tuple[int, ...]
    served: Network
    """The network that several callers share."""
    largest: Network
    int8: tuple[Network, ...]
    seconds_per_case: float
    """For each contestant. It is spread over as many turns as fit."""
    least_turns: int
    optimisation: str


RESNET_18 = Network("resnet18_v1", "ResNet-18", _IMAGE)
RESNET_50 = Network("resnet50_v1", "ResNet-50", _IMAGE)
MOBILENET = Network("mobilenetv2_1.0", "MobileNetV2", _IMAGE)
SQUEEZENET = Network("squeezenet1.1", "SqueezeNet 1.1", _IMAGE)
LSTM = Network("lstm", "LSTM", (35, 200))
PERCEPTRON = Network("perceptron", "Perceptron", (784,))

FULL = Size(
    networks=(RESNET_18, RESNET_50, MOBILENET, SQUEEZENET, LSTM, PERCEPTRON),
    batches=(1, 16),
    threads=(1, 2),
    served=RESNET_18,
    largest=RESNET_50,
    int8=(RESNET_18, RESNET_50, MOBILENET),
    seconds_per_case=1.2,
    least_turns=3,
    optimisation="-O2",
)
TINY = Size(
    networks=(SQUEEZENET, LSTM, PERCEPTRON),
    batches=(1,),
    threads=(1,),
    served=SQUEEZENET,
    largest=SQUEEZENET,
    int8=(SQUEEZENET,),
    seconds_per_case=0.01,
    least_turns=1,
    optimisation="-O0",
)
