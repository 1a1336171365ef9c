"""mxforge's benchmarks. docs/benchmarks.md describes them."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The product, and the tests' stand-in tree and environments.
sys.path[:0] = [str(ROOT / "site_scons"), str(ROOT / "tests")]
