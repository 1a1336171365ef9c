"""`mxforge build`: from variant names to an indexed channel."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from mxforge.conda import channel, conda_build
from mxforge.config import BuildConfig, Settings, resolve
from mxforge.config.settings import check_wheel, resolve_settings
from mxforge.config.speed import Shard, parse_shard
from mxforge.config.variants import known_variants, read_variants
from mxforge.fetch.downloads import NotDownloaded
from mxforge.fetch.wheels import unpacked
from mxforge.origin.source.acquire import release_tree
from mxforge.support.console import note
from mxforge.support.errors import MxforgeError
from mxforge.support.files import replacing
from mxforge.support.paths import cache_root, package_cache_for, project_root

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


def _download(config: BuildConfig, settings: Settings, offline: bool) -> None:
    """Fetch a wheel here, where its progress shows. The graph fetches a source archive itself."""
    try:
        if config.release.wheel:
            unpacked(config.release.wheel, dry_run=offline)
        elif offline and config.release.archive and not settings.source:
            release_tree(config.release.archive, dry_run=True)
    except NotDownloaded as missing:
        raise MxforgeError(
            f"{missing} is not in the cache. Build once without --offline."
        ) from None


def run(arguments: argparse.Namespace) -> int:
    start = Path.cwd()
    variant = read_variants(arguments.variants, start)
    config = resolve(variant.choices)
    if arguments.wheel:
        check_wheel(config, "--wheel")
    # The graph will read the same variables, but only after conda has installed for a minute.
    asked = {"shard": str(arguments.shard or "")}
    settings = resolve_settings(config, asked, os.environ, start)
    shard = settings.speed.shard
    destination = arguments.output_folder.resolve()
    if not shard:
        channel.check_writable(destination / "wheels" if arguments.wheel else destination)

    if config.origin == "source":
        note(_long_build_notice(config))
    root = conda_build.build_root()
    root.mkdir(parents=True, exist_ok=True)
    log = cache_root() / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{config.flavour}.log"
    # Packages reach the destination only once all of them have passed their tests.
    with tempfile.TemporaryDirectory(prefix="build-", dir=root) as scratch:
        choices = [*config.asked.values(), *variant.pins]
        command = conda_build.command_line(choices, Path(scratch), not arguments.no_test)
        _download(config, settings, arguments.offline)
        title = f"MXNet {config.release.version}, {config.flavour}, {config.target_platform}"
        note(f"Building {title}. Log: {log}")
        variables = {"MXFORGE_ROOT": str(project_root()), "PWD": str(start)}
        inputs = channel.inputs_digest(settings.source)
        variables["MXFORGE_BUILD_NUMBER"] = str(channel.least_build_number(destination, inputs))
        if arguments.offline:
            # conda's own offline mode fails on the channels of earlier builds, which are gone.
            variables |= {"CONDA_LOCAL_REPODATA_TTL": str(2**31), "MXFORGE_GET_CUDA": "false"}
        if not config.platform.is_native:
            variables |= package_cache_for(config.target_platform)
        if arguments.wheel:
            variables["MXFORGE_WHEEL_DIR"] = str(Path(scratch, "channel/wheels"))
        if shard:
            command.append("--build-only")
            variables["MXFORGE_SHARD"] = str(shard)
        try:
            conda_build.run_logged(command, variables, log, arguments.verbose)
        finally:
            # conda-build puts a package that fails its tests here.
            for package in Path(scratch).glob("root/broken/*.conda"):
                with replacing(root / "broken" / package.name) as kept:
                    package.replace(kept)
        if shard:
            print(f"Shard {shard} is in the cache. Build without --shard to make the packages.")
            return 0
        packages = channel.publish(Path(scratch, "channel"), destination, inputs)

    print(*packages, sep="\n")
    if not config.platform.is_native:
        print(f"\nNo package test has run a program: this is not {config.target_platform}.")
    print(f"\nInstall with:\n  {channel.install_command(destination, packages)}")
    return 0
