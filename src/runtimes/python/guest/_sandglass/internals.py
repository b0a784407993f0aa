"""CPython's own structures, for what its API has no call for."""

import _codecs
import sys

from .layout import Config, Field, Interpreter, Thread, Variable

# The build hands over a view of all memory. It grants nothing that ctypes does not: the wall is WebAssembly's.
memory: memoryview = sys.__dict__.pop("_memory")
words = memory.cast("I")

THREAD_STATE: int = words[Variable.threadState // 4]
_CONFIG: int = words[(THREAD_STATE + Thread.interpreter) // 4] + Interpreter.config

_kept: list[bytes] = []


def address_of(data: bytes) -> int:
    return id(data) + bytes.__basicsize__ - 1


def keep(data: bytes) -> int:
    """The address of bytes that then stay for as long as the process."""
    _kept.append(data)
    return address_of(data)


def wide_string(text: str) -> int:
    return keep(_codecs.utf_32_le_encode(text + "\0", "surrogatepass")[0])


def configure(field: str, *values: int) -> None:
    """Sets the words of a field of the running interpreter's PyConfig."""
    for word, value in enumerate(values, (_CONFIG + getattr(Config, field)) // 4):
        words[word] = value


def set_flag(name: str, value: int) -> None:
    """Sets a member of sys.flags. Small numbers are immortal, so no count changes."""
    words[(id(sys.flags) + Field.tupleItems) // 4 + sys.flags.__match_args__.index(name)] = id(value)


def object_at(address: int) -> object:
    """The object that C code points to. It is put into a list for a moment, which then does not own it."""
    holder = [None]
    item = words[(id(holder) + Field.listItems) // 4] // 4
    # No call or loop here: at either, a signal handler could raise an exception while the list is not its own.
    none, words[item] = words[item], address
    found = holder[0]
    words[item] = none
    return found


def set_reference(holder: object, offset: int, value: object) -> None:
    """Sets a field that owns an object, by trading it for the item of a list that is then freed."""
    other = [value]
    item, field = words[(id(other) + Field.listItems) // 4] // 4, (id(holder) + offset) // 4
    words[item], words[field] = words[field], words[item]


def drop_reference(word: int) -> None:
    """Clears a field that owns an object, by handing the object to a list that is then freed."""
    holder = [None]
    items = words[(id(holder) + Field.listItems) // 4]
    if words[word]:
        words[items // 4], words[word] = words[word], 0
