"""From variant files and `key=value` words to one checked description of a build."""

from mxforge.config.build_config import BuildConfig, Choice, resolve
from mxforge.config.settings import Settings

__all__ = ["BuildConfig", "Choice", "Settings", "resolve"]
