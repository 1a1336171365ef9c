"""Horovod's MXNet extension, which is built on libmxnet's C++ classes, trains on loopback."""

import os
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from support.commands import run
from support.consumers import PROGRAMS
from support.environments import create_environment

HOROVOD = (
    "horovod==0.28.1 --hash=sha256:92a43f5a94c43907a56805bad15f19700c62ffc83b7ca483f9e104e229f67ef0"
)
NEEDS = ("python=3.11", "pip", "setuptools", "cloudpickle", "packaging", "psutil", "pyyaml")
WORKERS = 2


class Rendezvous(BaseHTTPRequestHandler):
    """Where workers leave their addresses. horovodrun's own listens on every interface."""

    def do_GET(self):
        self.reply(self.server.values.get(self.path))

    def do_PUT(self):
        self.server.values[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.reply(b"")

    def do_DELETE(self):
        self.reply(b"")

    def reply(self, value):
        self.send_response(404 if value is None else 200)
        self.send_header("Content-Length", len(value or b""))
        self.end_headers()
        self.wfile.write(value or b"")


@pytest.fixture
def rendezvous_port():
    with ThreadingHTTPServer(("127.0.0.1", 0), Rendezvous) as server:
        server.values = {}
        Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


@pytest.mark.slow
def test_two_workers_train_one_model(channel, tmp_path, rendezvous_port):
    prefix = tmp_path / "env"
    packages = ("mxnet", "mxnet-cpp-dev", "openblas", *NEEDS)
    create_environment(prefix, *packages, channels=[channel.as_uri()])
    (tmp_path / "requirements.txt").write_text(HOROVOD)
    build = {f"HOROVOD_WITHOUT_{name}": 1 for name in ("MPI", "PYTORCH", "TENSORFLOW")} | {
        "HOROVOD_WITH_MXNET": 1,
        "HOROVOD_WITH_GLOO": 1,
        "HOROVOD_DEBUG": 1,
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        "MAKEFLAGS": f"-j{os.process_cpu_count()}",
    }
    install = ("install", "--no-deps", "--no-build-isolation", "--no-cache-dir", "-r")
    run(prefix / "bin/python", "-m", "pip", *install, tmp_path / "requirements.txt", env=build)

    def work(rank):
        place = {"RANK": rank, "LOCAL_RANK": rank, "SIZE": WORKERS, "LOCAL_SIZE": WORKERS}
        place |= {"CROSS_RANK": 0, "CROSS_SIZE": 1, "HOSTNAME": "localhost", "GLOO_IFACE": "lo"}
        place |= {"GLOO_RENDEZVOUS_ADDR": "127.0.0.1", "GLOO_RENDEZVOUS_PORT": rendezvous_port}
        variables = {f"HOROVOD_{name}": value for name, value in place.items()}
        worker = PROGRAMS / "horovod_worker.py"
        return run(prefix / "bin/python", worker, env=variables, timeout=300).stdout

    # The mean gradient is 5 (w - 3), so each step halves the way from 0 to 3.
    with ThreadPoolExecutor(WORKERS) as pool:
        assert list(pool.map(work, range(WORKERS))) == ["3 2.625\n"] * WORKERS
