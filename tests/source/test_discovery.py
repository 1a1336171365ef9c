from pathlib import Path

from mxforge.origin.source.plan import object_path
from mxforge.origin.source.tree import discover
from standin import shared_tree
from standin.assemble import NEVER_COMPILED, SELF_REGISTERING

LISTING = Path(__file__).with_name("source-paths-1.9.1.txt").read_text().splitlines()
REAL_PATHS = [line for line in LISTING if not line.startswith("#")]


def selected(root):
    sources = discover(root)
    return [*sources.mxnet, *sources.cuda, *sources.nnvm, *sources.dmlc]


def test_every_real_path_of_mxnet_nnvm_and_dmlc_core_is_selected(tmp_path):
    for name in REAL_PATHS:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    others = ("3rdparty/mkldnn/", "3rdparty/ps-lite/")
    expected = [name for name in REAL_PATHS if not name.startswith(others)]
    assert len(REAL_PATHS) == 325
    assert sorted(map(str, selected(tmp_path))) == sorted(expected)


def test_the_traps_are_left_out_and_no_two_objects_share_a_name():
    paths = selected(shared_tree())
    assert set(SELF_REGISTERING) <= set(map(str, paths))
    assert not set(NEVER_COMPILED) & set(map(str, paths))
    assert len({object_path(Path("build"), path) for path in paths}) == len(paths)
