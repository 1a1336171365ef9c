"""One operator's C++ function, as the templates need it."""

from collections.abc import Iterable
from dataclasses import dataclass

from mxforge.opgen.cpp_types import EnumClass, Parameter
from mxforge.opgen.model import Operator, blaming


@dataclass(frozen=True)
class Wrapper:
    """The C++ function that stands for one operator."""

    operator: Operator
    name: str
    parameters: tuple[Parameter, ...]
    calls: tuple[str, ...]
    """The chain of member calls that hands the parameters over."""
    namespace: str = ""

    @property
    def enums(self) -> list[EnumClass]:
        return [parameter.enum for parameter in self.parameters if parameter.enum]


def check_distinct_names(wrappers: Iterable[Wrapper]) -> None:
    owners: dict[tuple[str, str], str] = {}
    for wrapper in wrappers:
        for name in (wrapper.name, *(enum.name for enum in wrapper.enums)):
            with blaming(wrapper.operator.name):
                if owner := owners.get((wrapper.namespace, name)):
                    raise ValueError(f"the name {name} is already taken by the operator {owner!r}")
            owners[wrapper.namespace, name] = wrapper.operator.name
