"""Archives, and downloads from a server on loopback."""

import hashlib
import io
import shutil
import socket
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import msgspec
import pytest

from mxforge.config import Choice, resolve
from mxforge.config.releases import Archive
from mxforge.config.settings import resolve_settings
from mxforge.fetch import archives, downloads
from mxforge.origin.source import acquire, survey
from mxforge.origin.source.preflight import check_source, preflight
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
    monkeypatch.setattr(downloads, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            asked = self.headers.get("Range", "bytes=0-")
            start = int(asked[6:-1]) if server.resumes else 0
            server.seen.append((self.path, start))
            failure = server.failures.pop() if server.failures else server.status
            self.send_response(206 if start and failure == 200 else failure)
            self.send_header("Content-Length", str(len(RELEASE) - start))
            self.end_headers()
            self.wfile.write(server.body[start:][: server.most])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, RELEASE
        server.resumes, server.most, server.failures, server.seen = False, None, [], []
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
        (200, RELEASE[:50], "IncompleteRead"),
        (200, RELEASE[::-1], "has the SHA-256"),
        (404, b"", "404"),
    ],
    ids=["cut off", "another file", "not found"],
)
def test_a_failed_download_leaves_nothing_behind(server, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(MxforgeError, match=f"MXNET_SOURCE.*\n.*\n  Reason: .*{message}"):
        acquire.release_tree(server.archive)
    server.status, server.body = 200, RELEASE
    assert acquire.release_tree(server.archive).name == "top"


@pytest.mark.parametrize("across_runs", [False, True])
def test_a_download_that_breaks_off_is_resumed(server, monkeypatch, capsys, across_runs):
    server.resumes, server.most = True, len(RELEASE) // 3 + 1
    monkeypatch.setattr(downloads, "BLOCK_BYTES", 1)
    if across_runs:
        monkeypatch.setattr(downloads, "ATTEMPTS", 2)
        with pytest.raises(MxforgeError, match="Run this again"):
            acquire.release_tree(server.archive)
    assert acquire.release_tree(server.archive).name == "top"
    assert [start for _, start in server.seen] == [0, server.most, 2 * server.most]
    assert f"Received {len(RELEASE)} bytes of {len(RELEASE)} bytes" in capsys.readouterr().err


def test_a_busy_server_is_asked_again_but_a_missing_file_is_not(server):
    server.failures = [404, 503, 429]
    with pytest.raises(MxforgeError, match="404"):
        acquire.release_tree(server.archive)
    assert server.requests == 3


def test_a_proxy_in_small_letters_is_used(server, monkeypatch):
    # The proxy is the one server here, and answers for a port on which nothing listens.
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.server_port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/release.tar.gz"
        acquire.release_tree(Archive(address, server.archive.sha256))
    assert server.seen == [(address, 0)]


def test_an_unreachable_archive_gets_the_way_on_first_and_a_short_reason():
    with socket.socket() as unused, pytest.raises(MxforgeError) as caught:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}/release.tar.gz"
        acquire.release_tree(Archive(f"http://me:sesame@{place}", "0" * 64))
    assert str(caught.value).splitlines() == [
        "cannot download release.tar.gz. Run this again, or get the file another way and set "
        "MXNET_SOURCE to it.",
        f"  Address: http://***@{place}",
        "  Reason: [Errno 111] Connection refused",
    ]


def test_a_dry_run_downloads_nothing(server):
    with pytest.raises(downloads.NotDownloaded):
        acquire.release_tree(server.archive, dry_run=True)
    assert server.requests == 0


def test_an_endless_download_is_stopped(server, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_DOWNLOAD_BYTES", 10)
    with pytest.raises(MxforgeError, match="over the limit of 10 bytes"):
        acquire.release_tree(server.archive)


def test_a_damaged_cache_is_named(server, tmp_path):
    acquire.release_tree(server.archive)
    next(tmp_path.rglob("release.tar.gz")).write_bytes(b"")
    with pytest.raises(MxforgeError, match=r"no longer has the SHA-256.*Delete"):
        acquire.release_tree(server.archive)


def building(archive, folder, device="cpu", **arguments):
    """Return the options and settings of a build whose release is `archive`."""
    values = {"device": device, "use_opencv": "false"}
    config = resolve(Choice(key, value, "in a test") for key, value in values.items())
    config = replace(config, release=msgspec.structs.replace(config.release, archive=archive))
    return config, resolve_settings(config, arguments, {}, folder)


def test_the_machine_is_checked_before_any_download(server, tmp_path):
    with pytest.raises(MxforgeError, match="OpenBLAS is missing"):
        preflight(*building(server.archive, tmp_path, prefix="empty"), {})
    assert server.requests == 0


@pytest.mark.parametrize(("status", "message"), [(404, "MXNET_SOURCE"), (200, "not an MXNet")])
def test_the_archive_is_tried_before_nvcc(server, tmp_path, monkeypatch, status, message):
    monkeypatch.setattr(survey, "needed_libraries", lambda config: [])
    monkeypatch.setattr(survey.debian_toolkit, "obstacle", lambda mirror: "")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**40))
    server.status = status
    mirror = server.archive.url.replace("release.tar.gz", "debian")
    with pytest.raises(MxforgeError, match=message):
        preflight(*building(server.archive, tmp_path, "cuda11", debian_mirror=mirror), {})
    assert server.seen == [("/release.tar.gz", 0)]


def test_the_source_can_be_checked_with_no_compiler(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**40))
    with pytest.raises(MxforgeError, match=r"^the release in .* is not an MXNet source tree"):
        check_source(*building(server.archive, tmp_path), tmp_path)
    with pytest.raises(MxforgeError, match=r"\(source=\) is not an MXNet source tree"):
        check_source(*building(server.archive, tmp_path, source=__file__ + "/.."), tmp_path)
    assert server.requests == 1


def test_the_disk_check_counts_packaging_and_comes_before_the_download(
    server, tmp_path, monkeypatch
):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=6 * 2**30))
    chosen = building(server.archive, tmp_path, "cuda11", cuda_home="cuda")
    with pytest.raises(MxforgeError, match=r"6 GiB free.* about 9\.\d+ GiB.*CONDA_BLD_PATH"):
        check_source(*chosen, tmp_path)
    assert server.requests == 0


def test_links_that_leave_the_archive_are_left_out(tmp_path):
    root = local_tree(tmp_path, tar_of("a", "b", ("up", "../.."), ("absolute", str(tmp_path))))
    assert sorted(path.name for path in root.glob("[!.]*")) == ["a", "b"]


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
