"""`mxforge build`: from variant names to an indexed channel."""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path

from mxforge.conda import channel, conda_build, numbering
from mxforge.conda.work_folder import kept_unless_published, work_folder
from mxforge.config import BuildConfig, Settings, resolve
from mxforge.config.settings import check_wheel, resolve_settings
from mxforge.config.speed import Shard, parse_shard
from mxforge.config.variants import canonical_variant, known_variants, read_variants
from mxforge.fetch.downloads import NotDownloaded
from mxforge.fetch.wheels import unpacked
from mxforge.origin.source.preflight import check_source
from mxforge.support.console import note
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import cache_root, package_cache_for, project_root, real_path

DEFAULT_VARIANTS = ("cpu", "prebuilt")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "variants",
        nargs="*",
        metavar="VARIANT",
        default=DEFAULT_VARIANTS,
        help=f"any of {', '.join(known_variants())}, or a variant file of your own "
        f"(default: {' '.join(DEFAULT_VARIANTS)})",
    )
    parser.add_argument(
        "--output-folder",
        type=Path,
        default=Path("dist"),
        metavar="DIR",
        help="the channel to add the packages to (default: dist)",
    )
    parser.add_argument(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="compile share I of N into the compiler cache, and package nothing",
    )
    parser.add_argument(
        "--wheel", action="store_true", help="also write a pip wheel to wheels/ in that folder"
    )
    parser.add_argument("--no-test", action="store_true", help="skip the package tests")
    parser.add_argument(
        "--offline", action="store_true", help="work from what earlier builds have downloaded"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="print conda-build's output")


def _shard(text: str) -> Shard:
    try:
        return parse_shard(text)
    except ValueError as fix:
        raise argparse.ArgumentTypeError(f"'{text}' is not a shard. {fix}") from None


def _long_build_notice(config: BuildConfig) -> str:
    experimental = config.use_cuda and config.toolkit.experimental
    return (
        "This compiles MXNet from source, which takes hours. The quick way is Apache's binary: "
        f"mxforge build {'cuda11' if config.use_cuda else 'cpu'} prebuilt"
        + (f"\nThe variant {config.device} is experimental." if experimental else "")
    )


def _fetch_and_check(config: BuildConfig, settings: Settings, root: Path, offline: bool) -> None:
    """Get MXNet here, where progress shows and a failure comes before conda installs compilers."""
    try:
        if config.release.wheel:
            unpacked(config.release.wheel, dry_run=offline)
        else:
            check_source(config, replace(settings, dry_run=offline), root)
    except NotDownloaded as missing:
        raise MxforgeError(
            f"{missing} is not in the cache. Build once without --offline."
        ) from None


def _asked_build_number() -> int:
    text = os.environ.get("MXFORGE_BUILD_NUMBER") or "0"
    if not text.isdecimal() or int(text) >= numbering.NUMBERS_PER_RANK:
        raise MxforgeError(
            f"'{text}' (MXFORGE_BUILD_NUMBER) is not a build number. "
            f"Write one below {numbering.NUMBERS_PER_RANK}, or unset it."
        )
    return int(text)


def _recipe_variables(config: BuildConfig, number: int, offline: bool) -> dict[str, str]:
    variables = {
        "MXFORGE_ROOT": str(project_root()),
        "MXFORGE_BUILD_NUMBER": str(number),
        "PWD": str(Path.cwd()),
    }
    if offline:
        # conda's own offline mode fails on the channels of earlier builds, which are gone.
        variables |= {"CONDA_LOCAL_REPODATA_TTL": str(2**31), "MXFORGE_GET_CUDA": "false"}
    if not config.platform.is_native:
        variables |= package_cache_for(config.target_platform)
    return variables


def run(arguments: argparse.Namespace) -> int:
    asked = read_variants(arguments.variants, Path.cwd())
    config = resolve(asked.choices)
    if arguments.wheel:
        check_wheel(config, "--wheel")
    # SCons will read the same variables, but only after conda has installed for a minute.
    shard_setting = {"shard": str(arguments.shard or "")}
    settings = resolve_settings(config, shard_setting, os.environ, Path.cwd())
    shard = settings.speed.shard
    asked_number = _asked_build_number()
    destination = real_path(arguments.output_folder)
    if not shard:
        channel.check_writable(destination / "wheels" if arguments.wheel else destination)

    if config.origin == "source":
        note(_long_build_notice(config))
    program = conda_build.find_conda_build()
    root = conda_build.build_root()
    _fetch_and_check(config, settings, root, arguments.offline)
    variant = canonical_variant(config, asked.pins)
    inputs = numbering.inputs_digest(settings.source)
    number = max(asked_number, numbering.least_build_number(destination, variant, inputs))
    log = cache_root() / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{config.flavour}.log"
    title = f"MXNet {config.release.version}, {config.flavour}, {config.target_platform}"
    note(f"Building {title}. Log: {log}")

    # Packages reach the destination only once all of them have passed their tests.
    with work_folder(root) as folder:
        command = conda_build.command_line(program, variant, folder, not arguments.no_test)
        variables = _recipe_variables(config, number, arguments.offline)
        if arguments.wheel:
            variables["MXFORGE_WHEEL_DIR"] = str(folder / "channel/wheels")
        if shard:
            command.append("--build-only")
            variables["MXFORGE_SHARD"] = str(shard)
        conda_build.run_logged(command, variables, log, arguments.verbose)
        if shard:
            print(f"Shard {shard} is in the cache. Build without --shard to make the packages.")
            return 0
        with kept_unless_published(folder / "channel", root) as built:
            packages = channel.publish(built, destination, inputs)

    print(*packages, sep="\n")
    if not config.platform.is_native:
        print(f"\nNo package test has run a program: this is not {config.target_platform}.")
    print(f"\nInstall with:\n  {channel.install_command(destination, packages)}")
    return 0
