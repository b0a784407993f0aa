"""CPython's own structures, for what its API has no call for. The offsets are those of the pinned build."""

import _codecs
import sys

# The build hands over a view of all memory. It grants nothing that ctypes does not: the wall is WebAssembly's.
memory: memoryview = sys.__dict__.pop("_memory")
words = memory.cast("I")

THREAD_STATE: int = words[4_001_116 // 4]
_CONFIG: int = words[THREAD_STATE // 4 + 2] + 4160
_CONFIG_FIELDS = {
    "use_environment": 12,
    "argument_count": 92,
    "arguments": 96,
    "bytes_warning": 120,
    "inspect": 128,
    "interactive": 132,
    "optimization_level": 136,
    "quiet": 152,
    "safe_path": 184,
    "skip_source_first_line": 264,
    "run_command": 268,
    "run_module": 272,
    "run_filename": 276,
}

_kept: list[bytes] = []


def address_of(data: bytes) -> int:
    return id(data) + bytes.__basicsize__ - 1


def keep(data: bytes) -> int:
    """The address of bytes that then stay for as long as the process."""
    _kept.append(data)
    return address_of(data)


def wide_string(text: str) -> int:
    return keep(_codecs.utf_32_le_encode(text + "\0", "surrogatepass")[0])


def configure(field: str, value: int) -> None:
    """Sets a field of the running interpreter's PyConfig."""
    words[(_CONFIG + _CONFIG_FIELDS[field]) // 4] = value


def set_flag(name: str, value: int) -> None:
    """Sets a member of sys.flags. Small numbers are immortal, so no count changes."""
    words[(id(sys.flags) + tuple.__basicsize__) // 4 + sys.flags.__match_args__.index(name)] = id(value)


def drop_reference(word: int) -> None:
    """Clears a field that owns an object, by handing the object to a list that is then freed."""
    holder = [None]
    items = words[id(holder) // 4 + 3]
    if words[word]:
        words[items // 4], words[word] = words[word], 0
