"""Threads that take turns: each runs until it waits or has burnt its share of fuel. No clock decides the order."""

import sys
import time
from _collections import deque
from _collections_abc import Callable
from _heapq import heappop, heappush

from . import switching
from .internals import words
from .layout import Address

_sleep = sleep_alone = time.sleep
_now = time.monotonic
_DAY = 86_400.0
# The host takes so long a sleep for an endless one, which a deterministic clock does not jump over.
_FOR_EVER = 200 * 365 * _DAY
# How many times a thread may poll before the others get a turn.
_POLLS_PER_TURN = 500
# A refuelling comes after four million units, so this is a few milliseconds. See preemption.py.
_REFUELLINGS_PER_TURN = 4
_TURN_LEFT = Address.turnLeft // 4
_BURIED = (
    "this thread is waiting inside a callback from C code (such as map(), iter(get, sentinel) or __call__) for a "
    "thread that began waiting before it. Threads in this sandbox share one C stack, so that wait cannot end. "
    "Make the call that waits from a plain function, method or while loop"
)


class Thread:
    """Runs one job after another. Its frames may outlive a job in tracebacks, so it is never freed."""

    def __init__(self) -> None:
        self.state = switching.new_state()
        self.ident = 0
        self.job: Callable[[], None] | None = None
        self.is_waiting = False
        # Tells a timer of this wait from one of an earlier wait.
        self.wait_number = 0
        # To be raised in the thread when it goes on.
        self.error: BaseException | None = None
        # Seconds of processor time, up to the start of its last turn.
        self.spent = 0.0


main = current = Thread()
main.ident = sys.modules["_thread"].get_ident()

_runnable: deque[Thread] = deque()
_timers: list[tuple[float, int, Thread]] = []
_spare: list[Thread] = []
# Threads with C calls under way, oldest first. Only the last can go on.
_on_c_stack: list[Thread] = []
_waits = 0
_polls = 0
_last_ident = main.ident
others = 0
_stand_in = main
_turn_began = 0.0


def wake(thread: Thread) -> None:
    if thread.is_waiting:
        thread.is_waiting = False
        _runnable.append(thread)


def _interrupt(thread: Thread, error: BaseException) -> None:
    thread.error = error
    wake(thread)


def _fire_timers() -> float | None:
    """Returns how long it is until the next one."""
    while _timers:
        deadline, number, thread = _timers[0]
        if thread.is_waiting and thread.wait_number == number:
            if (left := deadline - _now()) > 0:
                return left
            wake(thread)
        heappop(_timers)
    return None


def _choose() -> Thread:
    while True:
        left = _fire_timers()
        for thread in _runnable:
            if thread not in _on_c_stack or thread is _on_c_stack[-1]:
                _runnable.remove(thread)
                return thread
        if left is None and _runnable:
            _interrupt(_on_c_stack[-1], RuntimeError(_BURIED))
            continue
        try:
            _sleep(_FOR_EVER if left is None else min(left, _DAY))
        except BaseException as error:
            # It comes from a signal's handler, and those belong to the main thread.
            _interrupt(main, error)


def wait(timeout: float | None = None) -> None:
    """Lets other threads run until one wakes this one, or the time is up."""
    global current, _waits, _turn_began
    own = current
    own.is_waiting = True
    own.wait_number = _waits = _waits + 1
    if timeout is not None and timeout <= 0:
        _fire_timers()
        wake(own)
    elif timeout is not None:
        heappush(_timers, (_now() + timeout, _waits, own))
    is_on_c_stack = own is main or switching.has_c_calls()
    if is_on_c_stack:
        _on_c_stack.append(own)
    current = _choose()
    words[_TURN_LEFT] = _REFUELLINGS_PER_TURN if others else 0
    if current is not own:
        now = time.process_time()
        own.spent += now - _turn_began
        _turn_began = now
        switching.switch(own.state, current.state, _run_jobs)
    if is_on_c_stack:
        _on_c_stack.pop()
    if own.error:
        error, own.error = own.error, None
        raise error


def idle_seconds() -> float | None:
    """How long it is until another thread can run. None is for ever."""
    left = _fire_timers()
    return 0 if _runnable else left


def thread_time() -> float:
    """Thread time for profiling: the processor time of the calling thread."""
    return current.spent + time.process_time() - _turn_began


def thread_time_ns() -> int:
    """The same, in nanoseconds."""
    return int(thread_time() * 1e9)


def poll() -> None:
    """For calls that a busy loop is likely to make, so that it does not starve the thread that it waits for."""
    global _polls
    if others:
        _polls += 1
        if _polls % _POLLS_PER_TURN == 0:
            wait(0)


def _run_jobs() -> None:
    global others
    own = current
    while True:
        try:
            if own.job:
                own.job()
        except BaseException:
            # `threading` has reported it.
            pass
        if own.job:
            own.job = None
            switching.forget_thread_data()
            others -= 1
            _spare.append(own)
        try:
            wait()
        except BaseException as error:
            _interrupt(main, error)


def start(job: Callable[[], None]) -> int:
    """Returns the new thread's identifier."""
    global others, _last_ident
    thread = _spare.pop() if _spare else Thread()
    thread.job = job
    thread.ident = _last_ident = _last_ident + 1
    thread.is_waiting = False
    thread.spent = 0.0
    others += 1
    words[_TURN_LEFT] = words[_TURN_LEFT] or _REFUELLINGS_PER_TURN
    _runnable.append(thread)
    return thread.ident


def start_in_place_of_main(job: Callable[[], None]) -> None:
    """The new thread is the main one as far as a program can tell. See workers.py."""
    global _stand_in
    start(job)
    _stand_in = _runnable[-1]
    _stand_in.ident = main.ident


def interrupt_stand_in(error: BaseException) -> None:
    _interrupt(_stand_in, error)


class _Sleeper:
    def sleep(self, seconds: float, /) -> None:
        """Delay execution for a given number of seconds."""
        if not others or not isinstance(seconds, (int, float)) or not 0 <= seconds < 2**33:
            _sleep(seconds)
        else:
            wait(seconds)


# A bound method: like the built-in that it stands for, it does not bind again as an attribute of a class.
sleep = _Sleeper().sleep
