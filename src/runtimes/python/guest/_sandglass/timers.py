"""signal.alarm and signal.setitimer, which the stock build leaves out although its libc has the timers."""

import _signal
import errno
import os
from _operator import index
from time import monotonic

from .internals import memory
from .layout import Variable

# In milliseconds, for each of the three timers: when it is next due, and its interval.
_due_at = memory[Variable.alarms :][:24].cast("d")
_intervals = memory[Variable.alarmIntervals :][:24].cast("d")


def getitimer(which: int, /) -> tuple[float, float]:
    """Returns the delay and the interval of a timer."""
    if index(which) not in range(3):
        raise _signal.ItimerError(errno.EINVAL, os.strerror(errno.EINVAL))
    due_at = _due_at[which]
    return (max(due_at / 1000 - monotonic(), 1e-6) if due_at else 0.0), _intervals[which] / 1000


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    """Sets a timer, or clears it with 0 seconds. Returns its former delay and interval."""
    before = getitimer(which)
    if not (seconds >= 0 and interval >= 0):
        raise _signal.ItimerError(errno.EINVAL, os.strerror(errno.EINVAL))
    # libc divides by the interval in whole milliseconds.
    _intervals[which] = max(interval * 1000, 1) if seconds and interval else 0
    _due_at[which] = (monotonic() + seconds) * 1000 if seconds else 0
    return before


def alarm(seconds: int, /) -> int:
    """Has SIGALRM raised after that many seconds. Returns how many the former alarm had left."""
    left, _ = setitimer(_signal.ITIMER_REAL, index(seconds))
    return max(round(left), 1) if left else 0
