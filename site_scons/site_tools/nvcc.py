"""Teaches SCons the headers of CUDA files. The commands are in mxforge.toolchain.nvcc."""

from SCons.Script import CScanner, Environment, SourceFileScanner


def generate(env: Environment) -> None:
    for suffix in (".cu", ".cuh"):
        SourceFileScanner.add_scanner(suffix, CScanner)


def exists(env: Environment) -> bool:
    return True
