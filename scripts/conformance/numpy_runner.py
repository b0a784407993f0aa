# pyright: reportMissingImports=false
"""Runs some files of numpy's tests, here or in stock Pyodide, and prints each test's outcome as soon as it is known."""

import importlib
import json
import os
import shutil
import sys
from typing import Any

import numpy
import pytest


class Reporter:
    def __init__(self, first: int) -> None:
        self._output = sys.stdout
        self._next = first

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        del items[: self._next]

    def pytest_runtest_logstart(self) -> None:
        self._next += 1
        print(f"\nnext: {self._next}", file=self._output, flush=True)

    def pytest_sessionfinish(self) -> None:
        print("\nnext: none", file=self._output, flush=True)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            reason = "" if report.passed else f": {str(report.longrepr).strip()[-300:]}"
            print(f"\noutcome: {json.dumps([report.nodeid, report.outcome + reason])}", file=self._output, flush=True)


def run_files(paths: list[str], first: int) -> None:
    """Leaves out the tests before `first`, so that a run can go on after one that ended the interpreter."""
    # The wheel has no tests. They belong in a site-packages folder like it, and some import others as parts of numpy.
    os.mkdir("site-packages")
    shutil.move("numpy", "site-packages/tests")
    sys.path.append(os.path.abspath("lib"))
    os.chdir("site-packages")
    for part in os.listdir("tests"):
        if os.path.isdir(f"tests/{part}"):
            importlib.import_module(f"{numpy.__name__}.{part}").__path__.append(os.path.abspath(f"tests/{part}"))
    # As `numpy.test()` chooses them.
    options = ["-m", "not slow", "--import-mode=importlib", "--capture=sys", "--tb=line", "--assert=plain"]
    plugins_off = [f"-pno:{name}" for name in ("cacheprovider", "faulthandler")]
    moved = [path.replace("numpy/", "tests/", 1) for path in paths]
    pytest.main([*moved, "-qq", "--continue-on-collection-errors", *options, *plugins_off], plugins=[Reporter(first)])
