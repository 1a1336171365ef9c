"""What a converter is given, and the table of converters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from .attributes import Attributes
from .network import Network
from .tensor import DType, Graph, Shape, Size, Tensor, product


class Node(Attributes):
    """One MXNet node, with the ONNX tensors that hold its inputs."""

    def __init__(
        self,
        network: Network,
        index: int,
        graph: Graph,
        inputs: list[Tensor],
        variables: Mapping[str, Tensor],
    ) -> None:
        description = network.structure.nodes[index]
        self.op: str = description["op"]
        super().__init__(self.op, description.get("attrs", {}))
        self.graph, self.inputs = graph, inputs
        self._network, self._index, self._variables = network, index, variables

    @property
    def data(self) -> Tensor:
        return self.inputs[0]

    @property
    def shape(self) -> Shape:
        """The shape of the first output, for the example inputs."""
        return self._network.shapes[self._index, 0]

    @property
    def dtype(self) -> DType:
        """The type of the first output."""
        return self._network.dtypes[self._index, 0]

    @property
    def readers(self) -> list[str]:
        return self._network.readers(self._index)

    def axis(self, key: str = "axis") -> int:
        """An axis of the first input, counted from the front."""
        return self.integer(key) % max(self.data.rank, 1)

    def axes(self, key: str = "axis") -> list[int]:
        return [axis % max(self.data.rank, 1) for axis in self.integers(key)]

    def inferred_size(self, axis: int) -> Size:
        """A size of the output that MXNet infers from the nodes that read it."""
        number, factors = self._network.factors_of_size((self._index, 0), axis)
        return number * product([self._variables[name].size(place) for name, place in factors])


Function = Callable[[Node], Tensor | list[Tensor]]
_F = TypeVar("_F", bound=Function)


@dataclass(frozen=True)
class Converter:
    function: Function
    ignores: list[str]
    limits: str


CONVERTERS: dict[str, Converter] = {}


def converts(operators: str, ignores: str = "", limits: str = "") -> Callable[[_F], _F]:
    """Register a converter for each of `operators`. Its results are cast to MXNet's types.

    A node is refused if it sets an attribute that its converter neither reads nor `ignores`.
    Ignore only what concerns training, or what the shapes and types of the node already show.
    `limits` is for the manual.
    """

    def register(function: _F) -> _F:
        for op in operators.split():
            assert op not in CONVERTERS, op
            CONVERTERS[op] = Converter(function, ignores.split(), limits)
        return function

    return register


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotImplementedError(otherwise)
