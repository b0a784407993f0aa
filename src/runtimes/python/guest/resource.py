"""Limits and usage, with Linux's names and numbers. The limits that hold are the sandbox's, which no program sets."""

import errno
import time
from collections import namedtuple

from _sandglass.kernel import ask

error = OSError

RLIM_INFINITY = -1
RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE = range(8)
RLIMIT_MEMLOCK, RLIMIT_AS = 8, 9
RLIMIT_SIGPENDING, RLIMIT_MSGQUEUE, RLIMIT_NICE, RLIMIT_RTPRIO, RLIMIT_RTTIME = range(11, 16)
RLIMIT_OFILE = RLIMIT_NOFILE
RUSAGE_CHILDREN, RUSAGE_SELF, RUSAGE_THREAD = -1, 0, 1

struct_rusage = namedtuple(
    "struct_rusage",
    "ru_utime ru_stime ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap ru_inblock ru_oublock "
    "ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw",
    defaults=[0] * 13,
)

_limits: dict[int, tuple[int, int]] = {}


def _held_to(resource: int) -> int:
    """The limit that the sandbox itself holds a process to, as far as it has Linux's meaning."""
    if resource not in range(16):
        raise ValueError("invalid resource specified")
    if resource in (RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS):
        return ask("resources")[0]
    return {RLIMIT_STACK: 8 * 2**20, RLIMIT_CORE: 0, RLIMIT_NOFILE: 1024}.get(resource, RLIM_INFINITY)


def getrlimit(resource: int, /) -> tuple[int, int]:
    return _limits.get(resource, (_held_to(resource), RLIM_INFINITY))


def setrlimit(resource: int, limits: tuple[int, int], /) -> None:
    """A limit that is no tighter than the sandbox's own holds already. A tighter one cannot be enforced."""
    soft, hard = limits
    held_to = _held_to(resource)
    if hard != RLIM_INFINITY and not 0 <= soft <= hard:
        raise ValueError("current limit exceeds maximum limit")
    if soft != RLIM_INFINITY and not 0 <= held_to <= soft:
        raise OSError(errno.ENOSYS, "A tighter limit is not supported in this sandbox. Give it to the run instead")
    _limits[resource] = (soft, hard)


def getrusage(who: int, /) -> struct_rusage:
    """Processor time, and memory in KiB."""
    if who == RUSAGE_CHILDREN:
        raise OSError(errno.ENOSYS, "The usage of children is not available in this sandbox")
    if who not in (RUSAGE_SELF, RUSAGE_THREAD):
        raise ValueError("invalid who parameter")
    seconds = time.process_time() if who == RUSAGE_SELF else time.thread_time()
    return struct_rusage(seconds, 0.0, ask("resources")[1] // 1024)


def getpagesize() -> int:
    return 65536
