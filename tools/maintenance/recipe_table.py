"""What the resolver answers, written down for meta.yaml, which cannot call Python."""

import itertools
import json
import re
from pathlib import Path
from typing import Any

import yaml

from mxforge.conda.channel import NUMBERS_PER_RANK
from mxforge.config import BuildConfig, Choice, resolve
from mxforge.config.options import AUTO, SWITCH_SPELLINGS, options
from mxforge.config.platforms import platforms
from mxforge.config.releases import AXES
from mxforge.config.settings import SETTINGS, check_host
from mxforge.config.toolkits import Architecture
from mxforge.config.variants import known_variants, read_variants
from mxforge.support.errors import MxforgeError

TABLE = Path("recipe/builds.generated.json")
PINS = Path("recipe/conda_build_config.yaml")
_PINS_START = "\n# The pins.\n"
_WHERE = "in the variant files"
# conda-build gives the build a clean environment, so each of these has to be named.
_TOOLS_VARIABLES = (
    *("SCONSFLAGS", "MXFORGE_CACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "TMPDIR"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ALL_PROXY", "NO_PROXY"),
    *("PIP_CONFIG_FILE", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_CERT"),
    *("PIP_CLIENT_CERT", "PIP_PROXY", "PIP_TRUSTED_HOST", "PIP_DEFAULT_TIMEOUT"),
)
_TOOLS_PREFIXES = ("CCACHE", "DISTCC")
# The solver takes the highest build number, so these are its preferences, strongest first.
_RANKS = {("device", "cpu"): 400, ("blas", "openblas"): 200, ("origin", "prebuilt"): 100}


def table_text(root: Path) -> str:
    pins = yaml.safe_load((root / PINS).read_text().partition(_PINS_START)[2])
    settings = [name for key, row in SETTINGS.items() if key != "prefix" for name in row.variables]
    combinations = itertools.product(*(options()[axis].values for axis in AXES))
    table = {
        "generated": "By tools/rerender, from the other tables. Do not edit.",
        "options": {name: option.values for name, option in options().items()},
        "axes": {axis: options()[axis].default for axis in AXES},
        "needs": {name: option.needs for name, option in options().items() if option.needs},
        "spellings": SWITCH_SPELLINGS,
        "pins": {name: values[0] for name, values in pins.items()},
        "variables": [*settings, *_TOOLS_VARIABLES],
        "variable_prefixes": _TOOLS_PREFIXES,
        "builds": {
            " ".join(values): _build(dict(zip(AXES, values, strict=True)))
            for values in combinations
        },
    }
    # One line for each list, and for each table of plain values.
    text = json.dumps(table, indent=1)
    return re.sub(r"[\[{][^\[\]{}]*[\]}]", lambda found: " ".join(found[0].split()), text) + "\n"


def pins_text(root: Path) -> str:
    """Return conda_build_config.yaml with a line for each option, before its written part."""
    lines = [
        "# One value per key, never a matrix: each command then renders exactly one build.",
        "# Keep to block lists, since conda-build reads [brackets] as a selector.\n",
        "# The options. tools/rerender generates this part from options.yaml.",
    ]
    for name, option in options().items():
        if name != "target_platform":
            lines.append(f"{name}:\n  - {option.default if name in AXES else AUTO}")
    return "\n".join(lines) + "\n" + _PINS_START + (root / PINS).read_text().split(_PINS_START)[1]


def _ask(**values: str) -> BuildConfig | str:
    try:
        return resolve(Choice(key, value, _WHERE) for key, value in values.items())
    except MxforgeError as refusal:
        return str(refusal)


def _build(axes: dict[str, str]) -> dict[str, Any]:
    if isinstance(config := _ask(**axes), str):
        return {"refusal": config}
    accepts: dict[str, dict[str, str]] = {}
    refusals: dict[str, str] = {}
    for name, option in options().items():
        # Free text is tried with one other value, and left to the recipe if that passes.
        tried = option.values or ("5.2", "false", config.values[name] or "5.2")
        if name in AXES or not (option.values or isinstance(_ask(**axes, **{name: "5.2"}), str)):
            continue
        accepts[name] = {}
        for value in tried:
            if isinstance(answer := _ask(**axes, **{name: value}), str):
                refusals.setdefault(name, answer.replace(f"{name}={value} ", f"{name}=VALUE ", 1))
            else:
                accepts[name][value] = answer.values[name]
    is_experimental = config.use_cuda and config.toolkit.experimental
    return {
        "version": config.release.version,
        "rank": sum(rank for (key, value), rank in _RANKS.items() if axes[key] == value),
        "rank_of_defaults": 0 if is_experimental else NUMBERS_PER_RANK,
        "defaults": config.values,
        "accepts": accepts,
        "refusals": refusals,
        "toolchains": config.platform.toolchains,
        "emulator": config.platform.emulator,
        "pins": _pins_of(config.target_platform),
        "host_refusals": {
            host: text for host in platforms() if (text := _refusal_on(host, config))
        },
        **(_cuda(axes, config) if config.use_cuda else {}),
    }


def _pins_of(platform: str) -> dict[str, str]:
    """Return the pins in the platform's own variant file, which count as defaults too."""
    variants = (read_variants([name], Path()) for name in known_variants())
    own = (each for each in variants if platform in (choice.value for choice in each.choices))
    return {pin.key: pin.value for variant in own for pin in variant.pins}


def _refusal_on(host: str, config: BuildConfig) -> str:
    try:
        check_host(config, host)
    except MxforgeError as refusal:
        return str(refusal)
    return ""


def _cuda(axes: dict[str, str], config: BuildConfig) -> dict[str, Any]:
    row = config.toolkit
    by_version = {version: _ask(**axes, cuda_version=version) for version in row.versions}
    return {
        "toolkit": {
            "compiler": row.compiler,
            "packages": row.packages,
            "development_packages": row.development_packages,
            "cudnn": row.cudnn,
            "host_package": row.host_package,
        },
        "default_architectures": {
            version: answer.values["cuda_arch"]
            for version, answer in by_version.items()
            if not isinstance(answer, str)
        },
        "architectures": {
            version: [str(Architecture(number)) for number in row.offered(version)]
            for version in row.versions
        },
    }
