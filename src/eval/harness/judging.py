"""What the harnesses share. Each runs a sample inside the sandbox, and prints the finished line if it passes."""

import contextlib
import io
import json
import os
import sys
import tempfile
import unittest
from collections.abc import Generator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

FOLDER = Path(__file__).parent


class Sink(io.StringIO):
    """Takes a sample's own printing, which the official harnesses drop too, so it cannot reach the output limit."""

    def write(self, s: str, /) -> int:
        return len(s)


@contextlib.contextmanager
def silenced() -> Generator[None]:
    with contextlib.redirect_stdout(Sink()), contextlib.redirect_stderr(Sink()):
        yield


def take_json(name: str) -> Any:
    """Reads a file and removes it, so that a sample does not come across its answers."""
    path = FOLDER / name
    data = json.loads(path.read_bytes())
    path.unlink()
    return data


def compile_sample() -> CodeType:
    path = FOLDER / "sample.py"
    return compile(path.read_bytes(), str(path), "exec")


def say(line: str) -> None:
    """Past `sys.stdout`, which a sample may have replaced."""
    os.write(1, f"{line}\n".encode())


def load_sample(module: ModuleType) -> None:
    """A child of `multiprocessing` runs its parent's harness too, and needs only this of it."""
    with silenced():
        exec(compile_sample(), module.__dict__)
    sys.modules[module.__name__] = module


def run_test_classes(module: ModuleType, names: list[str]) -> None:
    """Runs the sample as that module in an empty folder, and then its tests. Exits unless every one passes."""
    os.chdir(tempfile.mkdtemp())
    result = unittest.TestResult()
    load_sample(module)
    with silenced():
        for name in names:
            unittest.TestLoader().loadTestsFromTestCase(getattr(module, name)).run(result)
    # Errors last, since the verdict goes by the end of stderr.
    for test, trace in result.failures + result.errors:
        os.write(2, f"{test.id()}\n{trace}\n".encode(errors="replace"))
    if not result.failures and not result.errors:
        return
    # The official harnesses fork, so there a child sees the tests' mocks and variables.
    if "multiprocessing.spawn" in sys.modules:
        os.write(2, b"fork is not available in this sandbox, and the tests of a child process may need it\n")
    sys.exit(1)
