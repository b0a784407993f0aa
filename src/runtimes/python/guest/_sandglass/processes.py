"""Child processes and signals, for os and subprocess."""

import _signal
import errno
import functools
import os
import posix
import sys
from _operator import index
from time import monotonic

from . import scheduler
from .kernel import ask

# How often a wait looks at a child while other threads exist.
_POLL_SECONDS = 0.002
_set_handler = _signal.signal


def _text(value: object) -> str:
    text = os.fsdecode(value)
    if "\0" in text:
        raise ValueError("embedded null byte")
    return text


def _spawn(file: str, argv: list, env: dict, shared: dict[int, int], umask: int = -1, **more: object) -> int:
    launch = {"file": file, "argv": [_text(word) for word in argv], "env": env, **more}
    return ask("spawn", launch, list(shared.items()), umask)


def fork_exec(
    args, executables, _close_fds, kept, cwd, env, stdin, _p2c, _c2p, stdout, _err, stderr, _failure, failure_pipe,
    _restore_signals, new_session, group, gid, gids, uid, umask, preexec_fn,
) -> int:  # fmt: skip
    """Stands for _posixsubprocess.fork_exec."""
    if preexec_fn is not None and preexec_fn not in (os.setsid, os.setpgrp):
        raise OSError(errno.ENOSYS, "preexec_fn needs fork(), which this sandbox does not have")
    if group > 0 or gids or {gid, uid} - {None, os.getuid()}:
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
    if cwd is not None and not os.path.isdir(cwd):
        number = errno.ENOTDIR if os.path.exists(cwd) else errno.ENOENT
        raise OSError(number, os.strerror(number), cwd)
    shared = {fd: fd for fd in kept if fd != failure_pipe}
    shared.update((fd, fd if own == -1 else own) for fd, own in enumerate((stdin, stdout, stderr)))
    variables = dict(os.environ) if env is None else dict(_text(entry).split("=", 1) for entry in env)
    name = _text(args[0])
    paths = [_text(path) for path in executables]
    # The kernel searches the child's PATH itself, and the program then sees the name that it was called by.
    file = name if all(os.path.basename(path) == name for path in paths) else paths[0]
    leads_group = bool(new_session or group == 0 or preexec_fn)
    try:
        return _spawn(file, args, variables, shared, umask, cwd=cwd and _text(cwd), leadsGroup=leads_group)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.ENOMEM, errno.ENOSYS):
            raise
        raise OSError(error.errno, error.strerror, name) from None


def waitpid(pid: int, options: int, /) -> tuple[int, int]:
    """Wait for completion of a given child process."""
    blocks = not options & os.WNOHANG
    while blocks and scheduler.others:
        if (result := waitpid(pid, os.WNOHANG))[0]:
            return result
        scheduler.sleep(_POLL_SECONDS)
    return tuple(ask("wait", index(pid), blocks))


def wait() -> tuple[int, int]:
    """Wait for completion of a child process."""
    return waitpid(-1, 0)


def system(command: str) -> int:
    """Execute the command in a subshell."""
    sys.audit("os.system", command)
    return waitpid(_spawn("/bin/sh", ["sh", "-c", "--", command], dict(os.environ), {0: 0, 1: 1, 2: 2}), 0)[1]


def execv(path: str, argv: list, /) -> None:
    """Replace the current process with a program, which the sandbox cannot do."""
    raise OSError(errno.ENOSYS, "os.exec* is not available in this sandbox. Use subprocess.run() and sys.exit()")


def execve(path: str, argv: list, env: dict) -> None:
    """The same, with an environment."""
    execv(path, argv)


def kill(pid: int, signal: int, /) -> None:
    """Kill a process with a signal."""
    if pid == getpid() and signal and callable(_signal.getsignal(signal)):
        _signal.raise_signal(signal)
    else:
        ask("kill", index(pid), index(signal))


def killpg(group: int, signal: int, /) -> None:
    """Kill a process group with a signal."""
    ask("kill", -index(group), index(signal))


def getpid() -> int:
    """Return the current process id."""
    return ask("ids")[0]


def getppid() -> int:
    """Return the parent's process id."""
    return ask("ids")[1]


def getpgid(pid: int) -> int:
    """Return the id of a process's group."""
    return ask("groupOf", index(pid))


def pidfd_open(pid: int, flags: int = 0) -> int:
    """Return a file descriptor that becomes readable when the child ends."""
    return os.dup(0) if pid == getpid() else ask("watch", index(pid))


def is_program(path: str | bytes) -> bool:
    """For shutil.which: built-in programs are no files."""
    return ask("isProgram", os.fsdecode(path))


def signal(number: int, handler: object, /) -> object:
    """Set the action for the given signal."""
    before = _set_handler(number, handler)
    if number <= _signal.SIGSYS:
        ask("handleSignal", number, 1 if callable(handler) else 2 * (handler == _signal.SIG_IGN))
    return before


def time_limited(method):
    """For Popen's methods that end in a timeout. Without JSPI, a child that holds the thread by then is killed."""
    position = method.__code__.co_argcount - 2

    @functools.wraps(method)
    def limited(self, *args, **kwargs):
        timeout = args[position] if len(args) > position else kwargs.get("timeout")
        if timeout is None or self.returncode is not None:
            return method(self, *args, **kwargs)
        deadline = monotonic() + timeout
        ask("limitChildren", timeout * 1000)
        try:
            result = method(self, *args, **kwargs)
        finally:
            ask("limitChildren", None)
        if self.returncode == -_signal.SIGKILL and monotonic() >= deadline:
            raise sys.modules["subprocess"].TimeoutExpired(self.args, timeout)
        return result

    return limited


def install() -> None:
    _signal.signal = signal
    for function in (waitpid, wait, system, execv, execve, kill, killpg, getpid, getppid, getpgid, pidfd_open):
        for module in (posix, os):
            setattr(module, function.__name__, function)
