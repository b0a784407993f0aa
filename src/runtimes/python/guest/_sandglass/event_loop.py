"""What asyncio's loop needs in place of a socket pair, and to share the interpreter with other threads."""

import os
from selectors import BaseSelector

from . import scheduler

# How often a loop looks at its files while other threads exist.
_POLL_SECONDS = 0.01

_waiting: dict[scheduler.Thread, None] = {}


class PipeEnd:
    """As much of a socket as a loop uses to wake itself."""

    def __init__(self, fd: int) -> None:
        self._fd = fd

    def fileno(self) -> int:
        return self._fd

    def setblocking(self, is_blocking: bool) -> None:
        os.set_blocking(self._fd, is_blocking)

    def recv(self, size: int) -> bytes:
        return os.read(self._fd, size)

    def send(self, data: bytes) -> int:
        for thread in _waiting:
            scheduler.wake(thread)
        return os.write(self._fd, data)

    def close(self) -> None:
        fd, self._fd = self._fd, -1
        os.close(fd)


def wake_up_pair() -> tuple[PipeEnd, PipeEnd]:
    reader, writer = os.pipe()
    return PipeEnd(reader), PipeEnd(writer)


def select(selector: BaseSelector, timeout: float | None) -> list:
    if not scheduler.others:
        return selector.select(timeout)
    if selector.select(0):
        timeout = 0
    elif len(selector.get_map()) > 1:
        timeout = _POLL_SECONDS if timeout is None else min(timeout, _POLL_SECONDS)
    own = scheduler.current
    _waiting[own] = None
    try:
        scheduler.wait(timeout)
    finally:
        del _waiting[own]
    return selector.select(0)
