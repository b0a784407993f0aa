"""What `multiprocessing` takes from C: semaphores that all Python processes of a run share. See calls/semaphores.ts."""

from time import monotonic
from typing import Self

from _sandglass import scheduler
from _sandglass.kernel import ask
from _sandglass.threads import get_ident

_RECURSIVE_MUTEX = 0
# How often a wait looks at its semaphore while other threads exist.
_POLL_SECONDS = 0.002

flags: dict[str, int] = {}


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        if not 0 <= value <= maxvalue:
            raise ValueError("semaphore initial value must be >= 0 and at most its maximum")
        self._adopt(ask("semaphore.create", value), kind, maxvalue)

    def _adopt(self, handle: int, kind: int, maxvalue: int) -> None:
        self.handle, self.kind, self.maxvalue = handle, kind, maxvalue
        # With no name, there is nothing that a tracker of resources would have to remove.
        self.name = None
        self._held = 0
        self._holder = 0

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: None) -> Self:
        lock = cls.__new__(cls)
        lock._adopt(handle, kind, maxvalue)
        return lock

    def _take(self, timeout: float | None) -> bool:
        deadline = None if timeout is None else monotonic() + timeout
        while scheduler.others:
            left = _POLL_SECONDS if deadline is None else deadline - monotonic()
            if (is_taken := ask("semaphore.take", self.handle, 0)) or left <= 0:
                return is_taken
            scheduler.wait(min(left, _POLL_SECONDS))
        return ask("semaphore.take", self.handle, deadline and max(deadline - monotonic(), 0) * 1000)

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if not (self.kind == _RECURSIVE_MUTEX and self._is_mine()) and not self._take(timeout if block else 0):
            return False
        self._held += 1
        self._holder = get_ident()
        return True

    def release(self) -> None:
        if self.kind == _RECURSIVE_MUTEX and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        is_nested = self.kind == _RECURSIVE_MUTEX and self._held > 1
        if not is_nested and not ask("semaphore.give", self.handle, self.maxvalue):
            raise ValueError("semaphore or lock released too many times")
        self._held -= 1

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == get_ident()

    def _get_value(self) -> int:
        return ask("semaphore.value", self.handle)

    def _is_zero(self) -> bool:
        return self._get_value() == 0

    def _after_fork(self) -> None:
        self._held = 0


def sem_unlink(name: str) -> None:
    """No semaphore here has a name. Each lasts as long as the run."""
