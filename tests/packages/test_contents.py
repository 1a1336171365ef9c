"""What the packages of the default build hold and ask for."""

import json
from collections import Counter

import pytest
from conda_package_streaming.package_streaming import stream_conda_info

from mxforge.config import Choice, resolve
from mxforge.config.variants import canonical_variant
from mxforge.support.paths import cache_root, project_root
from support.commands import run
from support.packages import NATIVE, PACKAGES, installed, packages_in


@pytest.fixture(scope="module")
def packages(channel):
    return packages_in(channel)


def test_each_file_has_one_owner(packages):
    assert set(packages) == set(PACKAGES)
    owners = Counter(file for package in packages.values() for file in package.files)
    assert set(owners.values()) == {1}
    assert packages["libmxnet"].files_but_licenses == ["lib/libmxnet-mends.so", "lib/libmxnet.so"]
    assert "include/mxnet-cpp/op.h" in packages["mxnet-cpp-dev"].files
    assert not [file for file in packages["mxnet"].files if ".so" in file or file.endswith(".h")]


def test_every_example_ships_compiled_and_as_source(packages):
    names = [path.stem for path in (project_root() / "cpp-package/example").glob("*.cpp")]
    assert {"mlp_cpu", "mlp_gpu"} < set(names)
    assert set(packages["mxnet-cpp-examples"].files) == {f"bin/mxnet-example-{n}" for n in names}
    assert {f"share/mxnet/examples/{n}.cpp" for n in names} < set(packages["mxnet-cpp-dev"].files)


def test_licences_and_notices_ship(packages):
    for package in packages.values():
        names = {name.rpartition("/")[2] for name in package.info if name.startswith("licenses/")}
        assert {"LICENSE", "NOTICE", "Apache-2.0"} <= names
    assert "LGPL-3.0" in packages["libmxnet"].index["license"]


def test_the_packages_hash_every_option_and_pin_one_build(packages):
    library = packages["libmxnet"].index
    for name in NATIVE:
        assert packages[name].index["build"].startswith("cpu_openblas_prebuilt_h")
    variant = canonical_variant(resolve([Choice("origin", "prebuilt", "here")]), [])
    for name in PACKAGES:
        assert variant.items() <= json.loads(packages[name].info["hash_input.json"]).items()
    for name in PACKAGES[1:]:
        assert f"libmxnet 1.9.1 {library['build']}" in packages[name].index["depends"]
    assert not [spec for spec in library["depends"] if spec.startswith("python")]


def test_the_python_package_fits_every_python(packages):
    assert packages["mxnet"].index["noarch"] == "python"
    assert "python >=3.10" in packages["mxnet"].index["depends"]


def test_no_build_path_is_in_a_program_or_a_header(channel):
    prefix = installed(channel, "mxnet-cpp-dev", "mxnet-cpp-examples")
    files = [*prefix.glob("bin/mxnet-example-*"), *prefix.glob("include/mxnet-cpp/op*.h")]
    for file in files:
        assert bytes(cache_root()) not in file.read_bytes(), file
        # patchelf overwrites an old search path with these, so its length would still show.
        assert b"X" * 32 not in file.read_bytes(), file
    search_path = run("patchelf", "--print-rpath", prefix / "lib/libmxnet.so").stdout.strip()
    assert set(search_path.split(":")) <= {"$ORIGIN", "$ORIGIN/."}


def test_the_metadata_is_for_everyone_and_tells_nothing_of_the_builder(packages, channel):
    for package in packages.values():
        modes = {member.mode for _, member in stream_conda_info(package.path)}
        assert modes == {0o644}
        assert "root_pkgs" not in json.loads(package.info["about.json"])
        assert not [name for name in (*package.info, *package.files) if name.endswith(".pyc")]
        for name, data in package.info.items():
            for folder in (project_root(), cache_root(), channel):
                assert bytes(folder) not in data, (package.path, name)
