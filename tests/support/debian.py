"""Data from Debian's packages, for tests marked `debian`."""

import gzip
from pathlib import Path

from mxforge.support.files import cached_folder
from mxforge.support.paths import cache_root

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


def fashion_mnist():
    """Return a folder with Zalando's four Fashion-MNIST files, such as train-images-idx3-ubyte."""

    def decompress(into):
        archives = sorted(FASHION_MNIST.glob("*-ubyte.gz"))
        assert len(archives) == 4, "run: apt-get install dataset-fashion-mnist"
        for archive in archives:
            (into / archive.stem).write_bytes(gzip.decompress(archive.read_bytes()))

    return cached_folder(cache_root() / "test-data" / "fashion-mnist", decompress)
