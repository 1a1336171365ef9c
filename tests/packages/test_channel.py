"""Adding packages to a channel that has some."""

import json
import shutil

import pytest

from mxforge.conda.channel import inputs_digest, install_command, least_build_number
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import cache_root, project_root
from support.packages import packages_in


def test_the_number_rises_only_if_the_inputs_have_changed(channel, tmp_path):
    library = packages_in(channel)["libmxnet"]
    inputs = json.loads(library.info["about.json"])["extra"]["mxforge_inputs"]
    number = library.index["build_number"] % 50
    assert least_build_number(channel, inputs) == number
    assert least_build_number(channel, "others") == number + 1

    (tmp_path / "linux-64").mkdir()
    damaged = tmp_path / "linux-64" / library.path.name
    shutil.copy(__file__, damaged)
    with pytest.raises(MxforgeError, match="is damaged"):
        least_build_number(tmp_path, inputs)


def test_an_edit_to_a_fork_changes_the_inputs(tmp_path):
    digests = []
    for text in ("one", "two", "one"):
        (tmp_path / "a.cc").write_text(text)
        digests.append(inputs_digest(tmp_path))
    assert digests[0] == digests[2] != digests[1]


def test_the_metadata_names_no_folder_of_this_machine(channel):
    for package in packages_in(channel).values():
        for name, data in package.info.items():
            for folder in (project_root(), cache_root(), channel):
                assert bytes(folder) not in data, (package.path, name)


def test_the_printed_command_holds_the_flavour(tmp_path):
    names = ["libmxnet-gpu-1.9.1-hold_1", "mxnet-cpp-dev-1.9.1-cuda11_x_1", "libmxnet-1.9.1-x_1"]
    command = install_command(tmp_path, [tmp_path / f"{name}.conda" for name in names])
    assert command.endswith(" mxnet-cpp-dev=1.9.1=cuda11_x_1 libmxnet-gpu")
