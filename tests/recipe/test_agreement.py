"""meta.yaml against the resolver, on every combination. Jinja alone renders it, for speed."""

import itertools
import json
import re

import jinja2
import pytest
import yaml

from mxforge.config import Choice, resolve
from mxforge.config.options import options
from mxforge.config.platforms import platforms
from mxforge.config.releases import AXES
from mxforge.config.settings import SETTINGS, check_host
from mxforge.support.errors import MxforgeError
from mxforge.support.paths import project_root
from support.commands import run

RECIPE = project_root() / "recipe"
TABLE = json.loads((RECIPE / "builds.generated.json").read_text())
TEMPLATE = jinja2.Environment(loader=jinja2.FileSystemLoader(RECIPE)).get_template("meta.yaml")
ARCHITECTURES = [
    *("80", "SM_86+ptx,5.0; 8.6", "sm90+PTX", "8.7", "3.5", "5.0 6.0 7.0 8.0 8.6"),
    *("86 80 70 60 50", "banana", "80 banana", "8", "false", ","),
]


def rendered(values, host="linux-64"):
    functions = dict.fromkeys(("compiler", "stdlib", "pin_subpackage"), lambda *_, **__: "")
    environ = {**TABLE["axes"], **values}
    return TEMPLATE.render(
        environ=environ, build_platform=host, load_file_data=lambda *_, **__: TABLE, **functions
    )


def by_recipe(values, host):
    try:
        text = rendered(values, host)
    except jinja2.TemplateNotFound:
        return "refused"
    return re.search(r"version: (.+)", text)[1], re.search(r'MXFORGE_RESOLVED=(.*)"', text)[1]


def by_python(values, host):
    try:
        config = resolve(Choice(key, value, "here") for key, value in values.items())
        check_host(config, host)
    except MxforgeError:
        return "refused"
    return config.release.version, ",".join(config.values.values())


def build_string(**values):
    return re.search(r"string: (\S+_h\S+)", rendered(values))[1]


@pytest.mark.parametrize("host", platforms())
def test_they_agree_on_every_build_with_every_value_of_every_option(host):
    others = {name: option for name, option in options().items() if name not in AXES}
    extras = [{}, {"use_f16c": "on", "use_sse": "0"}, {"blas": " MKL"}, {"debug": "maybe"}]
    extras += [{"use_nccl": value} for value in ("Yes", "off", "AUTO")]
    extras += [{name: value} for name, option in others.items() for value in option.values]
    extras += [
        {"cuda_arch": text, "cuda_version": version}
        for text in ARCHITECTURES
        for version in ("auto", "11.2")
    ]
    answers = set()
    for axes in itertools.product(*(options()[axis].values for axis in AXES)):
        for extra in extras:
            values = dict(zip(AXES, axes, strict=True)) | extra
            answers.add(answer := by_python(values, host))
            assert by_recipe(values, host) == answer, values
    assert "refused" in answers and len(answers) > 2


def test_the_name_follows_what_is_built_and_not_how_it_was_written():
    default = build_string(device="cuda11")
    written_out = {"use_cudnn": "yes", "debug": "OFF", "cuda_version": "11.8"}
    assert build_string(device="cuda11", **written_out) == default
    assert build_string(device="cuda11", cuda_arch="sm_90+PTX 86 80 70 60 50") == default
    others = [{"cuda_arch": "90"}, {"debug": "1"}, {"cxx_compiler_version": "10"}]
    names = [build_string(device="cuda11", **other) for other in others]
    assert len({name.split("_")[3] for name in (default, *names)}) == 4
    assert all(int(name.split("_")[4]) < int(default.split("_")[4]) for name in names)


def test_changing_a_default_renames_the_package(monkeypatch):
    before = build_string()
    defaults = TABLE["builds"]["linux-64 source cpu openblas"]["defaults"]
    monkeypatch.setitem(defaults, "debug", "true")
    assert build_string() != before


def test_the_variables_of_settings_and_proxies_reach_the_build():
    names = [name for row in SETTINGS.values() for name in row.variables if name != "CONDA_PREFIX"]
    names += ["https_proxy", "no_proxy", "CCACHE_MAXSIZE"]
    text = rendered(dict.fromkeys([*names, "CONDA_PREFIX", "OTHER"], "x"))
    section = text.partition("script_env:")[2].partition("requirements")[0]
    assert sorted(re.findall(r"- (\w+)\n", section)) == sorted(names)


@pytest.mark.parametrize("text", ["a $HOME `id` \\ \"q\" 'r' ü", "p # [win]", "$(id)=${x}"])
def test_a_variable_stays_text_in_conda_builds_script(text):
    listed = re.search(
        r"script_env:\n(?:.*\n)*?    - (.*MXNET_SOURCE.*)", rendered({"MXNET_SOURCE": text})
    )
    assert "[" not in listed[1]
    written = yaml.safe_load(listed[1]).partition("=")[2] or text
    assert run("bash", "-c", f'export X="{written}"; printf %s "$X"').stdout == text
