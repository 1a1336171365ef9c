"""Tiny shared libraries, to force the failures that a real libmxnet cannot be made to show."""

from support.commands import run

VERSION_CALL = "int MXGetVersion(int *out) { *out = 10901; return 0; }\n"


def build_library(path, source=VERSION_CALL, *flags, needs=()):
    """Compile C `source` into `path`, which then needs each library in `needs` by its file name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    run(
        *("gcc", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{path.name}", "-o", path),
        *("-x", "c", "-", "-x", "none", "-Wl,--no-as-needed", *needs, *flags),
        input=source,
    )
    # conda's compiler adds its own prefix to every search path.
    run("patchelf", "--remove-rpath", path)
    return path


def set_search_path(library, folders, *, runpath=False):
    run("patchelf", *([] if runpath else ["--force-rpath"]), "--set-rpath", folders, library)


def exported_symbols(library, *flags):
    listing = run("nm", "--dynamic", "--defined-only", "--extern-only", *flags, library).stdout
    return {line.split(maxsplit=2)[2] for line in listing.splitlines()}
