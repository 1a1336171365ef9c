"""Downloads through the real pip, from an index on loopback."""

import hashlib
import http.server
import io
import os
import shutil
import stat
import threading
import zipfile

import pytest

from mxforge.config.releases import Wheel
from mxforge.fetch import archives
from mxforge.fetch.downloads import NotDownloaded
from mxforge.fetch.wheels import downloaded, unpacked
from mxforge.support.errors import MxforgeError

FILE_NAME = "sample-1.0-py3-none-any.whl"


def zip_of(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


CONTENT = zip_of(
    {
        "sample/data.txt": "payload",
        "sample-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n",
        "sample-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
    }
)
WHEEL = Wheel("sample", "1.0", "any", hashlib.sha256(CONTENT).hexdigest())


class Index(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        is_wheel = self.path.endswith(".whl")
        body = CONTENT if is_wheel else f'<a href="/{FILE_NAME}">{FILE_NAME}</a>'.encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/zip" if is_wheel else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut_at] if is_wheel else body)
        self.server.requests += 1

    def log_message(self, *_):
        pass


@pytest.fixture
def index(tmp_path, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Index) as server:
        server.cut_at, server.requests = None, 0
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        for name in [name for name in os.environ if name.startswith("PIP_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/simple")
        monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        monkeypatch.setenv("MXFORGE_CACHE", str(tmp_path))
        yield server
        server.shutdown()


def test_a_wheel_is_downloaded_once_even_under_conda_build(index, monkeypatch):
    monkeypatch.setenv("CONDA_BUILD_STATE", "BUILD")
    monkeypatch.setenv("PIP_NO_INDEX", "True")
    monkeypatch.setenv("PIP_REQUIRE_VIRTUALENV", "true")
    assert (unpacked(WHEEL) / "sample/data.txt").read_text() == "payload"
    requests = index.requests
    assert downloaded(WHEEL).read_bytes() == CONTENT
    assert index.requests == requests


def test_a_wrong_hash_names_both_and_caches_nothing(index, tmp_path):
    with pytest.raises(MxforgeError, match=f"{WHEEL.sha256}, not {'0' * 64}"):
        unpacked(Wheel("sample", "1.0", "any", "0" * 64))
    assert not [path for path in tmp_path.glob("*/*") if path.is_dir()]


def test_a_cut_off_download_is_refused_and_the_next_try_works(index):
    index.cut_at = 100
    with pytest.raises(MxforgeError, match=r"sample 1\.0.*(cut off|incomplete)"):
        unpacked(WHEEL)
    index.cut_at = None
    assert (unpacked(WHEEL) / "sample/data.txt").exists()


def test_a_damaged_cache_says_what_to_delete(index):
    file = downloaded(WHEEL)
    file.write_bytes(CONTENT[:-1])
    with pytest.raises(MxforgeError, match=f"Delete {file.parent}"):
        unpacked(WHEEL)


@pytest.mark.parametrize("damage", ["delete", "empty", "add", "delete the folder"])
def test_an_unpacked_wheel_that_was_touched_is_unpacked_again(index, damage, capsys):
    data = unpacked(WHEEL) / "sample/data.txt"
    {
        "delete": data.unlink,
        "empty": lambda: data.write_text(""),
        "add": data.with_name("stray.h").touch,
        "delete the folder": lambda: shutil.rmtree(data.parent),
    }[damage]()
    assert [path.read_text() for path in (unpacked(WHEEL) / "sample").iterdir()] == ["payload"]
    assert "unpacked again" in capsys.readouterr().err


def test_a_dry_run_asks_the_index_nothing(index):
    with pytest.raises(NotDownloaded, match=r"sample 1\.0"):
        unpacked(WHEEL, dry_run=True)
    assert index.requests == 0


def link_member():
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize("name", ["../up", "/absolute", "a\\..\\..\\up", "C:/up", link_member()])
def test_members_that_leave_the_folder_are_refused(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(zip_of({"fine": "", name: "x"}))
    with pytest.raises(MxforgeError, match="link or lies outside"):
        archives.unpack_zip(tmp_path / "a.zip", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_archive_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10)
    (tmp_path / "a.zip").write_bytes(CONTENT)
    with pytest.raises(MxforgeError, match="over the limit"):
        archives.unpack_zip(tmp_path / "a.zip", tmp_path / "out")
