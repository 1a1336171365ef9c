"""libmxnet-predictor.a, as the graph stages it, stands in for the predictor's definitions."""

import pytest

from support.commands import run, scons
from support.cpp import WARNINGS, include_flags, link_flags

pytestmark = pytest.mark.slow

PROGRAM = """
#include <mxnet-cpp/predictor.h>
using namespace mxnet::cpp;
int main() {
  const inference::Predictor predictor("small");
  std::cout << predictor.Predict(NDArray(Shape(2, 3, 12, 12), Context::cpu()) = 1).Size();
}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    build = tmp_path_factory.mktemp("build")
    scons("variant=prebuilt", f"build_dir={build}", build / "lib/libmxnet-predictor.a")
    return build / "lib/libmxnet-predictor.a"


@pytest.mark.parametrize(
    ("flag", "links"),
    [("-std=c++11", True), ("-D_GLIBCXX_USE_CXX11_ABI=0", False), ("-D_GLIBCXX_DEBUG", False)],
)
def test_programs_with_its_abi_link_it_and_others_do_not(library, models, tmp_path, flag, links):
    made, program = tmp_path / "main.o", tmp_path / "main"
    flags = (flag, "-DMXNET_CPP_PRECOMPILED", *WARNINGS, *include_flags())
    run("g++", *flags, "-xc++", "-c", "-", "-o", made, input=PROGRAM)
    assert ("Predictor::Predict(" in run("nm", "--undefined-only", "-C", made).stdout) == links
    run("g++", made, library, "-o", program, *link_flags())
    assert run(program, cwd=models).stdout == "20"
