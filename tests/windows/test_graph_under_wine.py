"""The graph on Python for Windows, as far as it goes without MSVC."""

import shutil
from pathlib import Path

import pytest
import SCons

from mxforge.config.libraries import LIBRARIES
from mxforge.origin.source.tree import discover
from mxforge.support.paths import cache_root, project_root
from standin import assemble, compiled
from support.apache import apache_package
from support.commands import assert_refused, run, scons
from support.windows import mingw, shared_windows_environment, under_wine, windows_path

pytestmark = pytest.mark.debian

BANNER = "Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207 for x64"


@pytest.fixture(scope="module")
def prefix():
    modules = ("filelock", "humanfriendly", "jinja2", "psutil", "pyyaml", "rich")
    return shared_windows_environment("python=3.13", "libopenblas", "vcomp14", *modules)


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """SCons is pure Python, so this environment's copy serves. The wheel is cached already."""
    folder = tmp_path_factory.mktemp("modules")
    (folder / "SCons").symlink_to(Path(SCons.__file__).parent)
    # Not every mirror of conda-forge has the Windows builds of these.
    modules = ("installer", "msgspec", "packaging", "pyelftools")
    for_windows = ("--platform", "win_amd64", "--python-version", "3.13", "--only-binary=:all:")
    run("pip", "install", *for_windows, "--no-compile", "--target", folder, *modules)
    apache_package("1.7.0-windows")
    return {"PYTHONPATH": windows_path(folder), "MXFORGE_CACHE": windows_path(cache_root())}


@pytest.fixture(scope="module")
def recorder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("msvc") / "Visual Studio"
    folder.mkdir()
    source = Path(__file__).with_name("recorder.c")
    run(mingw("gcc"), "-municode", source, "-o", folder / "cl.exe")
    shutil.copy(folder / "cl.exe", folder / "link.exe")
    return folder


@pytest.fixture
def graph(prefix, variables, tmp_path):
    def graph(*words, env=None, **options):
        return under_wine(
            *(
                prefix / "python.exe",
                "-m",
                "SCons",
                "-Q",
                "-j1",
                "-C",
                windows_path(project_root()),
            ),
            *(f"build_dir={windows_path(tmp_path / 'my bäu')}", *words),
            prefix=prefix,
            env={**variables, **recording(tmp_path), **(env or {})},
            **options,
        )

    return graph


def recording(folder):
    return {"RECORD": windows_path(folder / "record"), "BANNER": BANNER}


def recorded(folder):
    lines = (folder / "record").read_text(encoding="utf-16-le").splitlines()
    (folder / "record").unlink()
    return [line.split("\t") for line in lines]


def test_bld_bat_loads_the_dll_makes_the_same_op_h_and_then_needs_msvc(prefix, variables, tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    for name in ("SConstruct", "LICENSE", "site_scons", "cpp-package", "recipe"):
        (work / name).symlink_to(project_root() / name)
    folders = {"SRC_DIR": work, "PREFIX": prefix, "BUILD_PREFIX": prefix}
    exported = {name: windows_path(folder) for name, folder in folders.items()}
    exported |= {"CPU_COUNT": "1", "target_platform": "win-64", "origin": "prebuilt"}
    exported |= {"SCONSFLAGS": "--keep-going"}
    command = ("cmd", "/c", windows_path(work / "recipe/bld.bat"))
    result = under_wine(*command, prefix=prefix, env=variables | exported, check=False)
    assert_refused(result, "Checking that libmxnet loads", "found no cl.exe")

    cross = tmp_path / "cross"
    scons("variant=prebuilt,win64", f"prefix={prefix}", f"build_dir={cross}", "op.h")
    for name in ("bin/libmxnet.dll", "features.json", "generated/mxnet-cpp/op.h"):
        assert (work / "build" / name).read_bytes() == (cross / name).read_bytes()

    installed = tmp_path / "installed"
    exported |= {"PREFIX": windows_path(installed), "PKG_NAME": "libmxnet"}
    under_wine("cmd", "/c", windows_path(work / "recipe/install.bat"), env=exported)
    assert (installed / "Library/bin/libmxnet.dll").is_file()


def test_the_examples_go_to_cl(graph, prefix, recorder, tmp_path):
    program = windows_path(tmp_path / "my bäu/bin/mxnet-example-mlp.exe")
    graph("variant=prebuilt,win64", f"prefix={windows_path(prefix)}", program, path=[recorder])
    _shared, compiling, linking = recorded(tmp_path)
    assert {"/EHsc", "/MD", "/bigobj", "/c"} <= set(compiling)
    assert any(word.endswith("my bäu\\generated") for word in compiling)
    assert linking[-2].endswith("\\libmxnet.lib")
    assert (tmp_path / "my bäu/bin/mxnet-example-mlp.exe").read_text() == "image"


@pytest.mark.slow
def test_a_source_build_links_through_a_response_file_and_tracks_headers(graph, recorder, tmp_path):
    tree = assemble(tmp_path / "tree")
    for number in range(36):
        folder = tree / "src" / ("a long name " * 9).strip()
        folder.mkdir(exist_ok=True)
        (folder / f"{'x' * 70}{number}.cc").touch()
    library = tmp_path / "prefix/Library"
    for name in (
        "include/openblas/cblas.h",
        "include/openblas/openblas_config.h",
        "lib/openblas.lib",
    ):
        (library / name).parent.mkdir(parents=True, exist_ok=True)
        (library / name).touch()
    words = (
        *("variant=cpu,win64", "use_opencv=false", f"source={windows_path(tree)}"),
        f"prefix={windows_path(library.parent)}",
        windows_path(tmp_path / "my bäu/lib/libmxnet.lib"),
    )
    options = {"path": [recorder]}

    assert_refused(graph(*words, check=False), "found no cl.exe")
    old = {"BANNER": BANNER.replace("19.44", "19.16")}
    assert_refused(graph(*words, path=[recorder], env=old, check=False), "19.20 or later")

    graph(*words, **options)
    _probe, _probe_link, *compilations, link = recorded(tmp_path)
    assert link[1].startswith("@")
    assert {"/DLL", windows_path(library / "lib/openblas.lib")} <= set(link)
    assert len([word for word in link if word.endswith(".o")]) == len(compilations) > 36
    assert link[-1].endswith("\\libmxnet.dll")
    assert (tmp_path / "my bäu/lib/libmxnet.lib").read_text() == "import library"

    (tree / "src/libinfo.cc").write_text("// edited")
    assert compiled(graph(*words, **options)) == {"src\\libinfo.cc"}
    (tree / "src/standin.h").write_text("// edited")
    assert "src\\operator\\crop.cc" in graph(*words, "--dry-run", **options).stdout


def install(root, names, text=""):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.mark.slow
@pytest.mark.parametrize(("blas", "blas_library"), [("openblas", "openblas"), ("mkl", "mkl_rt")])
def test_cuda_files_go_to_nvcc_with_cl_as_its_host(graph, recorder, tmp_path, blas, blas_library):
    tree, library = assemble(tmp_path / "tree"), tmp_path / "prefix/Library"
    (row,) = (row for row in LIBRARIES.values() if row.when == {"blas": blas})
    install(library / "include", " ".join(row.headers))
    install(library, f"lib/{blas_library}.lib lib/cudnn.lib include/cudnn.h")
    install(library, "include/cudnn_version.h", "#define CUDNN_MAJOR 8")
    toolkit = tmp_path / "NVIDIA GPU Computing Toolkit/CUDA/v11.8"
    headers = "cuda.h cublas_v2.h cufft.h curand.h cusolverDn.h nvrtc.h cub/cub.cuh"
    install(toolkit / "include", f"{headers} thrust/version.h")
    imports = "cuda.lib cudart.lib cublas.lib cufft.lib curand.lib cusolver.lib nvrtc.lib"
    install(toolkit / "lib/x64", imports)
    shutil.copy(recorder / "cl.exe", install(toolkit, "bin/nvcc.exe") / "bin/nvcc.exe")

    def build(cl_version, cuda_path=toolkit, **options):
        return graph(
            *("variant=cuda11", f"blas={blas}", "use_opencv=false", f"source={windows_path(tree)}"),
            f"prefix={windows_path(library.parent)}",
            windows_path(tmp_path / "my bäu/lib/libmxnet.lib"),
            path=[recorder],
            env={
                "BANNER": BANNER.replace("19.44", cl_version),
                "CUDA_PATH": cuda_path and windows_path(cuda_path),
                "CUDA_HOME": None,
            },
            **options,
        )

    result = build("19.28", cuda_path=None, check=False)
    assert_refused(result, "<random>", "MSVC 14.29", "Install NVIDIA's CUDA Toolkit 11.8")

    build("19.29")
    *commands, link = recorded(tmp_path)
    _probe, *units = (words for words in commands if words[0].endswith("v11.8\\bin\\nvcc.exe"))
    objects = [word for word in link if word.endswith(".cu.o")]
    assert len(units) == len(objects) == len(discover(tree).cuda) > 0
    for words in units:
        assert words[words.index("-ccbin") + 1].lower() == windows_path(recorder / "cl.exe").lower()
        assert {"-Xcompiler=/bigobj", "-Xcompiler=/MD", "-DMXNET_USE_CUDA=1"} <= set(words)
        assert f"-I{windows_path(toolkit / 'include')}" in words
        assert words[-2] == "-o" and words[-1].endswith(".cu.o")
    wanted = [toolkit / "lib/x64" / name for name in imports.split()]
    wanted += [library / "lib/cudnn.lib", library / f"lib/{blas_library}.lib"]
    assert {*map(windows_path, wanted), "/DLL", "/DELAYLOAD:nvcuda.dll"} <= set(link)
    assert not compiled(build("19.29"))
