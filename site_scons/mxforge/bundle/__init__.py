"""Copying a program, its libraries and their licences into a folder that runs without conda."""

from mxforge.bundle.folder import Bundle, write_bundle

__all__ = ["Bundle", "write_bundle"]
