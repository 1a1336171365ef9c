"""MXNet's scripts."""

import importlib.util
import runpy
import sys


def run_im2rec() -> None:
    """The command im2rec.py."""
    if not importlib.util.find_spec("mxnet.tools._apache_im2rec"):
        sys.exit("im2rec.py: this mxnet was built from a source tree without tools/im2rec.py.")
    if not importlib.util.find_spec("cv2"):
        sys.exit(
            "im2rec.py needs OpenCV. "
            "Install py-opencv with conda, or opencv-python-headless with pip."
        )
    runpy.run_module("mxnet.tools.im2rec", run_name="__main__", alter_sys=True)
