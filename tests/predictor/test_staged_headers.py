"""The headers of the package hold the whole predictor, which a checkout keeps in src/."""

import shutil

from mxforge.config.platforms import platforms
from mxforge.frontend import describe_frontend
from support.apache import apache_package
from support.commands import run


def test_the_predictor_needs_no_file_outside_the_packages_headers(tmp_path):
    frontend = describe_frontend(None, tmp_path / "build", platforms()["linux-64"])
    for name, path in frontend.headers.items():
        if path not in frontend.generated_headers:
            (tmp_path / "include" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tmp_path / "include" / name)
    folders = ("-Iinclude", "-isystem", apache_package() / "include")
    source = "#include <mxnet-cpp/predictor.h>"
    included = run("g++", *folders, "-MM", "-xc++", "-", input=source, cwd=tmp_path).stdout
    assert "include/mxnet-cpp/predictor/model.h" in included
