"""A program's way to the page: displays, host functions, steps and events. calls/page.ts answers."""

import errno
import itertools

from .data import Data, decode, encode
from ..internals import address_of
from ..kernel import ask
from .plain_json import from_json

# Most answers fit, and then need no second request.
_ROOM_BYTES = 2048

_serials = itertools.count(1)


class HostError(Exception):
    """A host function threw."""

    __module__ = "sandglass"


def _span(data: bytes) -> tuple[int, int]:
    """The caller must keep `data` alive for as long as the request takes."""
    return address_of(data), len(data)


def _text_in(room: bytes, length: int) -> str:
    if length > len(room):
        room = bytes(length)
        ask("page.take", address_of(room))
    return room[:length].decode()


def function_names() -> list[str]:
    room = bytes(_ROOM_BYTES)
    return from_json(_text_in(room, ask("page.functions", _span(room))))


def call(name: str, arguments: tuple[object, ...]) -> Data:
    text = encode(arguments, "arguments")
    room = bytes(_ROOM_BYTES)
    try:
        length = ask("page.call", next(_serials), name, _span(text), _span(room))
    except OSError as error:
        # The page counts a character beyond U+FFFF as two.
        if error.errno == errno.E2BIG:
            raise ValueError("arguments is larger than 8 MiB") from None
        raise
    if length < 0:
        raise HostError(_text_in(room, ~length))
    return decode(_text_in(room, length))


def returned(value: object) -> None:
    text = encode(value, "the result")
    ask("page.returned", _span(text))


def show(bundle: dict[str, str], display_id: str | None = None) -> None:
    parts = {kind: content.encode(errors="replace") for kind, content in bundle.items()}
    ask("page.display", [(kind, _span(content)) for kind, content in parts.items()], display_id)


def add_step(step: str | None, tracing_ms: int = 0) -> bool:
    """None marks the trace as cut short. False once it takes no more."""
    text = step and step.encode(errors="backslashreplace")
    return ask("page.step", _span(text) if text else None, tracing_ms)


def audience() -> tuple[bool, bool]:
    """Whether someone watches the displays as they come, and whether keys and clicks may come back."""
    is_watching, sends_events = ask("page.audience")
    return is_watching, sends_events


def rest(ms: float, drawing_ms: float = 0) -> bool:
    """Waits off the clock, after a frame that took `drawing_ms` to make. False if the animation is to be skipped."""
    return ask("page.rest", ms, drawing_ms)


def next_event(timeout_ms: float | None) -> dict[str, str | float] | None:
    """None if none has come in time. One of the type "close" if none ever will."""
    return ask("page.event", timeout_ms)
