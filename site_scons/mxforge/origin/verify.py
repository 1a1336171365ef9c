"""The check that a libmxnet loads and is what was asked for."""

import json
from pathlib import Path

from mxforge.config import BuildConfig
from mxforge.loader import dotted_version, probe
from mxforge.origin.features import expected_features
from mxforge.origin.libmxnet import Libmxnet
from mxforge.support.errors import MxforgeError
from mxforge.support.files import write_if_changed


def check_library(libmxnet: Libmxnet, config: BuildConfig) -> None:
    """Load the library, compare what it reports, and list its features in `libmxnet.checked`."""
    info, version = probe(libmxnet.library, libmxnet.library_dirs), config.release.version
    found = dotted_version(info.version)
    faults = [f"version {found}, not {version}"] if found != version else []
    faults += [
        f"{name} {'off' if wanted else 'on'}"
        for name, wanted in expected_features(config).items()
        if info.features.get(name, False) != wanted
    ]
    if faults:
        raise MxforgeError(
            f"{libmxnet.library} is not what was asked for. It reports: {'; '.join(faults)}. "
            "Look for a -D or -U in CPPFLAGS and CXXFLAGS, or a change to src/libinfo.cc."
        )
    enabled = sorted(name for name, is_on in info.features.items() if is_on)
    write_if_changed(libmxnet.checked, json.dumps(enabled) + "\n")


def check_imports(libmxnet: Libmxnet, config: BuildConfig) -> None:
    """Check a DLL that this machine cannot load, and record its saved features."""
    # LIEF takes a while to import, and only this step needs it.
    from mxforge.binary.pe_tree import broken_imports

    if faults := broken_imports(libmxnet.library, libmxnet.library_dirs):
        raise MxforgeError(
            f"{libmxnet.library} would not load with the DLLs of {libmxnet.library_dirs[0]}: "
            f"{' '.join(faults)} Install conda-forge's libopenblas and vcomp14 there again."
        )
    write_if_changed(libmxnet.checked, json.dumps(sorted(config.release.features)) + "\n")


def recorded_features(record: Path) -> list[str]:
    """Return the features that `check_library` found switched on."""
    return list(json.loads(record.read_text()))
