"""Checks the offsets of engine/layout.ts against a running interpreter, for the build.

Each probe takes an offset, makes the interpreter put something known in that field, and says whether it is there.
"""

import _asyncio
import _thread
import contextvars
import gc
import sys
from collections.abc import Callable
from types import FrameType

from . import layout
from .internals import THREAD_STATE, memory, words

type Probe = Callable[[int], bool]

_OWNED_BY_THREAD = 0
_OWNED_BY_GENERATOR = 1


def _word(address: int) -> int:
    return words[address // 4]


def _thread_word(offset: int) -> int:
    return _word(THREAD_STATE + offset)


def _is_a(address: int, kind: type) -> bool:
    return _word(address + 4) == id(kind)


def _runs(frame: int, function: Callable[..., object]) -> bool:
    """A frame starts with a pointer to its code, whose lowest bit is a tag."""
    return _word(frame) & ~1 == id(function.__code__)


def _recursion_left(offset: int) -> bool:
    return _thread_word(offset) - 1 == (lambda: _thread_word(offset))()


def _recursion_limit(offset: int) -> bool:
    sys.setrecursionlimit(1234)
    return _thread_word(offset) == 1234


def _tracing(offset: int) -> bool:
    seen: list[tuple[int, int]] = []

    def trace(_frame: FrameType, _event: str, _argument: object) -> None:
        seen.append((_thread_word(offset), _thread_word(offset + 4)))

    sys.settrace(trace)
    (lambda: None)()
    sys.settrace(None)
    # One deep, for the event PY_START.
    return seen == [(1, 0)] and _thread_word(offset) == 0


def _frame(offset: int) -> bool:
    return _runs(words[(THREAD_STATE + offset) // 4], _frame)


def _handled(offset: int) -> bool:
    try:
        raise KeyError
    except KeyError as error:
        return _word(_thread_word(offset)) == id(error)


def _outermost_handled(offset: int) -> bool:
    return _thread_word(layout.Thread.handled) == THREAD_STATE + offset


def _dict(offset: int) -> bool:
    # The guard against endless `repr` lives there.
    repr([[]])
    return _is_a(_thread_word(offset), dict)


def _generator_hooks(offset: int) -> bool:
    sys.set_asyncgen_hooks(print, repr)
    return (_thread_word(offset), _thread_word(offset + 4)) == (id(print), id(repr))


def _context(offset: int) -> bool:
    context = contextvars.Context()
    return context.run(_thread_word, offset) == id(context)


def _context_version(offset: int) -> bool:
    return _thread_word(offset) + 1 == contextvars.Context().run(_thread_word, offset)


def _frame_stack(offset: int) -> bool:
    frame = words[(THREAD_STATE + layout.Thread.frame) // 4]
    return _thread_word(offset) < frame < _thread_word(offset + 4) <= _thread_word(offset + 8)


def _locals(offset: int) -> bool:
    local = _thread._local()
    # It keeps a dict for each thread's key.
    keys = [key for found in gc.get_referents(local) if type(found) is dict for key in found]
    return _thread_word(offset) in map(id, keys) and _is_a(_thread_word(offset + 4), type(keys[0]))


def _stack_limit(offset: int) -> bool:
    limits = _thread_word(offset + 4), _thread_word(offset)
    return layout.Address.stackBottom <= limits[0] < limits[1] < layout.Address.heapBase


def _event_loop(offset: int) -> bool:
    set_loop: Callable[[object], None] = vars(_asyncio)["_set_running_loop"]
    set_loop(print)
    return _thread_word(offset) == id(print)


def _previous(offset: int) -> bool:
    def caller_of_this() -> int:
        return _word(words[(THREAD_STATE + layout.Thread.frame) // 4] + offset)

    return _runs(caller_of_this(), _previous)


def _owner(offset: int) -> bool:
    current = (THREAD_STATE + layout.Thread.frame) // 4
    in_generator = next(memory[words[current] + offset] for _ in "x")
    return (memory[words[current] + offset], in_generator) == (_OWNED_BY_THREAD, _OWNED_BY_GENERATOR)


def _holds(holder: object, value: int) -> Probe:
    return lambda offset: _word(id(holder) + offset) == value


def _points_to(holder: object, value: int) -> Probe:
    return lambda offset: _word(_word(id(holder) + offset)) == value


def _thread_probes() -> dict[str, Probe]:
    return {
        "interpreter": lambda offset: _is_configuration(_thread_word(offset) + layout.Interpreter.config),
        "recursionLeft": _recursion_left,
        "recursionLimit": _recursion_limit,
        "tracing": _tracing,
        "frame": _frame,
        "handled": _handled,
        "dict": _dict,
        "generatorHooks": _generator_hooks,
        "context": _context,
        "contextVersion": _context_version,
        "frameStack": _frame_stack,
        "outermostHandled": _outermost_handled,
        "locals": _locals,
        "stackLimit": _stack_limit,
        "eventLoop": _event_loop,
    }


def _is_configuration(address: int) -> bool:
    words[(address + layout.Config.optimization_level) // 4] = 1
    return eval("__debug__") is False


def _field_probes() -> dict[str, Probe]:
    return {
        "listItems": _points_to([print], id(print)),
        "tupleItems": _holds((print,), id(print)),
    }


def check() -> None:
    """It leaves the interpreter unfit for anything else."""
    groups = {"Thread": _thread_probes(), "Frame": {"previous": _previous, "owner": _owner}, "Field": _field_probes()}
    wrong = [
        f"{group}.{name}"
        for group, probes in groups.items()
        for name, offset in vars(getattr(layout, group)).items()
        if not probes[name](offset)
    ]
    if wrong:
        raise ValueError(f"These entries of layout.ts do not fit the interpreter: {', '.join(wrong)}.")
