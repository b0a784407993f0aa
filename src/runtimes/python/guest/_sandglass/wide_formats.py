"""The letters of `struct`, `array` and `memoryview` for C's long, size_t and pointers: 64 bits to a program."""

from .interception import Call, intercept
from .internals import keep, memory, set_reference, words
from .layout import Field, Trigger
from .word_size import is_for_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_WIDE_LETTERS = str.maketrans("lLnNP", "qQqQQ")
_DESCRIPTION_BYTES = 32

# For "l" and "L": a copy of C's description of "q" or "Q" that goes by that letter.
_wide_descriptions: dict[str, int] = {}


def _widen_format(call: Call) -> str | None:
    """Rewrites the call's format, and returns the one that it had. None if there is nothing to rewrite."""
    given = call.get(0, "format")
    text = given.decode("latin-1") if isinstance(given, bytes) else given
    if not isinstance(text, str) or text.startswith(("<", ">", "=", "!")):
        return None
    wide = text.translate(_WIDE_LETTERS)
    if wide == text or not is_for_program(call.caller):
        return None
    call.put(0, "format", wide)
    return text


def _with_wide_format(call: Call) -> object:
    _widen_format(call)
    return call.proceed()


def _start_struct(call: Call) -> None:
    # The module's functions make one for their cache, which programs and packages share. Its format is settled by then.
    is_for_cache = call.caller is not None and call.caller.f_code is Call.proceed.__code__
    written = None if is_for_cache else _widen_format(call)
    call.proceed()
    if written is not None:
        set_reference(call.receiver, Field.structFormat, written.encode())


def _description_word(array: object) -> int:
    return (id(array) + Field.arrayDescription) // 4


def _is_wide_array(value: "Any") -> bool:
    return hasattr(value, "buffer_info") and words[_description_word(value)] in _wide_descriptions.values()


def _new_array(call: Call) -> object:
    letter = call.get(0)
    if letter not in ("l", "L"):
        return call.proceed()
    # C would copy the bytes of an array that has the same letter.
    if _is_wide_array(call.get(1)):
        call.args[1] = call.args[1].tolist()
    if _widen_format(call) is None:
        return call.proceed()
    array = call.proceed()
    words[_description_word(array)] = _wide_descriptions[letter]
    return array


def _reduce_array(call: Call) -> object:
    # Later protocols would say that the bytes are those of a long of 32 bits.
    if _is_wide_array(call.receiver):
        call.args = [2]
    return call.proceed()


def install(modules: "dict[str, ModuleType]") -> None:
    struct, array = modules["_struct"], modules["array"].array
    for letter in "lL":
        model = words[_description_word(array(letter.translate(_WIDE_LETTERS)))]
        _wide_descriptions[letter] = keep(letter.encode() + memory[model + 1 : model + _DESCRIPTION_BYTES])
    for name in ("pack", "pack_into", "unpack", "unpack_from", "iter_unpack"):
        intercept(struct, name, _with_wide_format, Trigger.formatInVector)
    intercept(struct, "calcsize", _with_wide_format, Trigger.always)
    intercept(struct.Struct, "__init__", _start_struct, Trigger.formatInTuple)
    intercept(memoryview, "cast", _with_wide_format, Trigger.formatInVector)
    intercept(array, "__new__", _new_array, Trigger.formatInTuple)
    intercept(array, "__reduce_ex__", _reduce_array, Trigger.always)
