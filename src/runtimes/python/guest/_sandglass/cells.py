"""Runs an interpreter's cells, one for each time that the host enters the engine."""

import _ast
import builtins
import linecache
import os
import sys

from .internals import address_of
from .kernel import ask
from .local_time import tzset

_FLAGS = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_IS_COROUTINE = 0x80

_loop = None


def _evaluate(code: object) -> object:
    global _loop
    result = eval(code, vars(sys.modules["__main__"]))
    if not code.co_flags & _IS_COROUTINE:
        return result
    import asyncio

    # One loop for all cells, so that a task made in one can be awaited in the next.
    _loop = _loop or asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    return _loop.run_until_complete(result)


def _run(source: str, name: str) -> str | None:
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    tree = compile(source, name, "exec", _FLAGS | _ast.PyCF_ONLY_AST)
    last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], _ast.Expr) else None
    parts = [compile(tree, name, "exec", _FLAGS)]
    if last:
        parts.append(compile(_ast.Expression(last), name, "eval", _FLAGS))
    for part in parts:
        value = _evaluate(part)
    if value is None:
        return None
    builtins._ = value
    return repr(value)


def _report(error: BaseException) -> int:
    """Writes what an uncaught error would, and returns the exit code."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 0xFF
        print(error.code, file=sys.stderr)
        return 1
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_code.co_filename.startswith("<cell "):
        trace = trace.tb_next
    sys.last_exc = error.with_traceback(trace)
    sys.excepthook(type(error), error, trace)
    # Its frames may hold the memory that the cell ran out of.
    if isinstance(error, MemoryError):
        sys.last_exc = None
    return 1


def run_cell(source: str, name: str, variables: list[str]) -> None:
    given = dict(variable.split("=", 1) for variable in variables)
    before = {key: os.environ.get(key) for key in given}
    os.environ.update(given)
    if "TZ" in given:
        tzset()
    exit_code, shown = 0, None
    try:
        shown = _run(source.removeprefix("\ufeff"), name)
    except BaseException as error:
        exit_code = _report(error)
    for key, value in before.items():
        if value is None:
            os.environ.pop(key, None)
        else:
            os.environ[key] = value
    if "TZ" in given:
        tzset()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except Exception:
            # The cell has closed or replaced it.
            pass
    text = (shown or "").encode(errors="backslashreplace")
    ask("endCell", exit_code, address_of(text), -1 if shown is None else len(text))
