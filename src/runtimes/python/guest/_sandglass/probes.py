"""Checks the offsets of engine/layout.ts against a running interpreter, for the build.

Each probe takes an offset, makes the interpreter put something known in that field, and says whether it is there.
"""

import _asyncio
import _thread
import array
import contextvars
import decimal
import gc
import struct
import sys
import token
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
    return _word(address + layout.Field.objectType) == id(kind)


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
    sys.set_asyncgen_hooks(print, repr)  # pyright: ignore[reportArgumentType]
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


def _hasher_probes() -> dict[str, Probe]:
    kinds: dict[str, type] = {kind.__name__: kind for kind in (int, float, complex, tuple, frozenset, str, bytes)}
    kinds |= {"memoryview": memoryview, "decimal": decimal.Decimal, "none": type(None), "no": set, "class": _Everything}
    return {f"{name}Hash": _word(id(kind) + layout.Field.typeHash).__eq__ for name, kind in kinds.items()}


class _Everything:
    def __hash__(self) -> int:
        return 0


def _wraps(kind: type, name: str) -> Probe:
    """A type's field has the function that its wrapper of that name calls."""
    return _holds(kind, _word(id(vars(kind)[name]) + layout.Field.descriptorFunction))


def _names(holder: object, name: bytes) -> Probe:
    """The field points to a definition that starts with a pointer to the name."""
    return lambda offset: memory[_word(_word(id(holder) + offset)) :][: len(name)] == name


def _has_bytes(holder: object, data: bytes) -> Probe:
    return lambda offset: memory[id(holder) + offset :][: len(data)] == data


def _caches_hash(holder: object) -> Probe:
    def probe(offset: int) -> bool:
        before = _word(id(holder) + offset)
        return before == 0xFFFFFFFF and hash(holder) & 0xFFFF == _word(id(holder) + offset) & 0xFFFF

    return probe


def _frees(offset: int) -> bool:
    """No wrapper has this function. It is the first of a type's, after two sizes, and all classes have the same."""
    first, second = (_word(id(type("Class", (base,), {})) + offset) for base in (int, str))
    return first == second != _word(id(int) + offset) and _word(id(int) + offset - 4) == int.__itemsize__


def _field_probes() -> dict[str, Probe]:
    numbers = _word(id(float) + layout.Field.typeNumberMethods)
    to_float = _word(id(vars(float)["__float__"]) + layout.Field.descriptorFunction)
    code = "q"
    return {
        "objectType": _holds(print, id(type(print))),
        "objectSize": lambda offset: all(_holds(each, 3)(offset) for each in ("abc", b"abc", [0] * 3, (0,) * 3)),
        "intTag": _holds(-(2**30), 2 * 8 + 2),
        "intDigits": _holds(123456, 123456),
        "floatValue": _has_bytes(1.5, struct.pack("d", 1.5)),
        "listItems": _points_to([print], id(print)),
        "tupleHash": _caches_hash(tuple(range(3))),
        "tupleItems": _holds((print,), id(print)),
        "setUsed": _holds({1, 2, 3} - {4}, 3),
        "setMask": _holds(set[int](), 7),
        "setTable": _points_to({0}, id(0)),
        "setHash": _caches_hash(frozenset(range(3))),
        "strState": lambda offset: [_word(id(text) + offset) & 0x7C for text in ("ab", "\u20acb")] == [0x64, 0x28],
        "strAsciiData": _has_bytes("abc", b"abc"),
        "strData": _has_bytes("\xe9bc", b"\xe9bc"),
        "bytesData": _has_bytes(b"abc", b"abc"),
        "decimalHash": _holds(decimal.Decimal(7), 0xFFFFFFFF),
        "arrayDescription": _points_to(array.array(code), ord(code)),
        "structFormat": lambda offset: _names_format(struct.Struct("hhq"), offset),
        "typeDealloc": _frees,
        "typeRepr": _wraps(list, "__repr__"),
        "typeNumberMethods": _points_to(int, _word(id(vars(int)["__add__"]) + layout.Field.descriptorFunction)),
        "typeHash": _wraps(int, "__hash__"),
        "typeMethods": _names(list, b"__getitem__"),
        "typeInit": _wraps(list, "__init__"),
        # It is null in a type that cannot be called.
        "typeNew": lambda offset: _word(id(type(iter(()))) + offset) == 0 != _word(id(object) + offset),
        "numberMethodsFloat": lambda offset: _word(numbers + offset) == to_float,
        "functionDefinition": _names(len, b"len"),
        "descriptorDefinition": _names(str.split, b"split"),
        "descriptorFunction": _holds(vars(int)["__hash__"], layout.Slot.intHash),
    }


def _names_format(packer: struct.Struct, offset: int) -> bool:
    return memory[_word(id(packer) + offset) + layout.Field.bytesData :][:3] == packer.format.encode()


def _frame_probes() -> dict[str, Probe]:
    def caller() -> int:
        frame = words[(THREAD_STATE + layout.Thread.frame) // 4]
        # Past this function, and the one that asks.
        for _ in range(2):
            frame = _word(frame + layout.Frame.previous)
        return frame

    def code(offset: int) -> bool:
        return _word(caller() + offset) & ~1 == id(sys._getframe(1).f_code)

    def instruction(offset: int) -> bool:
        frame = sys._getframe(1)
        start = id(frame.f_code) + type(frame.f_code).__basicsize__
        return _word(caller() + offset) == start + frame.f_lasti

    def stack_top(offset: int) -> bool:
        return 0 < _word(caller() + offset) - caller() < 256

    def return_offset(offset: int) -> bool:
        # A call and its three units of cache.
        return _word(caller() + offset) & 0xFFFF == 4

    probes = {"code": code, "instruction": instruction, "stackTop": stack_top, "returnOffset": return_offset}
    return {name: lambda offset, probe=probe: probe(offset) for name, probe in probes.items()}


def _breaker(offset: int) -> bool:
    """The interpreter clears the bit that preemption.wat sets, by the end of the next loop."""
    words[(THREAD_STATE + offset) // 4] |= 8
    for _ in range(2):
        pass
    return not _thread_word(offset) & 8


def check() -> None:
    """It leaves the interpreter unfit for anything else."""
    groups: dict[str, dict[str, Probe]] = {
        "Field": _field_probes(),
        # The build has checked where the table ends.
        "Slot": _hasher_probes() | {"firstInterceptor": bool},
        "Frame": {"previous": _previous, "owner": _owner} | _frame_probes(),
        "Thread": _thread_probes() | {"breaker": _breaker},
        "Token": {name: number.__eq__ for number, name in token.tok_name.items()},
    }
    wrong = [
        f"{group}.{name}"
        for group, probes in groups.items()
        for name, offset in vars(getattr(layout, group)).items()
        if not probes[name](offset)
    ]
    if wrong:
        raise ValueError(f"These entries of layout.ts do not fit the interpreter: {', '.join(wrong)}.")
