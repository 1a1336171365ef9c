"""oneDNN within the memory budget and through the cache.

Its own CMake project compiles it, so the cache holds the whole archive as if it were one object.
"""

from pathlib import Path

from mxforge.origin.source.jobs import Job
from mxforge.origin.source.onednn import OneDnn
from mxforge.origin.source.preflight import Build
from mxforge.speed import depfiles, memory
from mxforge.speed.ccache import Ccache
from mxforge.speed.costs import onednn_estimate
from mxforge.speed.portable import toolchain_digest
from mxforge.speed.progress import say, warn
from mxforge.speed.receipts import digest_of
from mxforge.speed.shards import builds_onednn
from mxforge.support.files import replacing


def make(build: Build, onednn: OneDnn, threads: int) -> None:
    """Make the generated headers and, unless another shard does so, the archive."""
    settings, speed = build.settings, build.settings.speed
    budget = memory.budget(speed.memory, settings.where.get("memory", ""))
    jobs = max(1, min(threads, memory.processors(), budget // onednn_estimate().memory))
    onednn.generate_headers()
    if not builds_onednn(speed.shard):
        return
    if not speed.ccache:
        onednn.make_archive(jobs)
        return
    # ccache wants a source file. It does not matter which, since the identity covers them all.
    source = next(path for path in onednn.inputs() if path.suffix == ".cpp")
    name = str(source.relative_to(build.root))
    job = Job("c++", name, (build.machine.compiler.command[0], "-c", name), build.root, (), source)
    fetched, depfile = onednn.folder / "cached.o", onednn.folder / "cached.d"
    cache = Ccache(build)
    with cache.lookup(job, _identity(build, onednn), fetched, depfile) as entry:
        if entry.hit:
            say("Fetched oneDNN from the cache")
            fetched.replace(onednn.archive)
        else:
            onednn.make_archive(jobs)
            with replacing(fetched) as scratch:
                scratch.hardlink_to(onednn.archive)
            depfiles.write(depfile, [name])
            entry.warnings = ""
    fetched.unlink(missing_ok=True)
    if entry.fault:
        warn(f"{entry.fault}; the build goes on")


def _identity(build: Build, onednn: OneDnn) -> list[str]:
    compiler, settings = build.machine.compiler, build.settings
    installation = Path(compiler.command[0]).resolve().parent.parent
    folders = (build.root, settings.build_dir, settings.prefix or installation, installation)
    options = "\n".join(onednn.configure).replace("'", "").replace("$$", "$")
    for folder in sorted(map(str, folders), key=len, reverse=True):
        options = options.replace(folder, "")
    files = [f"{path.relative_to(build.root)} {digest_of(path)}" for path in onednn.inputs()]
    return [toolchain_digest(compiler), options, *files]
