"""The about.json of a built package: what it was made from, and nothing of where."""

import io
import json
import tarfile
import zipfile
from pathlib import Path
from typing import Any

import zstandard

from mxforge.support.errors import MxforgeError

_ABOUT = "info/about.json"
_KEY = "mxforge_inputs"


def inputs_of(package: Path) -> str:
    """Return the digest that `copy_marked` recorded, if it did."""
    try:
        with zipfile.ZipFile(package) as outer, _info(outer) as info:
            return str(_about(info).get("extra", {}).get(_KEY, ""))
    except (zipfile.BadZipFile, zstandard.ZstdError, tarfile.TarError, LookupError):
        raise MxforgeError(f"{package} is damaged. Delete it, and run this again.") from None


def copy_marked(package: Path, copy: Path, inputs: str) -> None:
    """Record `inputs`, and drop the recipe's folder, which conda-build always writes there."""
    data = io.BytesIO()
    with zipfile.ZipFile(package) as outer, zipfile.ZipFile(copy, "w") as result:
        with _info(outer) as info, tarfile.open(fileobj=data, mode="w") as edited:
            about = _about(info)
            about["extra"][_KEY] = inputs
            about["extra"]["parent_recipe"].pop("path")
            for member in info:
                content = info.extractfile(member) if member.isfile() else None
                if member.name == _ABOUT:
                    content = io.BytesIO(json.dumps(about, indent=2, sort_keys=True).encode())
                    member.size = len(content.getvalue())
                edited.addfile(member, content)
        for part in outer.infolist():
            is_info = part.filename.startswith("info-")
            result.writestr(
                part, zstandard.compress(data.getvalue()) if is_info else outer.read(part)
            )


def _info(outer: zipfile.ZipFile) -> tarfile.TarFile:
    packed = outer.read(f"info-{Path(str(outer.filename)).stem}.tar.zst")
    return tarfile.open(fileobj=io.BytesIO(zstandard.open(io.BytesIO(packed)).read()))


def _about(info: tarfile.TarFile) -> Any:
    return json.load(info.extractfile(_ABOUT) or io.BytesIO())
