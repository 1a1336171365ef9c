"""Which of a run's packages to upload. A doubt about one of them stops all."""

from collections.abc import Mapping
from pathlib import Path

from maintenance.matrix import buildable_variants
from mxforge.config import BuildConfig
from mxforge.staging import julia_package
from mxforge.support.errors import Findings, MxforgeError
from mxforge.support.files import sha256_of

_NATIVE = ("libmxnet", "mxnet-cpp-dev", "mxnet-cpp-examples")


def files_to_upload(folder: Path, existing: Mapping[str, str]) -> list[Path]:
    """`existing` maps each file of the channel, such as linux-64/NAME.conda, to its SHA-256."""
    found = {
        f"{path.parent.name}/{path.name}": path for path in sorted(folder.rglob("*mxnet*.conda"))
    }
    origins = {origin for origin in ("prebuilt", "source") if any(origin in name for name in found)}
    if not origins:
        raise MxforgeError(f"{folder} holds no packages of MXNet. Name a run that built some.")
    findings = Findings()
    for config in buildable_variants().values():
        if config.origin in origins:
            patterns = _patterns(config)
            lacking = [each for each in patterns if not any(Path(n).match(each) for n in found)]
            findings += [f"the run has no {pattern}. Rerun its job." for pattern in lacking]
    # Several jobs make the empty packages, alike in all but their bytes.
    findings += [
        f"the channel has another {name}. Raise build_number in recipe/meta.yaml."
        for name, path in found.items()
        if name in existing and "-hold_" not in name and existing[name] != sha256_of(path)
    ]
    Findings(dict.fromkeys(findings)).raise_if_any("this upload")
    new = [path for name, path in found.items() if name not in existing]
    if not new:
        raise MxforgeError("the channel has all of these packages. Raise build_number.")
    # Every package needs its build's libmxnet, so with that one last a build appears whole.
    return sorted(new, key=lambda path: path.name.rsplit("-", 2)[0] == "libmxnet")


def _patterns(config: BuildConfig) -> list[str]:
    version = config.release.version
    patterns = [
        f"{config.target_platform}/{name}-{version}-{config.flavour}_h*" for name in _NATIVE
    ]
    patterns.append(f"noarch/mxnet-{version}-py_{config.origin}_h*")
    if config.target_platform == julia_package.PLATFORM:
        patterns.append(f"noarch/mxnet-julia-{version}-{config.origin}_h*")
    if config.use_cuda:
        patterns.append(f"noarch/libmxnet-gpu-{version}-*")
    if config.blas == "mkl":
        patterns.append(f"noarch/libmxnet-mkl-{version}-*")
    return patterns
