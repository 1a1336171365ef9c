"""Archives, and downloads from a server on loopback."""

import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mxforge.config import Choice, resolve
from mxforge.config.releases import Archive
from mxforge.config.settings import resolve_settings
from mxforge.fetch import archives
from mxforge.origin.source import acquire
from mxforge.origin.source.preflight import preflight
from mxforge.support.errors import MxforgeError


def tar_of(*members):
    """Each member is a name, or a link's name and target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for member in members:
            info = tarfile.TarInfo(member if isinstance(member, str) else member[0])
            if not isinstance(member, str):
                info.type, info.linkname = tarfile.SYMTYPE, member[1]
            archive.addfile(info)
    return data.getvalue()


RELEASE = tar_of("top/3rdparty/x/x.h", ("top/include/x", "../3rdparty/x"), "._top")


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MXFORGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(RELEASE)))
            self.end_headers()
            self.wfile.write(server.body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, RELEASE
        address = f"http://127.0.0.1:{server.server_port}/release.tar.gz"
        server.archive = Archive(address, hashlib.sha256(RELEASE).hexdigest())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def local_tree(folder, data):
    (folder / "my fork.tgz").write_bytes(data)
    return acquire.local_tree(folder / "my fork.tgz")


def test_the_release_is_downloaded_once_and_keeps_its_links(server):
    root = acquire.release_tree(server.archive)
    assert acquire.release_tree(server.archive) == root
    assert (root / "include/x").is_symlink() and (root / "include/x/x.h").is_file()
    assert server.requests == 1


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, RELEASE[:50], "cut off or is another file"),
        (200, RELEASE[::-1], "has the SHA-256"),
        (404, b"", "404"),
    ],
    ids=["cut off", "another file", "not found"],
)
def test_a_failed_download_leaves_nothing_behind(server, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(MxforgeError, match=f"{message}.*MXNET_SOURCE"):
        acquire.release_tree(server.archive)
    server.status, server.body = 200, RELEASE
    assert acquire.release_tree(server.archive).name == "top"


def test_an_endless_download_is_stopped(server, monkeypatch):
    monkeypatch.setattr(acquire, "MAX_DOWNLOAD_BYTES", 10)
    with pytest.raises(MxforgeError, match="over the limit of 10 bytes"):
        acquire.release_tree(server.archive)


def test_a_damaged_cache_is_named(server, tmp_path):
    acquire.release_tree(server.archive)
    next(tmp_path.rglob("release.tar.gz")).write_bytes(b"")
    with pytest.raises(MxforgeError, match=r"no longer has the SHA-256.*Delete"):
        acquire.release_tree(server.archive)


def test_the_machine_is_checked_before_any_download(server, tmp_path):
    config = resolve([Choice("use_opencv", "false", "in a test")])
    config = replace(config, release=replace(config.release, download=server.archive))
    settings = resolve_settings(config, {"prefix": "empty"}, {}, tmp_path)
    with pytest.raises(MxforgeError, match="OpenBLAS is missing"):
        preflight(config, settings, {})
    assert server.requests == 0


def test_links_that_leave_the_archive_are_left_out(tmp_path):
    root = local_tree(tmp_path, tar_of("a", "b", ("up", "../.."), ("absolute", str(tmp_path))))
    assert sorted(path.name for path in root.iterdir()) == ["a", "b"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (tar_of("../escaped"), "'../escaped', which is a device or lies outside"),
        (RELEASE[:-40], "damaged or is not a tar archive"),
        (b"<html>Not found</html>", "damaged or is not a tar archive"),
    ],
    ids=["escaping", "cut off", "a web page"],
)
def test_bad_archives_are_refused(tmp_path, data, message):
    with pytest.raises(MxforgeError, match=message):
        local_tree(tmp_path, data)
    assert not list(tmp_path.rglob("escaped"))


def test_an_oversized_archive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    with pytest.raises(MxforgeError, match="over the limit"):
        local_tree(tmp_path, RELEASE)
