"""A stand-in for MXNet's source tree: its layout, headers and traps, but none of its operators."""

from standin.assemble import assemble, shared_tree
from standin.builds import build, compiled
from standin.checks import CPU_RESULTS, run_checks

__all__ = ["CPU_RESULTS", "assemble", "build", "compiled", "run_checks", "shared_tree"]
