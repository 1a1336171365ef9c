"""Builds Apache MXNet and its C++ frontend as conda packages."""

__version__ = "0.3.0"
