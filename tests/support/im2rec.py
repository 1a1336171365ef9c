"""A user's first steps with im2rec.py."""

from support.commands import run

DRAW = """
import cv2, numpy, os
for shade in (0, 1):
    os.makedirs(f"my pictures/class{shade}")
    for number in range(3):
        cv2.imwrite(f"my pictures/class{shade}/{number}.png", numpy.full((8, 8, 3), shade, "uint8"))
"""
READ = """
from mxnet.gluon.data.vision import ImageRecordDataset
print(sorted((x.shape[0], int(x.max().asscalar()), y) for x, y in ImageRecordDataset("set.rec")))
"""


def assert_packs_pictures(python, im2rec, folder):
    options = {"cwd": folder, "env": {"PYTHONPATH": None}, "timeout": 300}
    run(python, "-c", DRAW, **options)
    run(*im2rec, "--list", "--recursive", "set", "my pictures", **options)
    for workers in (1, 2):
        words = ["--resize", 4, "--encoding", ".png", "--quality", 3, "--num-thread", workers]
        run(*im2rec, *words, "set", "my pictures", **options)
        samples = run(python, "-c", READ, **options).stdout.strip()
        assert samples == str([(4, 0, 0.0)] * 3 + [(4, 1, 1.0)] * 3)
        (folder / "set.rec").unlink()
