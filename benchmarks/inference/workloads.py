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
    largest: Network
    """The one whose memory is measured."""
    trained: tuple[Network, ...]
    """Those that also run in bfloat16 and int8. Their weights are downloaded."""
    layers: int
    """Of the network whose loading is timed, beside one with ten times as many."""
    gpus: int
    """How many simulated GPUs. 0 leaves that measure out, and spares its download of 1.4 GB."""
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
    largest=RESNET_50,
    trained=(
        Network("resnet18.a1_in1k", "ResNet-18", _IMAGE),
        Network("resnet50.a1_in1k", "ResNet-50", _IMAGE),
    ),
    layers=400,
    gpus=4,
    seconds_per_case=0.8,
    least_turns=3,
    optimisation="-O2",
)
TINY = Size(
    networks=(SQUEEZENET, LSTM, PERCEPTRON),
    batches=(1,),
    threads=(1,),
    largest=SQUEEZENET,
    trained=(),
    layers=8,
    gpus=0,
    seconds_per_case=0.01,
    least_turns=1,
    optimisation="-O0",
)
