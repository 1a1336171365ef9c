"""A server that runs for months must not grow."""

from pathlib import Path

from support.commands import run
from support.cpp import compile_program
from support.pictures import write_pictures


def test_a_thread_for_each_picture_and_a_large_save_leave_no_memory(tmp_path):
    write_pictures(tmp_path)
    program = compile_program(Path(__file__).parent / "programs/memory.cpp", tmp_path / "memory")
    lines = run(program, cwd=tmp_path).stdout.splitlines()
    growth = {name: int(mib) for name, mib in map(str.split, lines)}
    assert growth["requests"] < 5
    assert growth["saving"] < 5
