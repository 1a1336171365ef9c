"""The table of options, recipe/options.yaml."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Literal

from mxforge.config.platforms import platforms
from mxforge.config.tables import Row, faulty, named_rows
from mxforge.config.toolkits import toolkits, usual_name_of_device
from mxforge.support.errors import MxforgeError, suggest

AUTO = "auto"
SWITCH_SPELLINGS = {
    **dict.fromkeys(("true", "yes", "on", "1"), "true"),
    **dict.fromkeys(("false", "no", "off", "0"), "false"),
}
_OTHERWISE = "otherwise"
# What MXNet's own build and conda-forge call our options.
_OTHER_NAMES = {
    "blas_impl": "blas",
    "cuda_compiler_version": "cuda_version",
    "enable_cuda_rtc": "use_cuda_rtc",
    "mxnet_cuda_arch": "cuda_arch",
    "use_blas": "blas",
    "use_cpp_package": "cpp_package",
    "use_cuda": "device",
    "use_int64_tensor_size": "int64_tensors",
    "use_mkl": "blas",
    "use_mkldnn": "use_onednn",
}


class Effect(Row, frozen=True):
    """What one value of an option means to MXNet's code."""

    macros: dict[str, int] = {}
    feature: str = ""


class Option(Row, frozen=True):
    """A key of the variant files."""

    help: str
    default: str = ""
    choices: tuple[str, ...] | Literal["switch", "devices", "platforms", "cuda_versions"] = ()
    compiled_in: bool = False
    cuda_only: bool = False
    needs: str = ""
    effects: dict[str, Effect] = {}
    name: str = ""

    @property
    def values(self) -> tuple[str, ...]:
        """Empty for free text."""
        lists = {
            "switch": ("true", "false"),
            "devices": ("cpu", *toolkits()),
            "platforms": tuple(platforms()),
            "cuda_versions": tuple(v for row in toolkits().values() for v in row.versions),
        }
        return lists[self.choices] if isinstance(self.choices, str) else self.choices

    def effect_of(self, value: str) -> Effect:
        return self.effects.get(value) or self.effects.get(_OTHERWISE) or Effect()

    def normalise(self, text: str, where: str) -> str:
        """Return the one spelling of a value, or refuse it."""
        value = text.strip().lower()
        if self.choices == "switch":
            value = SWITCH_SPELLINGS.get(value, value)
        if value == AUTO or value in self.values:
            return value
        if self.values:
            hint = suggest(self._likely_meant(value), self.values)
            raise MxforgeError(f"'{text}' ({where}) is not a value of {self.name}. {hint}")
        return text.strip()

    def _likely_meant(self, value: str) -> str:
        """Read "cuda" as the usual toolkit, and "11" as its default version."""
        if self.choices == "devices":
            return usual_name_of_device(value)
        if self.choices == "cuda_versions":
            toolkit = toolkits().get(f"cuda{value.partition('.')[0]}")
            return toolkit.default_version if toolkit else value
        return value


@cache
def options() -> Mapping[str, Option]:
    table: dict[str, Option] = named_rows("options.yaml", Option)
    for name, option in table.items():
        unknown = {*option.effects, option.default} - {*option.values, _OTHERWISE, ""}
        if option.needs and option.needs not in table:
            unknown.add(option.needs)
        if unknown:
            raise faulty("options.yaml", f"{name} names '{min(unknown)}', which does not exist")
    return table


def suggest_key(word: str, keys: Iterable[str]) -> str:
    """Like `suggest`, but it knows the names that other builds of MXNet give our options."""
    return suggest(_OTHER_NAMES.get(word.lower(), word), keys)


def check_values(table: str, pairs: Iterable[tuple[str, str]]) -> None:
    """Refuse another table's mention of an option, or a value, that does not exist."""
    for key, value in pairs:
        if key not in options() or value not in (options()[key].values or [value]):
            raise faulty(table, f"{key}={value} is not in options.yaml")
