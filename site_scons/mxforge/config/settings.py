"""The settings of recipe/settings.yaml. Unlike options, they are no part of a variant."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxforge.config.build_config import BuildConfig
from mxforge.config.platforms import host_platform
from mxforge.config.speed import Speed, parse_setting, parse_speed, parse_switch
from mxforge.config.tables import Row, load_table
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import cache_root, real_path


class Setting(Row, frozen=True):
    """A `key=value` word of SCons that is no option."""

    help: str
    variables: tuple[str, ...] = ()
    """Environment variables to fall back on, first one first."""
    is_path: bool = False


SETTINGS = load_table("settings.yaml", dict[str, Setting])


@dataclass(frozen=True)
class Settings:
    """The value of each setting."""

    source: Path | None
    prefix: Path | None
    cuda_home: Path | None
    cudnn_path: Path | None
    mkl_root: Path | None
    build_dir: Path
    stage_dir: Path
    speed: Speed
    relocatable: bool
    """Whether binaries find their libraries through $ORIGIN alone, as packages must."""
    where: Mapping[str, str]
    """The argument or variable that each given setting came from, for messages."""
    wheel_dir: Path = Path("wheels")
    get_cuda: bool = True
    debian_mirror: str = ""
    dry_run: bool = False
    """Whether this run only looks or cleans, so that nothing may be downloaded."""


def resolve_settings(
    config: BuildConfig,
    arguments: Mapping[str, str],
    environment: Mapping[str, str],
    start: Path,
    relocatable: bool = False,
) -> Settings:
    """Take each setting from `arguments` or else `environment`. Paths are relative to `start`."""
    check_host(config, host_platform().name)
    texts: dict[str, str] = {}
    where: dict[str, str] = {}
    for name, setting in SETTINGS.items():
        offers = [(f"{name}=", arguments.get(name))]
        offers += [(variable, environment.get(variable)) for variable in setting.variables]
        for label, text in offers:
            if text:
                texts[name], where[name] = text, label
                break
    paths = {
        name: real_path(start / Path(text).expanduser())
        for name, text in texts.items()
        if SETTINGS[name].is_path
    }
    speed = parse_speed(config, texts, where, paths.get("ccache_dir"), in_recipe=relocatable)
    if "source" in paths:
        _check_source(config, paths["source"], where["source"])
    if "wheel_dir" in paths:
        check_wheel(config, where["wheel_dir"])
    variant_folder = cache_root() / "build" / f"{config.target_platform}_{config.flavour}"
    build_dir = paths.get("build_dir", variant_folder)
    stage_dir = paths.get("stage_dir", build_dir / "stage")
    for folder in (build_dir, stage_dir):
        if "source" in paths and folder.is_relative_to(paths["source"]):
            raise MxforgeError(
                f"{folder} is inside the source tree ({where['source']}), which is never written "
                "to. Choose another build_dir= or stage_dir=."
            )
    get_cuda = parse_setting(texts.get("get_cuda", "on"), where.get("get_cuda", ""), parse_switch)
    return Settings(
        source=paths.get("source"),
        prefix=paths.get("prefix"),
        cuda_home=paths.get("cuda_home"),
        cudnn_path=paths.get("cudnn_path"),
        mkl_root=paths.get("mkl_root"),
        build_dir=build_dir,
        stage_dir=stage_dir,
        wheel_dir=paths.get("wheel_dir", build_dir / "wheels"),
        speed=speed,
        relocatable=relocatable,
        where=where,
        get_cuda=get_cuda,
        debian_mirror=texts.get("debian_mirror", ""),
    )


def check_host(config: BuildConfig, host: str) -> None:
    target = config.shown("target_platform")
    if host not in config.platform.toolchains:
        raise MxforgeError(f"{target} cannot be built on {host}. Add the variant for {host}.")
    if config.release.native_only and host != config.target_platform:
        which = ", for the CPU" if config.use_cuda else ""
        raise MxforgeError(
            f"{target} with {config.shown('origin')} {config.release.native_only}. "
            f"Build it there, or add the prebuilt variant{which}."
        )


def check_wheel(config: BuildConfig, label: str) -> None:
    needs = {"origin": "prebuilt", "device": "cpu", "blas": "openblas"}
    faults = [config.shown(key) for key, value in needs.items() if config.values[key] != value]
    if not config.platform.manylinux:
        faults.append(config.shown("target_platform"))
    if faults:
        raise MxforgeError(
            f"{label} asks for a pip wheel, but there is none for {' and '.join(faults)}. "
            "Build `cpu prebuilt` for Linux with OpenBLAS, or leave the wheel out."
        )


def _check_source(config: BuildConfig, source: Path, label: str) -> None:
    if config.origin != "source":
        raise MxforgeError(
            f"{label} names {source}, but {config.shown('origin')} compiles nothing. "
            f"Leave out the prebuilt variant, or unset {label}."
        )
    if not source.exists():
        raise MxforgeError(
            f"{label} names {source}, which does not exist. Give an MXNet source folder or archive."
        )
