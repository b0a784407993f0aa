"""Sends a drawing to the page: frame by frame to someone who is watching, and otherwise when it is finished."""

import atexit
import itertools
import os
import sys
from _collections_abc import Callable
from time import perf_counter

from _sandglass import cell_hooks
from _sandglass.page import link

_MIN_FRAME_MS = 20
# A browser takes about a millisecond to read and draw this much SVG, so a large drawing gets fewer frames.
_CHARACTERS_PER_MS = 1500
# So does a slow machine, where frames would otherwise take up the program's time.
_FRAME_PER_DRAWING = 4
_SLOW_FRAME_MS = 500
# Before these a program may wait for long, and its last frame must not be an old one.
_WAITS = frozenset(("builtins.input", "time.sleep"))

_numbers = itertools.count(1)


class Projector:
    def __init__(self, render: Callable[[], tuple[str, str]]) -> None:
        """`render` gives the SVG, and a description for a reader who cannot see it."""
        self.frame_ms: float = _MIN_FRAME_MS
        # Set while the program has asked that nothing be shown until it says so.
        self.is_held = False
        # Set if it has said so since the last frame.
        self.is_wanted = False
        self._render = render
        self._id = f"turtle-{os.getpid()}-{next(_numbers)}"
        self._is_stale = False
        self._has_audit_hook = False
        self._owed_ms = 0.0
        self._drawing_ms = 0.0
        self._begin()
        cell_hooks.before.append(self._begin)
        cell_hooks.after.append(self.show)
        atexit.register(self.show)

    def _begin(self) -> None:
        self.is_animating, self.has_events = link.audience()
        self._changes = 0
        self._next_showing = 1
        if self.is_animating and not self._has_audit_hook:
            self._has_audit_hook = True
            sys.addaudithook(self._before_wait)

    def _before_wait(self, event: str, _arguments: object) -> None:
        if event in _WAITS and (self.is_wanted or not self.is_held):
            self.show()

    def changed(self) -> None:
        self._is_stale = True
        self._changes += 1
        # The first showing takes the drawing's place in the output. The rest are for a run that a limit stops, and
        # grow ever rarer, so that together they cost no more than the last.
        if self._changes >= self._next_showing and (self._changes == 1 or not self.is_animating):
            self._next_showing *= 4
            self.show()

    def show(self) -> None:
        if not self._is_stale:
            return
        self._is_stale = self.is_wanted = False
        start = perf_counter()
        svg, description = self._render()
        link.show({"image/svg+xml": svg, "text/plain": description}, self._id)
        took_ms = (perf_counter() - start) * 1000
        self._drawing_ms += took_ms
        self.frame_ms = max(
            _MIN_FRAME_MS, len(svg) / _CHARACTERS_PER_MS, min(_FRAME_PER_DRAWING * took_ms, _SLOW_FRAME_MS)
        )

    def spend(self, ms: float) -> bool:
        """Lets that much of the animation's time go by. True if that ended a frame."""
        if not self.is_animating:
            return False
        self._owed_ms += ms
        if self._owed_ms < self.frame_ms:
            return False
        self.show()
        drawing_ms, self._drawing_ms = self._drawing_ms, 0
        # The page refuses once a run has had its share of waiting, and the rest is then drawn at once.
        self.is_animating = link.rest(self._owed_ms, drawing_ms)
        self._owed_ms = 0
        return True
