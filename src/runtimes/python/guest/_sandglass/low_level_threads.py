"""Gives the `_thread` module the scheduler's threads and locks. Its own know of one thread, and would wait for ever."""

import _frozen_importlib as bootstrap
import _thread
import sys
from _collections_abc import Callable

from . import scheduler, threads


class RLock:
    """A lock that the thread which holds it may take again."""

    def __init__(self) -> None:
        self._lock = threads.LockType()
        self._owner = 0
        self._count = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not self._is_owned() and not self._lock.acquire(blocking, timeout):
            return False
        self._owner = threads.get_ident()
        self._count += 1
        return True

    def release(self) -> None:
        if not self._is_owned():
            raise RuntimeError("cannot release un-acquired lock")
        self._count -= 1
        if not self._count:
            self._owner = 0
            self._lock.release()

    def locked(self) -> bool:
        return self._count > 0

    def _is_owned(self) -> bool:
        return self._owner == threads.get_ident()

    def _at_fork_reinit(self) -> None:
        self.__init__()

    __enter__ = acquire

    def __exit__(self, *exception: object) -> None:
        self.release()


def start_new_thread(function: Callable[..., object], args: tuple, kwargs: dict | None = None, /) -> int:
    """Start a new thread and return its identifier."""
    if not callable(function):
        raise TypeError("first arg must be callable")
    if not isinstance(args, tuple):
        raise TypeError("2nd arg must be a tuple")
    if not isinstance(kwargs, dict | None):
        raise TypeError("optional 3rd arg must be a dictionary")

    def job() -> None:
        try:
            threads.call(function, args, kwargs or {})
        except SystemExit:
            pass
        except BaseException as error:
            print(f"Exception ignored in thread started by {function!r}:", file=sys.stderr)
            sys.__excepthook__(type(error), error, error.__traceback__)

    return scheduler.start(job)


def install() -> None:
    # An import runs under calls of C, where a thread must not wait for another. It keeps the locks that never do.
    stock = type(sys)("_thread")
    stock.__dict__.update(vars(_thread))
    bootstrap.__dict__["_thread"] = stock
    locks = dict.fromkeys(("allocate_lock", "allocate", "LockType", "lock"), threads.LockType)
    starters = dict.fromkeys(("start_new_thread", "start_new"), start_new_thread)
    others = {"RLock": RLock, "get_ident": threads.get_ident, "_count": lambda: scheduler.others}
    _thread.__dict__.update({**locks, **starters, **others})
