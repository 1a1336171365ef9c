"""The `key=value` words of a SCons command line."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from mxforge.config.build_config import BuildConfig, Choice, resolve
from mxforge.config.options import options, suggest_key
from mxforge.config.settings import SETTINGS, Settings, check_wheel, resolve_settings
from mxforge.config.variants import known_variants, read_variants
from mxforge.support.errors import MxforgeError, suggest

TARGETS = {
    "objects": "The compiled files of a source build, or one shard's share of them",
    "libmxnet": "The library, checked to load",
    "op.h": "The generated operator wrappers",
    "examples": "The compiled examples (the default)",
    "install": "One folder of files per package, under stage_dir",
    "wheel": "A pip wheel of the staged files, under wheel_dir",
    "compile_commands.json": "A compilation database, in the folder where SCons was started",
}
# Given by the recipe in place of a variant: conda-build exports each key as a variable.
_FROM_CONDA_BUILD = "conda-build"


def parse_arguments(
    arguments: Mapping[str, str],
    targets: Sequence[str],
    environment: Mapping[str, str],
    start: Path,
) -> tuple[BuildConfig, Settings]:
    keys = ["variant", *options(), *SETTINGS]
    for key in arguments:
        if key not in keys:
            hint = suggest_key(key, keys)
            raise MxforgeError(f"'{key}' (on the command line) is not a key. {hint}")
    for target in targets:
        if target not in TARGETS and not Path(target).is_absolute():
            raise MxforgeError(f"'{target}' is not a target. {suggest(target, TARGETS)}")
    in_recipe = arguments.get("variant") == _FROM_CONDA_BUILD
    if in_recipe:
        choices = [
            Choice(key, environment[key], "in the variant files")
            for key in options()
            if key in environment
        ]
    else:
        words = [word.strip() for word in arguments.get("variant", "").split(",")]
        choices = list(read_variants([word for word in words if word], start).choices)
    overrides = [
        Choice(key, value, "on the command line")
        for key, value in arguments.items()
        if key in options()
    ]
    if in_recipe and overrides:
        raise MxforgeError(
            f"{overrides[0]} would change packages that the recipe has already named. "
            "Take it out of SCONSFLAGS, and put it in a variant file."
        )
    config = resolve([*choices, *overrides])
    if "wheel" in targets:
        check_wheel(config, "the target `wheel`")
    settings = resolve_settings(config, arguments, environment, start, relocatable=in_recipe)
    if settings.speed.shard and list(targets) != ["objects"]:
        raise MxforgeError(
            f"shard {settings.speed.shard} ({settings.where['shard']}) compiles too little to "
            "link. Ask for the target `objects` alone, or leave the shard out."
        )
    return config, settings


def help_text() -> str:
    option_rows = {
        name: f"{option.help}. {' | '.join(option.values) or 'Text'}"
        + (f"; default {option.default}" if option.default else "")
        for name, option in options().items()
    }
    setting_rows = {
        name: "; else ".join([setting.help, *(f"${name}" for name in setting.variables)])
        for name, setting in SETTINGS.items()
    }
    lines = [
        "Usage: scons [variant=NAME_OR_FILE,...] [KEY=VALUE...] [TARGET...]",
        f"\nVariants: {', '.join(known_variants())}",
    ]
    sections = {"Targets": TARGETS, "Options": option_rows, "Settings": setting_rows}
    for title, rows in sections.items():
        lines.append(f"\n{title}:")
        lines += [
            textwrap.fill(text, 100, initial_indent=f"  {name:23}", subsequent_indent=" " * 25)
            for name, text in rows.items()
        ]
    return "\n".join(lines) + "\n"
