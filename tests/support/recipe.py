"""Rendering the recipe with conda-build itself."""

import os
from pathlib import Path
from unittest import mock

import yaml
from conda_build import api

from mxforge.support.paths import project_root
from support.commands import run


def render(*variant_files, scratch, recipe=None, variables=None, **values):
    """Return the metadata of each output. Nothing is solved, so this takes seconds."""
    files = [
        str(project_root() / "variants" / f"{file}.yaml" if isinstance(file, str) else file)
        for file in variant_files
    ]
    if values:
        scratch.mkdir(exist_ok=True)
        files.append(str(scratch / "values.yaml"))
        Path(files[-1]).write_text(yaml.safe_dump({key: [value] for key, value in values.items()}))
    with mock.patch.dict(os.environ, variables or {}):
        rendered = api.render(
            str(recipe or project_root() / "recipe"),
            config=api.Config(croot=str(scratch), variant_config_files=files, verbose=False),
            finalize=False,
            bypass_env_check=True,
        )
    return [metadata for metadata, _, _ in rendered]


def assert_finds_the_graph(outputs):
    work = Path(outputs[0].config.work_dir)
    assert "use_opencv" in run("scons", "-C", work, "-h").stdout
    assert (work / "cpp-package/include/mxnet-cpp/MxNetCpp.h").is_file()
    assert not (work / ".git").exists()
