"""Counts and positions of more than 32 bits, for the C functions that programs give `sys.maxsize` or 10**12 to.

Any other function raises OverflowError for one, which closed.py explains.
"""

from _collections_abc import Callable, Iterator

from .interception import Call, intercept, on_error
from .layout import Trigger
from .word_size import MAXSIZE, TRUE_MAXSIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

type _Handler = Callable[[Call], object]

# Limits that can be read back, such as a deque's `maxlen`. C holds TRUE_MAXSIZE less a limit's place in this list.
_limits: list[int] = [TRUE_MAXSIZE]


def _is_wide(value: object) -> bool:
    return (
        isinstance(value, int) and not -TRUE_MAXSIZE - 1 <= value <= TRUE_MAXSIZE and -MAXSIZE - 1 <= value <= MAXSIZE
    )


def _clamp(value: int) -> int:
    """Nothing in memory is as long as this, so any larger count or position has the same effect."""
    return max(-TRUE_MAXSIZE, min(value, TRUE_MAXSIZE))


def _store_limit(value: int) -> int:
    if value < 0:
        return _clamp(value)
    if value not in _limits:
        _limits.append(value)
    return TRUE_MAXSIZE - _limits.index(value)


def _read_limit(stored: int | None) -> int | None:
    return _limits[TRUE_MAXSIZE - stored] if stored is not None and TRUE_MAXSIZE - stored < len(_limits) else stored


def _narrow(call: Call, parameters: dict[str, int], convert: Callable[[int], int]) -> bool:
    """Converts those of the arguments that are too wide. False if none is."""
    wide = {name: position for name, position in parameters.items() if _is_wide(call.get(position, name))}
    for name, position in wide.items():
        call.put(position, name, convert(call.get(position, name)))
    return bool(wide)


def _retrying(convert: Callable[[int], int] = _clamp, **parameters: int) -> _Handler:
    """A handler for the parameters at these positions."""

    def handle(call: Call) -> object:
        if not _narrow(call, parameters, convert):
            raise call.error
        return call.proceed()

    return handle


def _rotate(call: Call) -> object:
    return _retrying(lambda steps: steps % (len(call.receiver) or 1), n=0)(call)


def _show_deque(call: Call) -> object:
    items, label, rest = call.proceed().rpartition(", maxlen=")
    is_limit = label and rest[:-1].isdecimal() and items.endswith("]")
    return f"{items}{label}{_read_limit(int(rest[:-1]))})" if is_limit else items + label + rest


def _limit_fields(call: Call) -> object:
    _narrow(call, {"new_limit": 0}, _store_limit)
    return _read_limit(call.proceed())


def _slice(items: "Iterator[object]", start: int, stop: int, step: int) -> "Iterator[object]":
    for position, item in zip(range(max(start, stop)), items, strict=False):
        if position >= start and (position - start) % step == 0:
            yield item


def _islice(call: Call) -> object:
    bounds = call.args[1:]
    if not any(map(_is_wide, bounds)) or not all(each is None or 0 <= each <= MAXSIZE for each in bounds):
        raise call.error
    given = slice(*bounds)
    if given.step == 0:
        raise call.error
    if given.stop in (None, MAXSIZE) and not _is_wide(given.start) and not _is_wide(given.step):
        call.args[1:] = given.start, None, given.step
    else:
        stop = MAXSIZE if given.stop is None else given.stop
        call.args = [_slice(iter(call.args[0]), given.start or 0, stop, given.step or 1), None]
    return call.proceed()


def _repeat(call: Call) -> object:
    item, times = call.get(0, "object"), call.get(1, "times")
    if not _is_wide(times):
        raise call.error
    return (item for _ in range(times))


def _bisecting(is_right: bool) -> _Handler:
    def handle(call: Call) -> object:
        items, wanted, key = call.get(0, "a"), call.get(1, "x"), call.kwargs.get("key")
        low, high = call.get(2, "lo", 0), call.get(3, "hi")
        if high is None or high == -1:
            high = len(items)
        if not _is_wide(low) and not _is_wide(high):
            raise call.error
        if low < 0:
            raise ValueError("lo must be non-negative")
        while low < high:
            middle = (low + high) // 2
            item = items[middle] if key is None else key(items[middle])
            if not wanted < item if is_right else item < wanted:
                low = middle + 1
            else:
                high = middle
        return low

    return handle


def install(modules: "dict[str, ModuleType]") -> None:
    for text in (str, bytes, bytearray):
        on_error(text, "split", _retrying(maxsplit=1))
        on_error(text, "rsplit", _retrying(maxsplit=1))
        on_error(text, "replace", _retrying(count=2))
    on_error(list, "insert", _retrying(index=0))
    on_error(list, "pop", _retrying(index=0))
    for stream in (modules["_io"].BytesIO, modules["_io"].StringIO):
        on_error(stream, "read", _retrying(size=0))
        on_error(stream, "readline", _retrying(size=0))

    pattern: Any = modules["re"].Pattern
    for name in ("match", "fullmatch", "search", "findall", "finditer"):
        on_error(pattern, name, _retrying(pos=1, endpos=2))
    on_error(pattern, "split", _retrying(maxsplit=1))
    on_error(pattern, "sub", _retrying(count=2))
    on_error(pattern, "subn", _retrying(count=2))

    deque: Any = modules["collections"].deque
    on_error(deque, "__init__", _retrying(_store_limit, maxlen=1))
    on_error(deque, "insert", _retrying(index=0))
    on_error(deque, "rotate", _rotate)
    intercept(deque, "maxlen", lambda call: _read_limit(call.proceed()), Trigger.always)
    intercept(deque, "__repr__", _show_deque, Trigger.always)
    intercept(modules["_csv"], "field_size_limit", _limit_fields, Trigger.always)

    itertools = modules["itertools"]
    on_error(itertools.islice, "__new__", _islice, ValueError)
    on_error(itertools.repeat, "__new__", _repeat)
    on_error(modules["_bisect"], "bisect_left", _bisecting(is_right=False))
    on_error(modules["_bisect"], "bisect_right", _bisecting(is_right=True))
