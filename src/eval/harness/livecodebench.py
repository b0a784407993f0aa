"""Runs one of LiveCodeBench's tests: a program that reads stdin, or a function whose arguments are stdin's lines."""

import contextlib
import json
import reprlib
import sys
from typing import Any

import judging

# Its harness gives every sample these, in this order, so a later module's names win.
STARRED = "string re datetime collections heapq bisect copy math random statistics itertools functools operator io"
MODULES = [*STARRED.split(), "sys", "json"]

function_name = judging.take_json("job.json")["functionName"]
names: dict[str, Any] = {}
for name in [*MODULES, "builtins", "typing"]:
    exec(f"from {name} import *", names)
exec(f"import {', '.join(MODULES)}", names)
sys.setrecursionlimit(50_000)

if function_name is None:
    names["__name__"] = "__main__"
    with contextlib.suppress(SystemExit):
        exec(judging.compile_sample(), names)
else:
    expected = judging.take_json("expected.json")
    arguments = [json.loads(line) for line in sys.stdin.read().splitlines()]
    names["__name__"] = "sample"
    with judging.silenced():
        exec(judging.compile_sample(), names)
        function = getattr(names["Solution"](), function_name) if "Solution" in names else names[function_name]
        actual = function(*arguments)
    if (list(actual) if isinstance(actual, tuple) else actual) != expected:
        raise AssertionError(f"expected {reprlib.repr(expected)}, got {reprlib.repr(actual)}")
    judging.say("right")
