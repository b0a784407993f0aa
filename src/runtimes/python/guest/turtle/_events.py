"""Keys, clicks and timers."""

import time
from _collections_abc import Callable
from _heapq import heappop, heappush

from _sandglass.page import link

from ._navigator import TurtleGraphicsError
from ._projector import Projector

type Handler = Callable[..., object]

# With nobody to close the screen, its timers run without waiting, as if for this long.
_UNATTENDED_MS = 60_000
_MIN_UNATTENDED_STEP_MS = 10
# A handler that has run for this long is the game's own loop, and later events must not wait for its end.
_LONG_HANDLER_MS = 1000

# Tk's names for keys, by the browser's.
_PUNCTUATION = """
    exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma minus period
    slash colon semicolon less equal greater question at bracketleft backslash bracketright asciicircum underscore grave
    braceleft bar braceright asciitilde
"""
_KEY_NAMES = {
    **dict(zip("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", _PUNCTUATION.split(), strict=True)),
    **{f"Arrow{way}": way for way in ("Up", "Down", "Left", "Right")},
    **{key: f"{key}_L" for key in ("Shift", "Control", "Alt")},
    **{key: key for key in ("Escape", "Tab", "Delete", "Home", "End")},
    " ": "space",
    "Enter": "Return",
    "Backspace": "BackSpace",
    "PageUp": "Prior",
    "PageDown": "Next",
}


def checked_key(key: object) -> str:
    """Refuses what is nearly a key's name, as "up" and "Enter" are. Tk has a thousand others."""
    name = str(key)
    if len(name) == 1 or name in _KEY_NAMES.values():
        return _KEY_NAMES.get(name, name)
    for other, right in _KEY_NAMES.items():
        if name.lower() in (other.lower(), right.lower()):
            error = TurtleGraphicsError(f'bad event type or keysym "{name}"')
            error.add_note(f'That key is called "{right}".')
            raise error
    return name


def bind(
    bindings: dict[tuple[str, object], list[Handler]], key: tuple[str, object], fun: Handler | None, add: object
) -> None:
    if fun is None:
        bindings.pop(key, None)
    else:
        bindings[key] = [*bindings.get(key, []), fun] if add else [fun]


class EventLoop:
    def __init__(self, projector: Projector, on_event: Callable[[str, str, float, float, int], None]) -> None:
        """`on_event` gets an event's type, its key, its place as two fractions, and its button."""
        self.is_closed = False
        self._projector = projector
        self._on_event = on_event
        self._timers: list[tuple[float, int, Handler]] = []
        self._timer_count = 0
        self._skipped_ms = 0.0
        self._handler_since: float | None = None

    def _now(self) -> float:
        return time.monotonic() * 1000 + self._skipped_ms

    def after(self, ms: float, fun: Handler) -> None:
        self._timer_count += 1
        heappush(self._timers, (self._now() + ms, self._timer_count, fun))

    def call(self, fun: Handler, *arguments: float) -> None:
        outer, self._handler_since = self._handler_since, self._now()
        try:
            fun(*arguments)
        finally:
            self._handler_since = outer

    def poll(self, is_listening: bool) -> None:
        """Handles what is due, and does not wait."""
        if self._handler_since is not None and self._now() - self._handler_since < _LONG_HANDLER_MS:
            return
        self._fire_timers()
        while is_listening and self._take_event(0):
            pass

    def run(self, is_listening: Callable[[], bool]) -> None:
        """Until the screen is closed, or nothing more can happen."""
        projector = self._projector
        end_ms = self._skipped_ms + _UNATTENDED_MS
        while not self.is_closed and self._skipped_ms < end_ms:
            if projector.is_animating:
                projector.show()
            wait_ms = max(0, self._timers[0][0] - self._now()) if self._timers else None
            if projector.has_events and is_listening():
                self._take_event(wait_ms)
            elif wait_ms is None:
                return
            elif not link.rest(wait_ms):
                self._skipped_ms += max(wait_ms, _MIN_UNATTENDED_STEP_MS)
            self._fire_timers()

    def _fire_timers(self) -> None:
        # Not those that these set: they wait for the next turn, or keys would never have one.
        now, last = self._now(), self._timer_count
        while self._timers and self._timers[0][0] <= now and self._timers[0][1] <= last and not self.is_closed:
            self.call(heappop(self._timers)[2])

    def _take_event(self, timeout_ms: float | None) -> bool:
        event = link.next_event(timeout_ms) if self._projector.has_events and not self.is_closed else None
        if not event:
            return False
        if event["type"] == "close":
            self.is_closed = True
            return False
        key = str(event.get("key", ""))
        across, down = float(event.get("x", 0)), float(event.get("y", 0))
        # Tk counts buttons from 1.
        self._on_event(str(event["type"]), _KEY_NAMES.get(key, key), across, down, int(event.get("button", 0)) + 1)
        return True
