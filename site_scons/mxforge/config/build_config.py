"""One build's options, checked against each other and against the releases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from mxforge.config.options import AUTO, Option, options, suggest_key
from mxforge.config.platforms import Platform, host_platform, platforms
from mxforge.config.releases import AXES, Release, releases
from mxforge.config.toolkits import Architecture, Toolkit, toolkits
from mxforge.support.errors import MxforgeError, suggest


@dataclass(frozen=True)
class Choice:
    """A value that the user asked for."""

    key: str
    value: str
    where: str
    """Its source, for messages: "in variants/cpu.yaml", "on the command line"."""

    def __str__(self) -> str:
        return f"{self.key}={self.value} ({self.where})"


@dataclass(frozen=True)
class BuildConfig:
    """The options that code reads, as typed fields. CUDA's are empty or false on a CPU."""

    release: Release
    asked: Mapping[str, Choice]
    device: str
    origin: str
    blas: str
    target_platform: str
    cpp_package: str
    cuda_version: str
    cuda_arch: str
    use_cudnn: bool
    use_nccl: bool
    use_cuda_rtc: bool
    use_lapack: bool
    use_openmp: bool
    use_opencv: bool
    use_onednn: bool
    use_sse: bool
    use_f16c: bool
    int64_tensors: bool
    debug: bool
    values: Mapping[str, str] = field(default_factory=dict)
    """Every option of recipe/options.yaml, in its one spelling."""
    architectures: tuple[Architecture, ...] = ()

    @property
    def use_cuda(self) -> bool:
        return self.device in toolkits()

    @property
    def toolkit(self) -> Toolkit:
        return toolkits()[self.device].on(self.target_platform)

    @property
    def platform(self) -> Platform:
        return platforms()[self.target_platform]

    @property
    def flavour(self) -> str:
        """The start of the native packages' build string, such as cpu_openblas_prebuilt."""
        return f"{self.device}_{self.blas}_{self.origin}"

    def where(self, key: str) -> str:
        """Say where an option's value came from, for messages."""
        return self.asked[key].where if key in self.asked else "the default"

    def shown(self, key: str) -> str:
        return f"{key}={self.values[key]} ({self.where(key)})"


def resolve(choices: Iterable[Choice]) -> BuildConfig:
    """Check the choices and fill in the rest. A later choice of a key replaces an earlier one."""
    latest = {choice.key: choice for choice in map(_normalise, choices)}
    asked = {key: choice for key, choice in latest.items() if choice.value != AUTO}
    defaults = {key: row.default for key, row in options().items()}
    defaults["target_platform"] = host_platform().name
    chosen = {key: Choice(key, value, "the default") for key, value in defaults.items()} | asked
    release = _find_release([chosen[key] for key in AXES])
    texts = {key: choice.value for key, choice in chosen.items()}
    texts |= {key: value for key, value in release.fixed.items() if key not in asked}
    architectures: tuple[Architecture, ...] = ()
    if texts["device"] in toolkits():
        toolkit = toolkits()[texts["device"]].on(release.target_platform)
        version = texts["cuda_version"] = texts["cuda_version"] or toolkit.default_version
        if version not in toolkit.versions:
            raise MxforgeError(
                f"{asked['cuda_version']} does not go with {chosen['device']}. "
                + suggest(version, toolkit.versions)
            )
        if "cuda_arch" not in asked:
            texts["cuda_arch"] = texts["cuda_arch"] or toolkit.default_cuda_arch(version)
        architectures = toolkit.parse(texts["cuda_arch"], version, chosen["cuda_arch"].where)
    else:
        texts |= {key: "" for key, row in options().items() if row.cuda_only}
    values = {**texts, "cuda_arch": " ".join(map(str, architectures))}
    for key, choice in asked.items():
        _check(options()[key], choice, values, chosen, release)
    typed: dict[str, Any] = {
        each.name: texts[each.name] == "true" if each.type is bool else texts[each.name]
        for each in fields(BuildConfig)
        if each.name in texts
    }
    return BuildConfig(release, asked, **typed, values=values, architectures=architectures)


def _normalise(choice: Choice) -> Choice:
    if choice.key not in options():
        raise MxforgeError(
            f"'{choice.key}' ({choice.where}) is not an option. "
            + suggest_key(choice.key, options())
        )
    value = options()[choice.key].normalise(choice.value, choice.where)
    return Choice(choice.key, value, choice.where)


def _find_release(axes: list[Choice]) -> Release:
    if release := releases().get(tuple(choice.value for choice in axes)):
        return release
    platform, origin = axes[0].value, axes[1].value
    rows = [row for row in releases().values() if row.target_platform == platform]
    offered = [
        f"origin={row.origin} device={'|'.join(row.devices)} blas={'|'.join(row.blas)}"
        for row in rows
    ]
    limits = dict.fromkeys(row.limits for row in rows if row.origin == origin and row.limits)
    raise MxforgeError(
        f"there is no MXNet for {', '.join(map(str, axes))}. "
        + " ".join([*limits, f"{platform} has: {'; '.join(dict.fromkeys(offered))}."])
    )


def _check(
    option: Option,
    choice: Choice,
    values: Mapping[str, str],
    chosen: Mapping[str, Choice],
    release: Release,
) -> None:
    name, value = option.name, values[option.name]
    if option.cuda_only and not value and choice.value != "false":
        raise MxforgeError(
            f"{choice} needs CUDA, but the build has {chosen['device']}. "
            f"Use the cuda11 variant, or leave {name} out."
        )
    if value and (fixed := release.fixed.get(name, value)) != value:
        source = releases().get((release.target_platform, "source", values["device"], "openblas"))
        raise MxforgeError(
            f"{choice} cannot be honoured with {chosen['target_platform']}. {source.limits} "
            f"Leave {name} out."
            if source and name in source.fixed
            else f"{choice} cannot be honoured with {chosen['origin']}: Apache's library has "
            f"{name}={fixed}. Build from source, or leave {name} out."
        )
    if option.needs and value == "true" and values[option.needs] != "true":
        raise MxforgeError(
            f"{choice} needs {option.needs}=true, but the build has {chosen[option.needs]}. "
            "Change one of the two."
        )
