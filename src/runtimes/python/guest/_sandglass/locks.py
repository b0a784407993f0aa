"""`fcntl.flock`. The stock binary has its C function inlined as one that grants every lock."""

import fcntl
import sys
import time

# Importing `typing` would put it in every program's `sys.modules`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import FileDescriptorLike

# No real command of `fcntl`. calls/locks.ts takes it for `flock`.
_FLOCK_COMMAND = -1
_POLL_SECONDS = 0.005


def flock(fd: "FileDescriptorLike", operation: int, /) -> None:
    """Perform the lock operation on file descriptor fd."""
    # The holder may be another thread of this process, and none of them runs while the kernel makes this one wait.
    while not operation & fcntl.LOCK_NB and _has_other_threads():
        try:
            fcntl.fcntl(fd, _FLOCK_COMMAND, operation | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(_POLL_SECONDS)
    fcntl.fcntl(fd, _FLOCK_COMMAND, operation)


def _has_other_threads() -> bool:
    threading = sys.modules.get("threading")
    return threading is not None and threading.active_count() > 1


def install() -> None:
    fcntl.flock = flock
