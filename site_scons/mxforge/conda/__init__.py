"""Driving conda-build, and keeping a local channel of what it made."""
