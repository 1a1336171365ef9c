"""Small trees, compilers that misbehave on cue, and servers on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest

from mxforge.support.files import write_if_changed
from standin import build, shared_tree
from support.environments import shared_environment


@pytest.fixture(autouse=True)
def _no_settings_of_the_user(monkeypatch):
    for name in os.environ:
        if name.startswith(("CCACHE_", "DISTCC_", "MXFORGE_")) and name != "MXFORGE_CACHE":
            monkeypatch.delenv(name)


@pytest.fixture
def tree(tmp_path):
    """A stand-in whose own sources are a.cc to d.cc. It compiles in a second, but cannot load."""
    root = shutil.copytree(
        shared_tree(), tmp_path / "the tree", symlinks=True, ignore=shutil.ignore_patterns("python")
    )
    write_if_changed(root / "python/mxnet/__init__.py", "")
    for source in [*root.glob("src/**/*.cc"), *root.glob("src/**/*.cu")]:
        source.unlink()
    write_if_changed(root / "src/value.h", "constexpr int kValue = 1;\n")
    for name in "abcd":
        code = f'#include "value.h"\nint {name}() {{ return kValue; }}\n'
        write_if_changed(root / f"src/operator/{name}.cc", code)
    return root


@pytest.fixture
def make(tree, tmp_path):
    """Compile the tree. The result has the objects' bytes and the trace's spans."""

    def compile_into(folder, *words, source=tree, **options):
        folder = tmp_path / folder
        result = build(source, folder, *words, "objects", **options)
        objects = folder / "objects"
        result.objects = {p.relative_to(objects): p.read_bytes() for p in objects.rglob("*.o")}
        traces = [json.loads(path.read_text()) for path in folder.glob("timings/*/trace.json")]
        result.events = [event for trace in traces for event in trace["traceEvents"]]
        result.spans = [event for event in result.events if event["ph"] == "X"]
        return result

    return compile_into


@pytest.fixture
def rigged(tmp_path):
    """Return variables with a g++ that first runs a shell command for certain files."""

    def rig(commands):
        cases = "".join(f"  *{file}*) {command} ;;\n" for file, command in commands.items())
        compiler = tmp_path / "rigged/bin/g++"
        script = f'#!/bin/sh\ncase "$*" in\n{cases}esac\nexec {shutil.which("g++")} "$@"\n'
        write_if_changed(compiler, script)
        compiler.chmod(0o755)
        return {"CXX": compiler}

    return rig


@pytest.fixture
def serve():
    """Start a server whose command has {port} in it. It is killed with all its children."""
    with ExitStack() as stack:

        def start(*command, env=None):
            with socket.socket() as free:
                free.bind(("127.0.0.1", 0))
                port = free.getsockname()[1]
            words = [str(word).format(port=port) for word in command]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(words, env=env, start_new_session=True, **quiet)

            def stop():
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.wait()

            stack.callback(stop)
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    return SimpleNamespace(address=f"127.0.0.1:{port}", pid=process.pid, stop=stop)
                time.sleep(0.05)
            pytest.fail(f"{words} did not start")

        yield start


@pytest.fixture
def redis(serve, tmp_path):
    program = shared_environment("redis-server") / "bin/redis-server"
    server = serve(
        *(program, "--bind", "127.0.0.1", "--port", "{port}", "--save", "", "--dir", tmp_path),
        *("--requirepass", "sesame"),
    )
    server.url = f"redis://sesame@{server.address}"
    return server
