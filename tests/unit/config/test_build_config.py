import platform

import pytest

from mxforge.config import Choice, resolve
from mxforge.config.options import options
from mxforge.config.releases import releases
from mxforge.config.scons_arguments import help_text, parse_arguments
from mxforge.config.settings import SETTINGS
from mxforge.support.errors import MxforgeError


def configure(**values):
    return resolve(Choice(key, value, "in a test") for key, value in values.items())


def test_the_default_compiles_for_the_cpu():
    config = configure()
    assert config.flavour == "cpu_openblas_source"
    assert (config.use_cuda, config.use_cudnn, config.cuda_arch) == (False, False, "")


def test_prebuilt_takes_the_wheels_values_for_defaults():
    config = configure(origin="prebuilt", device="cuda11", use_onednn="auto")
    assert config.use_onednn
    assert config.release.download.name == "mxnet-cu112"


@pytest.mark.parametrize(("text", "meaning"), [("True", True), ("ON", True), ("0", False)])
def test_switches_take_the_usual_spellings(text, meaning):
    assert configure(debug=text).debug is meaning


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"blas": "atlas"}, r"'atlas' \(in a test\) is not a value of blas.*openblas, mkl"),
        ({"use_opencb": "true"}, "Did you mean 'use_opencv'"),
        ({"origin": "prebuilt", "int64_tensors": "yes"}, "cannot be honoured.*Build from source"),
        ({"origin": "prebuilt", "use_onednn": "false"}, "cannot be honoured"),
        ({"origin": "prebuilt", "device": "cuda11", "cuda_arch": "90"}, "cannot be honoured"),
        ({"use_cudnn": "true"}, "needs CUDA"),
        ({"use_f16c": "true", "use_sse": "false"}, "use_f16c=true .* needs use_sse=true"),
        ({"device": "cuda11", "cuda_arch": "banana"}, "'banana' is not an architecture"),
        ({"device": "cuda11", "cuda_version": "12.4"}, "does not go with device=cuda11"),
        ({"device": "cuda12", "origin": "prebuilt"}, "there is no MXNet for"),
    ],
)
def test_refusals(values, message):
    with pytest.raises(MxforgeError, match=message):
        configure(**values)


def test_the_help_follows_the_tables():
    assert all(f"\n  {name} " in help_text() for name in (*options(), *SETTINGS))


def test_each_wheel_fixes_every_compiled_in_option():
    for release in releases().values():
        if release.origin == "prebuilt":
            assert set(release.fixed) == {
                name
                for name, option in options().items()
                if option.compiled_in and (release.devices != ("cpu",) or not option.cuda_only)
            }


def test_the_command_line_beats_files_and_variables(tmp_path):
    config, settings = parse_arguments(
        {"variant": "cuda11,mkl", "blas": "openblas", "cuda_home": "mine"},
        [],
        {"CUDA_HOME": "/a", "CUDNN_PATH": "/b", "debug": "true"},
        tmp_path,
    )
    assert (config.flavour, config.debug) == ("cuda11_openblas_source", False)
    assert (settings.cuda_home, str(settings.cudnn_path)) == (tmp_path / "mine", "/b")


def test_a_source_tree_is_not_ignored_by_prebuilt(tmp_path):
    with pytest.raises(MxforgeError, match=r"MXNET_SOURCE names.*compiles nothing"):
        parse_arguments({"variant": "prebuilt"}, [], {"MXNET_SOURCE": "."}, tmp_path)


def test_prebuilt_takes_its_own_architectures_in_any_spelling():
    config = configure(origin="prebuilt", device="cuda11", cuda_arch="sm_86,80 70 60 50")
    assert config.values == configure(origin="prebuilt", device="cuda11").values


def test_an_unknown_host_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    with pytest.raises(MxforgeError, match=r"Darwin on arm64.*linux-64"):
        parse_arguments({}, [], {}, tmp_path)


def test_in_a_conda_build_options_come_only_from_the_variant(tmp_path):
    config, _ = parse_arguments({"variant": "conda-build"}, [], {"debug": "on"}, tmp_path)
    assert config.debug
    with pytest.raises(MxforgeError, match=r"debug=on .* already named"):
        parse_arguments({"variant": "conda-build", "debug": "on"}, [], {}, tmp_path)


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ({"use_mkldnn": "on"}, "use_onednn"),
        ({"USE_CUDA": "1"}, "device"),
        ({"device": "cuda"}, "cuda11"),
        ({"device": "GPU"}, "cuda11"),
        ({"device": "cuda11", "cuda_version": "11"}, "11.8"),
        ({"device": "cuda11", "cuda_version": "11.0"}, "11.8"),
        ({"device": "cuda12", "cuda_version": "12"}, "12.4"),
    ],
)
def test_a_hint_knows_what_people_mean(values, meant):
    with pytest.raises(MxforgeError, match=f"Did you mean '{meant}'"):
        configure(**values)
