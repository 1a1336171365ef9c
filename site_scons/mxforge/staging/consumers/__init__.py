"""The files by which CMake and pkg-config find the installed packages."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from mxforge.config import BuildConfig
from mxforge.origin.libmxnet import Libmxnet

TEMPLATES = Path(__file__).parent / "templates"
DESTINATIONS = (
    "lib/cmake/MXNet/MXNetConfig.cmake",
    "lib/cmake/MXNet/MXNetConfigVersion.cmake",
    "lib/pkgconfig/mxnet.pc",
    "lib/pkgconfig/mxnet-internal.pc",
)


def render(
    destination: str, config: BuildConfig, libmxnet: Libmxnet, features: Sequence[str]
) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(f"{Path(destination).name}.jinja").render(
        config=config,
        version=config.release.version,
        features=features,
        definitions=[
            f"{name}={value}" if value else name for name, value in libmxnet.definitions.items()
        ],
    )
