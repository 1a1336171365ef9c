"""Rendering the recipe with conda-build itself."""

import os
from pathlib import Path
from unittest import mock

import yaml
from conda_build import api, source
from conda_build.metadata import MetaData
from conda_build.variants import get_default_variant

from mxforge.config.variants import recipe_defaults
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


def parse(values, host="linux-64", **settings):
    """Return the whole recipe as conda-build reads it on `host`. This is quicker than `render`."""
    platform, arch = host.split("-")
    config = api.Config(platform=platform, arch=arch, verbose=False, **settings)
    config.variant = get_default_variant(config) | recipe_defaults() | values
    return MetaData(str(project_root() / "recipe"), config=config)


def index_records(outputs):
    """Return the index records of rendered outputs, as if they needed nothing from conda-forge."""
    library = next(output for output in outputs if output.name() == "libmxnet")
    records = []
    for output in outputs:
        # Unsolved, an output has not yet filled in its pins.
        output.other_outputs = {("libmxnet", ()): ({}, library)}
        needs = output.get_rendered_output(output.name())["requirements"]
        record = output.info_index()
        record["depends"] = _ours(needs.get("run"))
        record["constrains"] = _ours(needs.get("run_constrained"))
        # conda would want a Python for `noarch: python`.
        if "noarch" in record:
            record["noarch"] = "generic"
        records.append(record)
    return records


def _ours(specs):
    return [spec for spec in specs or () if "mxnet" in spec or spec.startswith("__cuda")]


def assert_finds_the_graph(outputs):
    work = Path(source.provide(outputs[0]))
    assert "use_opencv" in run("scons", "-C", work, "-h").stdout
    assert (work / "cpp-package/include/mxnet-cpp/MxNetCpp.h").is_file()
    assert not (work / ".git").exists()
