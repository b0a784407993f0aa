"""Runs a reader's program and then a test in its scope. It writes the proof only if the test reaches its end."""

import ast
import builtins
import linecache
import operator
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

_PROGRAM = "/workspace/main.py"
_NO_TESTS_RAN = 5
_MAX_VALUE_LENGTH = 240
# For each comparison: how it is made, and the words before the value that it was made with.
_COMPARISONS: dict[str, tuple[Callable[[Any, Any], object], str]] = {
    "Eq": (operator.eq, ""),
    "Is": (operator.is_, ""),
    "NotEq": (operator.ne, "anything but "),
    "IsNot": (operator.is_not, "anything but "),
    "Lt": (operator.lt, "less than "),
    "LtE": (operator.le, "at most "),
    "Gt": (operator.gt, "more than "),
    "GtE": (operator.ge, "at least "),
    "In": (lambda item, whole: item in whole, "one of "),
    "NotIn": (lambda item, whole: item not in whole, "none of "),
}
# The words for when the expected value stands on the left.
_MIRRORED = {
    "Lt": "more than ",
    "LtE": "at least ",
    "Gt": "less than ",
    "GtE": "at most ",
    "In": "something with ",
    "NotIn": "something without ",
}


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}…"


class _Witness:
    """Stands between an `assert` and its condition, to keep the values that the condition was made of."""

    def __init__(self) -> None:
        self._facts: Callable[[], str] = str

    def compare(self, left: object, name: str, right: object, is_mirrored: bool) -> object:
        compare, words = _COMPARISONS[name]
        expected, got = (left, right) if is_mirrored else (right, left)
        words = _MIRRORED.get(name, words) if is_mirrored else words
        outcome = compare(left, right)
        self._facts = lambda: f"Expected: {words}{_shown(expected)}\nGot: {_shown(got)}"
        return outcome

    def truth(self, value: object, wanted: bool) -> bool:
        outcome = bool(value) is wanted
        self._facts = lambda: f"Expected: {wanted}\nGot: {_shown(value)}"
        return outcome

    def explain(self, heading: object) -> str:
        return f"{heading}\n{self._facts()}"


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Name | ast.Call) for each in ast.walk(node))


def _witness(method: str, *arguments: ast.expr | str | bool) -> ast.expr:
    nodes = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Name("__witness__", ast.Load()), method, ast.Load()), nodes, [])


def _witnessed(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return ast.BoolOp(test.op, [_witnessed(each) for each in test.values])
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        left, name, right = test.left, type(test.ops[0]).__name__, test.comparators[0]
        return _witness("compare", left, name, right, _is_literal(left) and not _is_literal(right))
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _witness("truth", test.operand, False)
    return _witness("truth", test, True)


def _compiled_test(source: str) -> Any:
    tree = ast.parse(source, "<test>")
    for node in [each for each in ast.walk(tree) if isinstance(each, ast.Assert)]:
        heading = node.msg or f"Not true: {ast.get_source_segment(source, node.test)}"
        node.test, node.msg = _witnessed(node.test), _witness("explain", heading)
    return compile(ast.fix_missing_locations(tree), "<test>", "exec", dont_inherit=True)


def _files_of(error: BaseException) -> list[str]:
    return [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]


def _is_from_unittest(error: SystemExit) -> bool:
    return _files_of(error)[-1].endswith("/unittest/main.py")


def check(program: str, test: str, proof: str) -> None:
    scope = vars(sys.modules["__main__"])
    scope["__file__"], sys.argv = _PROGRAM, ["main.py"]
    builtins.__dict__["__witness__"] = _Witness()
    for name, source in ((_PROGRAM, program), ("<test>", test)):
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    try:
        exec(compile(program, _PROGRAM, "exec", dont_inherit=True), scope)  # noqa: S102
    except SystemExit as end:
        # A program that has ended well, as with `unittest.main()` or `sys.exit(main())`, can still be tested.
        if end.code and not (end.code == _NO_TESTS_RAN and _is_from_unittest(end)):
            raise
    try:
        exec(_compiled_test(test), scope)  # noqa: S102
    except SystemExit as end:
        if end.code or not _is_from_unittest(end) or _PROGRAM in _files_of(end):
            raise
    os.write(1, proof.encode())
