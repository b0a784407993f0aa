"""Stands for the _socket module: TCP to the sandbox's own ports, and HTTP to the hosts that it allows."""

import _socket
import errno
import os
import select
from _operator import index
from _socket import *  # noqa: F403
from time import monotonic

from . import scheduler
from .kernel import ask

# How often a wait looks at its socket while other threads exist.
_POLL_SECONDS = 0.002
_LOOPBACK = "127.0.0.1"


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _text(host: str | bytes | None) -> str:
    return os.fsdecode(host or "")


def wait_for(poller, timeout: float | None) -> list:
    """As `poller.poll`, with the time in seconds, but other threads go on meanwhile."""
    deadline = None if timeout is None else monotonic() + timeout
    while scheduler.others:
        left = _POLL_SECONDS if deadline is None else deadline - monotonic()
        if (ready := poller.poll(0)) or left <= 0:
            return ready
        scheduler.wait(min(left, _POLL_SECONDS))
    return poller.poll(None if deadline is None else max(deadline - monotonic(), 0) * 1000)


class socket:
    __slots__ = ("_fd", "_family", "_timeout", "_host", "_options")

    def __init__(self, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:
        self._fd = -1
        if family not in (-1, _socket.AF_INET, _socket.AF_INET6) or type not in (-1, _socket.SOCK_STREAM):
            raise OSError(errno.EAFNOSUPPORT, "This sandbox has TCP sockets only")
        self._fd = ask("socket.open") if fileno is None else fileno
        self._family = _socket.AF_INET if family == -1 else int(family)
        self._timeout = _socket.getdefaulttimeout()
        self._host = _LOOPBACK
        self._options: dict[tuple[int, int], object] = {}
        os.set_blocking(self._fd, False)

    family = property(lambda self: self._family)
    type = property(lambda self: _socket.SOCK_STREAM)
    proto = property(lambda self: 0)
    timeout = property(lambda self: self._timeout)

    def _wait(self, event: int) -> None:
        if self._timeout == 0:
            raise _error(errno.EAGAIN)
        poller = select.poll()
        poller.register(self._fd, event)
        if not wait_for(poller, self._timeout):
            raise TimeoutError("timed out")

    def _address(self, host: str, port: int) -> tuple:
        return (host, port, 0, 0) if self._family == _socket.AF_INET6 else (host, port)

    def _parts(self, address: tuple) -> tuple[str, int]:
        if not 0 <= index(address[1]) <= 65535:
            raise OverflowError("port must be 0-65535.")
        return _text(address[0]), address[1]

    def bind(self, address: tuple) -> None:
        host, port = self._parts(address)
        ask("socket.bind", self._fd, port)
        self._host = gethostbyname(host)

    def listen(self, backlog: int = 0) -> None:
        ask("socket.listen", self._fd)

    def _accept(self) -> tuple[int, tuple]:
        while (fd := ask("socket.accept", self._fd)) is None:
            self._wait(select.POLLIN)
        return fd, self._address(_LOOPBACK, ask("socket.addresses", fd)["remote"]["port"])

    def connect(self, address: tuple) -> None:
        ask("socket.connect", self._fd, *self._parts(address))

    def connect_ex(self, address: tuple) -> int:
        try:
            socket.connect(self, address)
        except OSError as error:
            return error.errno
        return 0

    def recv(self, size: int, flags: int = 0) -> bytes:
        if flags:
            raise _error(errno.EOPNOTSUPP)
        while True:
            try:
                return os.read(self._fd, size)
            except BlockingIOError:
                pass
            except ConnectionResetError:
                break
            self._wait(select.POLLIN)
        # The same error, with its reason.
        return ask("socket.check", self._fd)

    def recv_into(self, buffer, nbytes: int = 0, flags: int = 0) -> int:
        view = memoryview(buffer).cast("B")
        data = socket.recv(self, nbytes or len(view), flags)
        view[: len(data)] = data
        return len(data)

    def send(self, data, flags: int = 0) -> int:
        while True:
            try:
                return os.write(self._fd, data)
            except BlockingIOError:
                pass
            self._wait(select.POLLOUT)

    def sendall(self, data, flags: int = 0) -> None:
        view = memoryview(data).cast("B")
        while view:
            view = view[socket.send(self, view) :]

    def shutdown(self, how: int) -> None:
        if how != _socket.SHUT_RD:
            ask("socket.finishWriting", self._fd)

    def getsockname(self) -> tuple:
        return self._address(self._host, ask("socket.addresses", self._fd)["port"])

    def getpeername(self) -> tuple:
        if not (remote := ask("socket.addresses", self._fd).get("remote")):
            raise _error(errno.ENOTCONN)
        return self._address(remote["host"], remote["port"])

    def setsockopt(self, level: int, option: int, value: object, length: int = 0) -> None:
        """No option has anything to change here: ports are free at once, and nothing is delayed or lost."""
        self._options[level, option] = value

    def getsockopt(self, level: int, option: int, length: int = 0) -> object:
        is_type = (level, option) == (_socket.SOL_SOCKET, _CONSTANTS["SO_TYPE"])
        return _socket.SOCK_STREAM if is_type else self._options.get((level, option), 0)

    def settimeout(self, seconds: float | None) -> None:
        if seconds is not None and seconds < 0:
            raise ValueError("Timeout value out of range")
        self._timeout = None if seconds is None else float(seconds)

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, blocks: bool) -> None:
        self._timeout = None if blocks else 0.0

    def getblocking(self) -> bool:
        return self._timeout != 0

    def fileno(self) -> int:
        return self._fd

    def detach(self) -> int:
        fd, self._fd = self._fd, -1
        return fd

    def close(self, _close=os.close) -> None:
        if self._fd != -1:
            fd, self._fd = self._fd, -1
            _close(fd)

    __del__ = close


SocketType = socket
dup = os.dup


def socketpair(family: int = _socket.AF_INET, type: int = _socket.SOCK_STREAM, proto: int = 0) -> tuple[socket, socket]:
    return tuple(socket(family, type, proto, fd) for fd in ask("socket.pair"))


def gethostbyname(host: str) -> str:
    """Only the host looks names up, so any other name stands for its own address."""
    return _LOOPBACK if host in ("localhost", _socket.gethostname()) else host or "0.0.0.0"


def gethostbyaddr(address: str) -> tuple[str, list[str], list[str]]:
    if gethostbyname(address) != _LOOPBACK:
        raise _socket.herror(1, "Unknown host")
    return "localhost", [], [_LOOPBACK]


def getaddrinfo(host, port, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> list[tuple]:
    address = gethostbyname(_text(host) or ("" if flags & _socket.AI_PASSIVE else "localhost"))
    service = _text(port) if isinstance(port, (str, bytes)) else port or 0
    number = {"http": 80, "https": 443}.get(service) or int(service)
    return [(_socket.AF_INET, _socket.SOCK_STREAM, _socket.IPPROTO_TCP, "", (address, number))]


def secure(connection: socket) -> socket:
    """Stands for SSLContext.wrap_socket. The host speaks TLS, and always checks the certificate."""
    ask("socket.secure", connection.fileno())
    return connection


# Linux's, for the names that this build leaves out.
_CONSTANTS = {"SO_REUSEADDR": 2, "SO_TYPE": 3, "SO_ERROR": 4, "SO_KEEPALIVE": 9, "SO_REUSEPORT": 15, "TCP_NODELAY": 1}
globals().update(_CONSTANTS)
__all__ = [name for name in dir(_socket) if not name.startswith("_")] + list(_CONSTANTS)
