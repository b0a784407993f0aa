"""What the threading module takes from _thread, on top of the scheduler."""

import _thread
from _collections import deque
from _collections_abc import Callable
from _functools import partial
from _thread import TIMEOUT_MAX, _is_main_interpreter, daemon_threads_allowed, error  # noqa: F401
from time import monotonic

from . import scheduler, switching

_MethodType = type(scheduler.sleep)
_to_join: set["_ThreadHandle"] = set()


def get_ident() -> int:
    return scheduler.current.ident


get_native_id = get_ident
_get_main_thread_ident = _thread._get_main_thread_ident


def wait_in(queue: deque[scheduler.Thread], is_over: Callable[[], bool], timeout: float | None) -> bool:
    deadline = None if timeout is None else monotonic() + timeout
    own = scheduler.current
    while not is_over():
        left = None if deadline is None else deadline - monotonic()
        if left is not None and left <= 0:
            return False
        queue.append(own)
        try:
            scheduler.wait(left)
        finally:
            if own in queue:
                queue.remove(own)
    return True


class LockType:
    """A lock that any thread may release."""

    __slots__ = ("_is_locked", "_waiters", "__weakref__")

    def __init__(self) -> None:
        self._is_locked = False
        self._waiters: deque[scheduler.Thread] | None = None

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if timeout != -1:
            if not blocking:
                raise ValueError("can't specify a timeout for a non-blocking call")
            if timeout < 0:
                raise ValueError("timeout value must be a non-negative number")
            if timeout > TIMEOUT_MAX:
                raise OverflowError("timeout value is too large")
        if scheduler.others:
            scheduler.poll()
        if self._is_locked and not (blocking and self._wait(None if timeout == -1 else timeout)):
            return False
        self._is_locked = True
        return True

    def _wait(self, timeout: float | None) -> bool:
        if self._waiters is None:
            self._waiters = deque()
        try:
            return wait_in(self._waiters, lambda: not self._is_locked, timeout)
        except BaseException:
            # This thread may have been the one that was woken to take the lock.
            if self._waiters:
                scheduler.wake(self._waiters.popleft())
            raise

    def release(self) -> None:
        if not self._is_locked:
            raise RuntimeError("release unlocked lock")
        self._is_locked = False
        if self._waiters:
            scheduler.wake(self._waiters.popleft())

    def locked(self) -> bool:
        scheduler.poll()
        return self._is_locked

    __enter__ = acquire

    def __exit__(self, *exception: object) -> None:
        self.release()

    def __repr__(self) -> str:
        return f"<{'locked' if self._is_locked else 'unlocked'} _thread.lock object at {id(self):#x}>"

    def _at_fork_reinit(self) -> None:
        self.__init__()


allocate_lock = LockType


class _ThreadHandle:
    def __init__(self) -> None:
        self.ident = 0
        self._is_done = False
        self._joiners: deque[scheduler.Thread] = deque()

    def is_done(self) -> bool:
        scheduler.poll()
        return self._is_done

    def join(self, timeout: float | None = None) -> None:
        wait_in(self._joiners, lambda: self._is_done, timeout)

    def _set_done(self) -> None:
        self._is_done = True
        _to_join.discard(self)
        while self._joiners:
            scheduler.wake(self._joiners.popleft())


def _make_thread_handle(ident: int) -> _ThreadHandle:
    handle = _ThreadHandle()
    handle.ident = ident
    return handle


def start_joinable_thread(function: Callable[[], object], handle: _ThreadHandle, daemon: bool) -> _ThreadHandle:
    if handle.ident:
        raise RuntimeError("thread already started")

    def job() -> None:
        try:
            function()
        finally:
            switching.forget_thread_data()
            handle._set_done()

    handle.ident = scheduler.start(job)
    if not daemon:
        _to_join.add(handle)
    return handle


def _shutdown() -> None:
    while _to_join:
        next(iter(_to_join)).join()


def call(function: Callable[..., object], args: tuple, kwargs: dict[str, object]) -> object:
    """`function(*args, **kwargs)`, which for a method or a partial would be a call from C."""
    while True:
        if type(function) is _MethodType:
            function, args = function.__func__, (function.__self__, *args)
        elif type(function) is partial and not any(type(arg).__name__ == "_PlaceholderType" for arg in function.args):
            function, args, kwargs = function.func, (*function.args, *args), {**function.keywords, **kwargs}
        else:
            return function(*args, **kwargs)


def call_in(context: object, function: Callable[..., object], /, *args: object, **kwargs: object) -> object:
    """`context.run(function, *args, **kwargs)`, likewise."""
    # This raises, as that would, if it is no context or is in use.
    type(context).run(context, int)
    previous = switching.enter_context(id(context))
    try:
        return call(function, args, kwargs)
    finally:
        switching.enter_context(previous)
