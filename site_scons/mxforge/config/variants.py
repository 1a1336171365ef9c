"""Variant files, read strictly: conda-build drops what it does not understand without a word."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from mxforge.config.build_config import BuildConfig, Choice, resolve
from mxforge.config.options import AUTO, options, suggest_key
from mxforge.config.releases import AXES
from mxforge.config.tables import load_table
from mxforge.config.toolkits import usual_name_of_device
from mxforge.support.errors import MxforgeError, suggest
from mxforge.support.files import read_text
from mxforge.support.paths import project_root

MAX_FILE_BYTES = 64 * 1024
# conda-build reads a line that ends in brackets as a selector, and drops it.
_ENDS_IN_BRACKETS = re.compile(r"^\s*[^#\s].*\[[^\[\]]+\]")


@dataclass(frozen=True)
class Variant:
    """The merged contents of some variant files."""

    choices: tuple[Choice, ...]
    pins: tuple[Choice, ...]
    """Keys of the recipe's own configuration that are no options, such as compiler versions."""


def known_variants() -> dict[str, Path]:
    return {path.stem: path for path in sorted((project_root() / "variants").glob("*.yaml"))}


def read_variants(words: Sequence[str], start: Path) -> Variant:
    """Merge variants given by name, or by a path relative to `start`."""
    merged: dict[str, Choice] = {}
    for word in words:
        for choice in _read_file(*_locate(word, start)):
            earlier = merged.setdefault(choice.key, choice)
            if earlier.value.lower() != choice.value.lower():
                raise MxforgeError(f"{earlier} conflicts with {choice}. Name only one of the two.")
    return Variant(
        choices=tuple(choice for choice in merged.values() if choice.key in options()),
        pins=tuple(choice for choice in merged.values() if choice.key not in options()),
    )


def recipe_defaults() -> dict[str, str]:
    """Return the value that the recipe gives each option and pin."""
    table = load_table("conda_build_config.yaml", dict[str, tuple[str]])
    return {key: value for key, (value,) in table.items()}


def canonical_variant(config: BuildConfig, pins: Iterable[Choice]) -> dict[str, str]:
    """Return every key of a build in one spelling, with `auto` wherever that means the same.

    conda-build hashes the text of a variant, so this gives one build one name.
    """
    variant = recipe_defaults() | {pin.key: pin.value for pin in pins}
    chosen = [Choice(axis, config.values[axis], config.where(axis)) for axis in AXES]
    # The table lists cuda_version before cuda_arch, whose default depends on it.
    for key in options():
        variant[key] = AUTO
        if resolve(chosen).values[key] != config.values[key]:
            chosen.append(config.asked[key])
    return variant | {choice.key: config.values[choice.key] for choice in chosen}


def _locate(word: str, start: Path) -> tuple[Path, str]:
    known = known_variants()
    if path := known.get(word.lower()):
        return path, f"variants/{path.name}"
    if (start / word).is_file():
        return start / word, word
    hint = suggest(usual_name_of_device(Path(word).stem), known)
    raise MxforgeError(f"'{word}' is neither a variant nor a file. {hint}")


def _read_file(path: Path, shown: str) -> Iterator[Choice]:
    text = read_text(path, "variant file", MAX_FILE_BYTES)
    for number, line in enumerate(text.splitlines(), 1):
        if _ENDS_IN_BRACKETS.match(line):
            raise MxforgeError(
                f"'{line.strip()}' (in {shown}, line {number}) has brackets, which conda-build "
                "takes for a selector. "
                + (
                    "A variant file describes one build, so take them out of the comment."
                    if "[" in line.partition("#")[2]
                    else "Put the value on a line of its own, after '- '."
                )
            )
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise MxforgeError(f"{shown} is not valid YAML: {reason}") from None
    if not isinstance(root, yaml.MappingNode):
        raise MxforgeError(f"{shown} sets nothing. Write 'KEY:' with '  - VALUE' on the next line.")
    keys = {**options(), **recipe_defaults()}
    for key_node, value_node in root.value:
        key, where = str(key_node.value), f"in {shown}, line {key_node.start_mark.line + 1}"
        if key not in keys:
            hint = suggest_key(key, keys)
            raise MxforgeError(f"'{key}' ({where}) is not a variant key. {hint}")
        values = value_node.value if isinstance(value_node, yaml.SequenceNode) else [value_node]
        if len(values) != 1 or not isinstance(values[0], yaml.ScalarNode) or not values[0].value:
            raise MxforgeError(
                f"{key} ({where}) must have exactly one value. Build each variant with a command "
                "of its own, and write GPU architectures as one string."
            )
        yield Choice(key, values[0].value, where)
