"""Which of a run's packages to upload. A doubt about one of them stops all."""

from collections.abc import Mapping
from pathlib import Path

from maintenance.matrix import buildable_variants
from mxforge.config import BuildConfig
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
    # Every variant's job makes the packages of noarch again, so their bytes are bound to differ.
    findings += [
        f"the channel has another {name}. Raise build_number in recipe/meta.yaml."
        for name, path in found.items()
        if name in existing and not name.startswith("noarch/") and existing[name] != sha256_of(path)
    ]
    Findings(dict.fromkeys(findings)).raise_if_any("this upload")
    if not (new := [path for name, path in found.items() if name not in existing]):
        raise MxforgeError("the channel has all of these packages. Raise build_number.")
    return new


def _patterns(config: BuildConfig) -> list[str]:
    version = config.release.version
    holders = {"gpu": config.use_cuda, "mkl": config.blas == "mkl"}
    return [
        *(f"{config.target_platform}/{name}-{version}-{config.flavour}_h*" for name in _NATIVE),
        f"noarch/mxnet-{version}-py_{config.origin}_*",
        *(f"noarch/libmxnet-{name}-{version}-*" for name, is_made in holders.items() if is_made),
    ]
