"""Finding the CUDA toolkit, and nvcc's command lines."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mxforge.config import BuildConfig, Settings
from mxforge.config.platforms import Platform, host_platform
from mxforge.config.releases import releases
from mxforge.config.toolkits import Architecture, toolkits
from mxforge.support.errors import MxforgeError
from mxforge.toolchain import debian_toolkit
from mxforge.toolchain.compiler import OWN_HEADERS, Preprocessing, Toolchain, ask, variables

UNSAFE_IN_PATHS = '$`"\\,'
"""nvcc splits its arguments at commas, and hands them to a shell."""
_VERSION = re.compile(r"\bV((\d+\.\d+)\S*)")
# MXNet's public headers raise these dozens of times in every file: a sign change, a stray
# semicolon and a needless const.
_MUTED_WARNINGS = (68, 381, 815)
_DEFINITIONS = {
    "_FORCE_INLINES": "1",
    # Both would warn in every file that they prefer C++14.
    "THRUST_IGNORE_DEPRECATED_CPP_DIALECT": "1",
    "CUB_IGNORE_DEPRECATED_CPP_DIALECT": "1",
}


@dataclass(frozen=True)
class Nvcc:
    """An installed toolkit."""

    home: Path
    version: str
    """In full, such as 11.8.89."""
    steering: tuple[str, ...] = ()

    @staticmethod
    def prepare(given: Preprocessing) -> Preprocessing:
        """Add what every CUDA file needs."""
        return replace(
            given,
            definitions={**given.definitions, **_DEFINITIONS},
            outside_dirs=tuple(dict.fromkeys((*given.outside_dirs, OWN_HEADERS))),
            forced_headers=("mxforge_cuda_unit.h", *given.forced_headers),
        )

    def compile(
        self,
        host: Toolchain,
        preprocessing: Preprocessing,
        source: Path,
        architectures: Sequence[Architecture],
    ) -> list[str]:
        """Compile `source`, so that its code is the same at any time and in any folder."""
        unit = f"mxforge_{hashlib.sha256(source.as_posix().encode()).hexdigest()[:16]}"
        command = [str(_program(self.home, host.config.platform))]
        command += host.under_nvcc(preprocessing, self.home)
        # The link fails once the library passes 2 GB, so GPU code is compressed and never has -G.
        command += ["-O0" if host.config.debug else "-O3", "-Xfatbin=-compress-all"]
        command += gencode_flags(architectures)
        command += [f"-Xcudafe=--diag_suppress={number}" for number in _MUTED_WARNINGS]
        if host.config.cuda_version in host.config.toolkit.stable_names_in:
            # The names of private kernels hold a checksum of the source's absolute path. These
            # flags put the unit's name in place of that path.
            command += [f"-X{stage}=--orig_src_path_name={unit}" for stage in ("cicc", "cudafe")]
        return [*command, f"-DMXFORGE_CUDA_UNIT={unit}", "-x", "cu", "-c", str(source)]


def _program(home: Path, platform: Platform) -> Path:
    return home / f"bin/nvcc{platform.program_suffix}"


def gencode_flags(architectures: Sequence[Architecture]) -> list[str]:
    return [
        f"-gencode=arch=compute_{architecture.number},code={kind}_{architecture.number}"
        for architecture in architectures
        for kind in (("sm", "compute") if architecture.ptx else ("sm",))
    ]


def installed_home(settings: Settings, environment: Mapping[str, str]) -> tuple[Path, str] | None:
    """Return the toolkit that was named, or conda's. One on PATH is too often another CUDA."""
    if settings.cuda_home:
        return settings.cuda_home, settings.where["cuda_home"]
    roots = {settings.prefix: "the prefix", environment.get("BUILD_PREFIX"): "BUILD_PREFIX"}
    homes = ((Path(root), where) for root, where in roots.items() if root)
    return next((pair for pair in homes if _program(pair[0], host_platform()).exists()), None)


def check_obtainable(config: BuildConfig, settings: Settings) -> None:
    """With no toolkit installed, raise an error unless Debian's may and can stand in."""
    missing = f"{config.shown('device')} needs nvcc {config.cuda_version}, and CUDA_HOME is not set"
    if config.toolkit.compiler == "conda":
        raise MxforgeError(f"{missing}. Install conda-forge's cuda-nvcc-impl in the prefix.")
    if config.toolkit.compiler == "nvidia":
        raise MxforgeError(
            f"{missing}, nor is CUDA_PATH. Install NVIDIA's CUDA Toolkit {config.cuda_version}, "
            "whose installer sets CUDA_PATH, and open a new prompt."
        )
    if config.cuda_version != debian_toolkit.VERSION or config.target_platform != "linux-64":
        obstacle = f"Only {debian_toolkit.VERSION} for linux-64 can be downloaded"
    elif debian_toolkit.folder().is_dir():
        return
    elif not settings.get_cuda:
        obstacle = f"{settings.where['get_cuda']} forbids downloading it"
    elif not (obstacle := debian_toolkit.obstacle(settings.debian_mirror)):
        return
    raise MxforgeError(
        f"{missing}. {obstacle}. Install NVIDIA's toolkit and set CUDA_HOME; or build in a "
        "Debian 12 container; or use the variant cuda12, whose nvcc comes from conda-forge; or "
        "add the variant prebuilt, which needs none."
    )


def examine(config: BuildConfig, home: Path, where: str, environment: Mapping[str, str]) -> Nvcc:
    named = f"{home} ({where})"
    found = None
    with suppress(MxforgeError):
        found = _VERSION.search(ask([_program(home, config.platform), "--version"]))
    if not found:
        raise MxforgeError(f"bin/nvcc in {named} does not run. Name a whole toolkit, or none.")
    if found[2] != config.cuda_version:
        offered = {axes[2] for axes in releases() if axes[0] == config.target_platform}
        others = [n for n, row in toolkits().items() if found[2] in row.versions and n in offered]
        fix = f"build the variant {others[0]} with cuda_version={found[2]}" if others else ""
        raise MxforgeError(
            f"{named} is CUDA {found[2]}, but the build has {config.shown('cuda_version')}. "
            f"Name a toolkit of that version, or {fix or 'none'}."
        )
    # conda's activation names the host compiler there, as our own flag does.
    steering = variables(environment, "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
    return Nvcc(home, found[1], tuple(re.sub(r"\s*-ccbin=\S+", "", text) for text in steering))
