"""Builds Apache MXNet and its C++ frontend as conda packages."""
