"""Lets Python code answer some calls of a function that is written in C. engine/interception.wat is the other half.

A wrapper in Python would slow every call, and would be another kind of object. Here the pointer to the C function is
swapped for one to an interceptor, which calls the original unless its trigger fires. Each interceptor has a record:

original    the slot of the C function
handler     the object that is called when the trigger fires
trigger     one of layout.Trigger
operand     the class of the error, or of the first argument, that the trigger looks for
failure     what the C function returns for an error
skipsNext   set to let one call pass to the original
"""

import sys
from _collections_abc import Callable

from .internals import memory, object_at, words
from .layout import Address, Field, Interceptor, Slot, Trigger, Variable

# Importing `typing` would put it in every program's `sys.modules`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# The flags of a PyMethodDef.
_METH_VARARGS = 0x1
_METH_KEYWORDS = 0x2
_METH_O = 0x8
_METH_FASTCALL = 0x80
_METH_METHOD = 0x200
# For each special method: its field in a type, its number in a PyType_Spec, and how many arguments it has in C.
_TYPE_SLOTS = {
    "__new__": (Field.typeNew, 65, 3),
    "__init__": (Field.typeInit, 60, 3),
    "__repr__": (Field.typeRepr, 66, 1),
}

type _Arguments = tuple[list[Any], dict[str, Any]]
type _Reader = Callable[[int, int, int, int], _Arguments]

_used: set[int] = set()
_handlers: list[object] = []


class Call:
    """A call that was intercepted. `receiver` is the instance, the class for `__new__`, or a function's module."""

    receiver: "Any"
    args: "list[Any]"
    kwargs: "dict[str, Any]"
    # What the C function raised, for the trigger `error`.
    error: "Any"
    caller: "FrameType | None"

    def __init__(self, record: int, find: "Callable[[Any], Any]") -> None:
        self._record = record
        self._find = find

    def get(self, position: int, name: str = "", default: object = None) -> "Any":
        return self.args[position] if position < len(self.args) else self.kwargs.get(name, default)

    def put(self, position: int, name: str, value: object) -> None:
        if position < len(self.args):
            self.args[position] = value
        else:
            self.kwargs[name] = value

    def proceed(self) -> "Any":
        """Calls the C function, with the arguments as they are now."""
        function = self._find(self.receiver)
        flag = (self._record + Interceptor.skipsNext) // 4
        try:
            words[flag] = 1
            return function(*self.args, **self.kwargs)
        finally:
            words[flag] = 0


def _read_vector(vector: int, count: int, names_at: int, _: int) -> _Arguments:
    names: Any = object_at(names_at) if names_at else ()
    values = [object_at(words[vector // 4 + index]) for index in range(count + len(names))]
    return values[:count], dict(zip(names, values[count:], strict=True))


def _read_tuple(args_at: int, kwargs_at: int, _d: int, _e: int) -> _Arguments:
    args: Any = object_at(args_at) if args_at else ()
    kwargs: Any = object_at(kwargs_at) if kwargs_at else {}
    return list(args), dict(kwargs)


def _convention(flags: int) -> tuple[int, _Reader]:
    """How many arguments a method has in C, and how to read those after the first."""
    if flags & _METH_METHOD:
        return 5, lambda _, vector, count, names: _read_vector(vector, count, names, 0)
    if flags & _METH_FASTCALL:
        return 4 if flags & _METH_KEYWORDS else 3, _read_vector
    if flags & _METH_O:
        return 2, lambda only, *_: ([object_at(only)], {})
    if flags == _METH_VARARGS:
        return 2, lambda args, *_: _read_tuple(args, 0, 0, 0)
    raise ValueError(f"no interceptor takes the flags {flags}")


def _specified_at(number: int, slot: int) -> list[int]:
    """Where a type's PyType_Spec has this function. A module that is imported anew makes its types from that again."""
    # No copy is searched: freed memory stays in the image.
    found = [4 * at for at in range(1, Variable.dataEnd // 4) if words[at] == slot and words[at - 1] == number]
    if len(found) != 1:
        raise ValueError(f"{len(found)} specifications have the function {slot}, not one")
    return found


def _locate(owner: "Any", name: str) -> tuple[list[int], int, _Reader]:
    """The addresses that point to the C function, its arity, and its convention."""
    member = vars(owner)[name]
    if name in _TYPE_SLOTS:
        field, number, arity = _TYPE_SLOTS[name]
        pointers = [id(owner) + field, *_specified_at(number, words[(id(owner) + field) // 4])]
        return pointers + [id(member) + Field.descriptorFunction] * (name != "__new__"), arity, _read_tuple
    is_function = type(member) is type(len)
    definition = words[(id(member) + (Field.functionDefinition if is_function else Field.descriptorDefinition)) // 4]
    # Both a method's definition and a getter's have the function after the name. A method's flags come next.
    if not callable(member):
        return [definition + 4], 2, lambda *_: ([], {})
    return [definition + 4], *_convention(words[definition // 4 + 2])


def _finder(owner: "Any", name: str) -> "Callable[[Any], Any]":
    """How to get from a receiver to the intercepted function, whose type may have been made anew since."""
    if not isinstance(owner, type):
        return lambda module: getattr(module, name)

    def find(receiver: "Any") -> "Any":
        kind = receiver if name == "__new__" else type(receiver)
        member = vars(next(base for base in reversed(kind.__mro__) if base.__name__ == owner.__name__))[name]
        if not callable(member):
            return lambda: member.__get__(receiver)
        return lambda *args, **kwargs: member(receiver, *args, **kwargs)

    return find


def intercept(
    owner: object, name: str, handler: Callable[[Call], object], trigger: int, operand: object = None
) -> None:
    pointers, arity, read = _locate(owner, name)
    find = _finder(owner, name)
    arities = memory[Address.arities + Slot.firstInterceptor : Address.hashMemo]
    index = next(index for index, each in enumerate(arities) if each == arity and index not in _used)
    _used.add(index)
    record = Address.interceptors + index * Interceptor.size

    def dispatch(error: int, receiver: int, b: int, c: int, d: int, e: int) -> object:
        call = Call(record, find)
        call.receiver = object_at(receiver)
        call.args, call.kwargs = read(b, c, d, e)
        call.error = object_at(error) if error else None
        call.caller = sys._getframe().f_back
        return handler(call)

    _handlers.append(dispatch)
    fields = {
        Interceptor.original: words[pointers[0] // 4],
        Interceptor.handler: id(dispatch),
        Interceptor.trigger: trigger,
        Interceptor.operand: id(operand),
        Interceptor.failure: 0xFFFFFFFF if name == "__init__" else 0,
    }
    for offset, value in fields.items():
        words[(record + offset) // 4] = value
    for pointer in pointers:
        words[pointer // 4] = Slot.firstInterceptor + index


def on_error(owner: object, name: str, handler: Callable[[Call], object], kind: type = OverflowError) -> None:
    intercept(owner, name, handler, Trigger.error, kind)
