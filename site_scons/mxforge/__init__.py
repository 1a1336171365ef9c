"""Builds Apache MXNet and its C++ frontend as conda packages."""

__version__ = "0.2.0"
