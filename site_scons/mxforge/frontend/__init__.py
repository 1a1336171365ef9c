"""The files of the C++ frontend, and the jobs that compile the examples and the predictor."""

from mxforge.frontend.compiling import PREDICTOR_OBJECT, archive, frontend_jobs
from mxforge.frontend.files import Frontend, describe_frontend

__all__ = ["PREDICTOR_OBJECT", "Frontend", "archive", "describe_frontend", "frontend_jobs"]
