"""One build's options, checked against each other and against the releases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mxforge.config.options import AUTO, SWITCH, Option, options
from mxforge.config.platforms import PLATFORMS, Platform
from mxforge.config.releases import Release, releases
from mxforge.support.errors import MxforgeError, suggest

_AXES = ("target_platform", "origin", "device", "blas")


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
    """One field for each option of recipe/options.yaml. CUDA's are empty or false on a CPU."""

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

    @property
    def use_cuda(self) -> bool:
        return self.device != "cpu"

    @property
    def platform(self) -> Platform:
        return PLATFORMS[self.target_platform]

    @property
    def flavour(self) -> str:
        """The start of the native packages' build string, such as cpu_openblas_prebuilt."""
        return f"{self.device}_{self.blas}_{self.origin}"

    def where(self, key: str) -> str:
        """Say where an option's value came from, for messages."""
        return self.asked[key].where if key in self.asked else "the default"


def resolve(choices: Iterable[Choice]) -> BuildConfig:
    """Check the choices and fill in the rest. A later choice of a key replaces an earlier one."""
    latest = {choice.key: choice for choice in map(_normalise, choices)}
    asked = {key: choice for key, choice in latest.items() if choice.value != AUTO}
    axes = {
        key: asked.get(key) or Choice(key, options()[key].default, "the default") for key in _AXES
    }
    release = _find_release(axes)
    values: dict[str, Any] = {}
    for name, option in options().items():
        text = _settle(option, asked.get(name), axes, release)
        values[name] = text == "true" if option.choices == SWITCH else text
    return BuildConfig(release=release, asked=asked, **values)


def _normalise(choice: Choice) -> Choice:
    if choice.key not in options():
        raise MxforgeError(
            f"'{choice.key}' ({choice.where}) is not an option. {suggest(choice.key, options())}"
        )
    value = options()[choice.key].normalise(choice.value, choice.where)
    return Choice(choice.key, value, choice.where)


def _find_release(axes: Mapping[str, Choice]) -> Release:
    platform, origin, device, blas = (axes[key].value for key in _AXES)
    on_platform = [release for release in releases() if release.target_platform == platform]
    for release in on_platform:
        if release.origin == origin and device in release.devices and blas in release.blas:
            return release
    offered = "; ".join(
        f"origin={release.origin} device={'|'.join(release.devices)} blas={'|'.join(release.blas)}"
        for release in on_platform
    )
    limits = [row.limits for row in on_platform if row.origin == origin and row.limits]
    raise MxforgeError(
        f"there is no MXNet for {', '.join(map(str, axes.values()))}. "
        + " ".join([*limits, f"{platform} has: {offered}."])
    )


def _settle(
    option: Option, choice: Choice | None, axes: Mapping[str, Choice], release: Release
) -> str:
    if option.cuda_only and axes["device"].value == "cpu":
        if choice and choice.value != "false":
            raise MxforgeError(
                f"{choice} needs CUDA, but the build has {axes['device']}. "
                f"Use the cuda11 variant, or leave {option.name} out."
            )
        return ""
    fixed = release.fixed.get(option.name)
    if choice and fixed is not None and choice.value != fixed:
        if release.origin == "source":
            raise MxforgeError(
                f"{choice} cannot be honoured with {axes['target_platform']}. {release.limits} "
                f"Leave {option.name} out."
            )
        raise MxforgeError(
            f"{choice} cannot be honoured with {axes['origin']}: the makers' library has "
            f"{option.name}={fixed}. Build from source, or leave {option.name} out."
        )
    return choice.value if choice else fixed or option.default
