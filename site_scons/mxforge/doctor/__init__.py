"""Finding out what a libmxnet is, and why it does not load."""

from mxforge.doctor.examination import examine
from mxforge.doctor.report import Report

__all__ = ["Report", "examine"]
