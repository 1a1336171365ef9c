"""What a symbol says before any shape is known: its nodes, which of them matter, and names."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from .checkpoint import by_variable

# The index of a node, and of one of its outputs.
Entry = tuple[int, int]

# Their second input is a label, which only the gradient depends on.
LOSS_LAYERS = frozenset(
    {
        "LinearRegressionOutput",
        "LogisticRegressionOutput",
        "MAERegressionOutput",
        "SoftmaxOutput",
        "SVMOutput",
    }
)


class Structure:
    """The nodes of a symbol, each after those that it reads."""

    def __init__(self, sym: Any) -> None:
        description = json.loads(sym.tojson())
        internals = sym.get_internals()
        self.nodes: list[dict[str, Any]] = description["nodes"]
        self.outputs = _entries(description["heads"])
        self.entries = _entries(json.loads(internals.tojson())["heads"])
        self.needed = self._find_needed()
        self.names = self._name_entries(internals.list_outputs())

    def inputs_of(self, index: int) -> list[Entry]:
        """The entries that a node's prediction depends on."""
        node = self.nodes[index]
        entries = _entries(node["inputs"])
        return entries[:1] if node["op"] in LOSS_LAYERS else entries

    def variables(self) -> list[str]:
        needed = (self.nodes[index] for index in self.needed)
        return list(dict.fromkeys(node["name"] for node in needed if node["op"] == "null"))

    def _find_needed(self) -> list[int]:
        needed = {index for index, _ in self.outputs}
        for index in reversed(range(len(self.nodes))):
            if index in needed:
                needed.update(source for source, _ in self.inputs_of(index))
        return sorted(needed)

    def _name_entries(self, listed_names: list[str]) -> dict[Entry, str]:
        """Gluon gives many nodes one name. Variables keep theirs, and outputs have first choice."""
        listed = dict(zip(self.entries, listed_names, strict=True))
        names = {entry: listed[entry] for entry in listed if self.nodes[entry[0]]["op"] == "null"}
        taken = set(names.values())
        for position, entry in [*enumerate(self.outputs), *enumerate(self.entries)]:
            if entry not in names:
                names[entry] = unique(_without_suffix(listed[entry]), position, taken)
        return names


def input_names(sym: Any, params: Collection[str]) -> list[str]:
    """The inputs of the exported model, in order: the variables that are no weight or label."""
    weights = by_variable(dict.fromkeys(params))
    return [name for name in Structure(sym).variables() if name not in weights]


def tensor_names(sym: Any) -> list[str]:
    """For each output of `sym.get_internals()`, the name of the ONNX tensor with its value."""
    structure = Structure(sym)
    return [structure.names[entry] for entry in structure.entries]


def unique(name: str, number: int, taken: set[str]) -> str:
    """Append `number` to `name` until it is not among those `taken`, and take it."""
    while name in taken:
        name += f"_{number}"
    taken.add(name)
    return name


def _entries(rows: Iterable[list[int]]) -> list[Entry]:
    return [(row[0], row[1]) for row in rows]


def _without_suffix(output: str) -> str:
    """The name that Apache's exporter gives an output, and that programs therefore ask for."""
    output = re.sub(r"_state_output$", "1", output)
    output = re.sub(r"_statecell_output$", "2", output)
    return re.sub(r"_output(\d?)$", r"\1", output)
