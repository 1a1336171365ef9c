"""What a conda client picks."""

import itertools
import json

import pytest

from support.commands import assert_refused
from support.environments import create_environment
from support.recipe import index_records, render


def solve(tmp_path, channels, *specs, **options):
    return create_environment(
        tmp_path / "env",
        *specs,
        channels=[each.as_uri() for each in channels],
        options=["--dry-run", "--json", "--no-channel-priority"],
        **options,
    )


def builds(result):
    return {row["name"]: row["build"] for row in json.loads(result.stdout)["actions"]["LINK"]}


@pytest.fixture(scope="module")
def all_variants(tmp_path_factory):
    """An index of all eight Linux variants, as conda-build renders them."""
    channel = tmp_path_factory.mktemp("all-variants")
    records = {"linux-64": {}, "noarch": {}}
    for device, blas, origin in itertools.product(
        ("cpu", "cuda11"), ("openblas", "mkl"), ("source", "prebuilt")
    ):
        outputs = render(scratch=channel / "build", device=device, blas=blas, origin=origin)
        for output, record in zip(outputs, index_records(outputs), strict=True):
            records[record["subdir"]][f"{output.dist()}.conda"] = record | {"size": 1}
    for subdir, rows in records.items():
        (channel / subdir).mkdir()
        index = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": rows}
        (channel / subdir / "repodata.json").write_text(json.dumps(index))
    return channel


@pytest.mark.parametrize(
    ("spec", "driver", "expected"),
    [
        ("mxnet-cpp-dev", "", "cpu_openblas_prebuilt"),
        ("mxnet", "", "cpu_openblas_prebuilt"),
        ("mxnet-cpp-dev", "12.4", "cpu_openblas_prebuilt"),
        ("mxnet-cpp-dev=*=cuda11_*", "", "cuda11_openblas_prebuilt"),
        ("mxnet-cpp-dev=*=*_mkl_*", "", "cpu_mkl_prebuilt"),
        ("libmxnet=*=*_source_*", "", "cpu_openblas_source"),
    ],
)
def test_the_order_of_preference(tmp_path, all_variants, spec, driver, expected):
    result = solve(tmp_path, [all_variants], spec, env={"CONDA_OVERRIDE_CUDA": driver})
    assert builds(result)["libmxnet"].startswith(expected)


def test_variants_do_not_mix(tmp_path, channel, all_variants):
    channels, dev = [channel, all_variants], f"{channel.as_uri()}::mxnet-cpp-dev"
    assert builds(solve(tmp_path, channels, dev))["libmxnet"].startswith("cpu_openblas_prebuilt")
    refused = solve(tmp_path, channels, dev, "libmxnet=*=cuda11_*", check=False)
    assert_refused(refused, "libmxnet")


@pytest.mark.parametrize("rival", ["dmlc", "dlpack"])
def test_packages_with_the_same_headers_are_refused(tmp_path, channel, rival):
    assert rival in builds(solve(tmp_path, [channel], "libmxnet", rival))
    assert_refused(solve(tmp_path, [channel], "mxnet-cpp-dev", rival, check=False), rival)
