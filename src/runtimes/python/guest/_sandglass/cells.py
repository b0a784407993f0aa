"""Runs an interpreter's cells, one for each time that the host enters the engine."""

import _ast
import builtins
import linecache
import os
import sys
from _collections_abc import Coroutine

from . import cell_hooks
from .internals import address_of
from .kernel import ask
from .local_time import tzset

_FLAGS = _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_IS_COROUTINE = 0x80

_loop = None


def _evaluate(code: object) -> object:
    result = eval(code, vars(sys.modules["__main__"]))
    return _wait_for(result) if code.co_flags & _IS_COROUTINE else result


def _wait_for(result: Coroutine) -> object:
    global _loop
    import asyncio

    # One loop for all cells, so that a task made in one can be awaited in the next.
    _loop = _loop or asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    return _loop.run_until_complete(result)


def _call(function: object, arguments: str) -> object:
    from .page import data, link

    result = function(*data.decode(arguments))
    if isinstance(result, Coroutine):
        result = _wait_for(result)
    link.returned(result)
    return result


def _run(source: str, name: str, arguments: str) -> str | None:
    linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
    tree = compile(source, name, "exec", _FLAGS | _ast.PyCF_ONLY_AST)
    last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], _ast.Expr) else None
    parts = [compile(tree, name, "exec", _FLAGS)] if tree.body or not last else []
    if last:
        parts.append(compile(_ast.Expression(last), name, "eval", _FLAGS))
    for part in parts:
        value = _evaluate(part)
    if arguments:
        value = _call(value, arguments)
    if value is None:
        return None
    builtins._ = value
    _stop_tracing()
    # As in a notebook, a semicolon at the end keeps the picture back.
    if type(value).__module__ != "builtins" and not source.rstrip().endswith(";"):
        from .page.displays import display_cell_value

        display_cell_value(value)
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


def _stop_tracing(has_failed: bool = False) -> None:
    if tracing := sys.modules.get("_sandglass.page.tracing"):
        tracing.end_cell(has_failed)


def run_cell(source: str, name: str, variables: list[str], arguments: str, max_steps: int) -> None:
    given = dict(variable.split("=", 1) for variable in variables)
    before = {key: os.environ.get(key) for key in given}
    os.environ.update(given)
    if "TZ" in given:
        tzset()
    exit_code, shown = 0, None
    try:
        cell_hooks.run(cell_hooks.before)
        if max_steps:
            from .page.tracing import start

            start(max_steps)
        shown = _run(source.removeprefix("\ufeff"), name, arguments)
    except BaseException as error:
        _stop_tracing(has_failed=True)
        exit_code = _report(error)
    _stop_tracing()
    try:
        cell_hooks.run(cell_hooks.after)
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
