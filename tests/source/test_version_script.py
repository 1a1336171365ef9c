"""The version script, by the real linker, on every name that Apache's library exports."""

import re

import pytest

from mxforge.binary.exports import visibility_of
from mxforge.binary.symbol_table import Visibility
from mxforge.config import resolve
from mxforge.origin.source.version_script import version_script
from mxforge.toolchain.gnu import Gnu
from support.apache import apache_package
from support.commands import run
from support.mock_library import exported_symbols

FOREIGN = re.compile(r"(\w[\w ]* for )?(std|__gnu_cxx|cv|dnnl|tvm|mxnet::ext|dmlc::io)::")
FORK = """
#include <string>
#include <vector>
extern "C" int acme_version() { return 1; }
int Start(std::vector<int>* numbers) { numbers->resize(1); return 0; }
namespace acme { template <typename T> std::string Describe(T) { return "acme"; } }
template std::string acme::Describe(std::string);
namespace dmlc { struct Stream { static int Create(); }; }
int dmlc::Stream::Create() { return 1; }
extern "C" int MXWhoseStream() { return dmlc::Stream::Create(); }
"""
PROGRAM = """
namespace dmlc { struct Stream { static int Create(); }; }
int dmlc::Stream::Create() { return 2; }
extern "C" int MXWhoseStream();
int main() { return MXWhoseStream(); }
"""


def linked(source):
    """Link one file as libmxnet is linked."""
    folder = source.parent
    (folder / "exports.ld").write_text(version_script())
    run("g++", "-fPIC", "-c", source, "-o", folder / "unit.o")
    inputs = [folder / "unit.o", folder / "exports.ld"]
    command = Gnu.find(resolve([]), None, {}).link(inputs, library="libmxnet.so")
    run(*command, "-o", folder / "libmxnet.so")
    return folder / "libmxnet.so"


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    source = tmp_path_factory.mktemp("fork") / "fork.cc"
    source.write_text(FORK)
    return linked(source)


def test_both_origins_export_the_same_interface_and_nothing_foreign(tmp_path):
    listing = run("nm", "-D", "--defined-only", apache_package() / "libmxnet.so").stdout
    rows = [line.split()[1:] for line in listing.splitlines()]
    names = [name for _, name in rows if name not in ("_init", "_fini")]
    (tmp_path / "names.s").write_text("".join(f".globl {name}\n{name}:\n" for name in names))
    library = linked(tmp_path / "names.s")

    exported = exported_symbols(library)
    chosen = {name: visibility_of(name, is_inline=kind in "WVu") for kind, name in rows}
    interface = {name for name in chosen if chosen[name] is not Visibility.HIDDEN}
    assert len(interface) > 10_000 and interface <= exported
    extra = run("c++filt", input="\n".join(exported - interface)).stdout.splitlines()
    # Only Apache's library has ps-lite, one of whose templates returns a type of std.
    assert [name for name in extra if FOREIGN.match(name) and " ps::" not in name] == []
    assert not {"_opRegSize", "_partRegSize", "_passRegSize", "_msgGet"} & exported


def test_a_forks_own_functions_are_exported(fork):
    names = exported_symbols(fork, "--demangle")
    own = ("acme_version", "Start(", "acme::Describe", "MXWhoseStream", "dmlc::Stream::Create")
    assert len(names) == len(own)
    assert all(any(part in name for name in names) for part in own)


def test_the_library_calls_its_own_dmlc_whatever_the_program_has(fork, tmp_path):
    (tmp_path / "main.cc").write_text(PROGRAM)
    run("g++", tmp_path / "main.cc", fork, f"-Wl,-rpath,{fork.parent}", "-o", tmp_path / "main")
    assert run(tmp_path / "main", check=False).returncode == 1
