"""The `.dist-info` folder, which tells pip and importlib.metadata what `mxnet` is."""

import io
from collections.abc import Mapping
from pathlib import Path

from installer.records import Hash, RecordEntry
from installer.utils import Scheme, construct_record_file, copyfileobj_with_hashing
from packaging.metadata import Metadata

from mxforge.support.files import files_under, write_if_changed

_REQUIREMENTS = ("numpy>=1.23,<3", "requests")
_EXTRAS = {"convert": ("onnx", "onnxruntime", "safetensors"), "viz": ("graphviz",)}


def write_dist_info(
    site_packages: Path,
    version: str,
    tag: str,
    extra_files: Mapping[str, bytes],
    license_expression: str = "Apache-2.0",
) -> None:
    """Describe all that is in `site_packages`. Extra files under `licenses/` are declared."""
    licenses = [name for name in extra_files if name.startswith("licenses/")]
    optional = [f'{name}; extra == "{extra}"' for extra, names in _EXTRAS.items() for name in names]
    metadata = Metadata.from_raw(
        {
            "metadata_version": "2.4",
            "name": "mxnet",
            "version": version,
            "summary": "Apache MXNet, patched by mxforge for current Python and NumPy",
            "home_page": "https://mxnet.apache.org",
            "license_expression": license_expression,
            "requires_python": ">=3.10",
            "requires_dist": [*_REQUIREMENTS, *optional],
            "provides_extra": list(_EXTRAS),
        }
    )
    metadata.license_files = [name.removeprefix("licenses/") for name in licenses]
    pure = str(tag.endswith("-any")).lower()
    files: dict[str, str | bytes] = {
        "METADATA": "".join(
            f"{key.title()}: {text}\n" for key, text in metadata.as_rfc822().items()
        ),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: mxforge\nRoot-Is-Purelib: {pure}\nTag: {tag}\n",
        "entry_points.txt": _entry_points(version),
        "top_level.txt": "mxnet\n",
        **extra_files,
    }
    folder = f"mxnet-{version}.dist-info"
    for name, content in files.items():
        write_if_changed(site_packages / folder / name, content)
    entries = [_entry(name, path) for name, path in files_under(site_packages).items()]
    entries.append(RecordEntry(f"{folder}/RECORD", None, None))
    record = construct_record_file((Scheme("purelib"), entry) for entry in entries)
    write_if_changed(site_packages / folder / "RECORD", record.read())


def _entry_points(version: str) -> str:
    text = "[console_scripts]\nim2rec.py = mxnet.tools:run_im2rec\n"
    # The converter needs MXNet 1.9.
    if not version.startswith("1.7."):
        text += "mxnet-convert = mxnet.convert.command:main\n"
    return text


def _entry(name: str, path: Path) -> RecordEntry:
    with path.open("rb") as stream:
        digest, size = copyfileobj_with_hashing(stream, io.BytesIO(), "sha256")
    return RecordEntry(name, Hash("sha256", digest), size)
