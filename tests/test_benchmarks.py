"""Each benchmark runs once, at a tiny size. No time is judged."""

import sys

from mxforge.support.paths import project_root
from support.commands import run
from support.packages import built_channel


def test_every_row_gives_a_figure():
    words = ("--tiny", "--channel", built_channel("cpu", "prebuilt"))
    table = run(sys.executable, "-m", "benchmarks", *words, cwd=project_root()).stdout
    for measure in ("Cold build", "times the files", "MxNetCpp.h", "GEMM", "mobilenetv2"):
        assert measure in table
