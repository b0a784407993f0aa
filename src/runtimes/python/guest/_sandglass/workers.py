"""What `multiprocessing` needs of processes and pipes. Its children are spawned, since there is no `fork`."""

import os
import select
import sys
from types import FunctionType, ModuleType

from . import scheduler, shutdown
from .kernel import ask
from .sockets import wait_for


def _await(fd: int, event: int) -> None:
    poller = select.poll()
    poller.register(fd, event)
    wait_for(poller, None)


def read(fd: int, size: int) -> bytes:
    """As `os.read`, but other threads go on while it waits."""
    while True:
        _await(fd, select.POLLIN)
        try:
            return os.read(fd, size)
        except BlockingIOError:
            # Another process was quicker.
            pass


def write(fd: int, data: bytes) -> int:
    """As `os.write`, likewise."""
    os.set_blocking(fd, False)
    while True:
        try:
            return os.write(fd, data)
        except BlockingIOError:
            _await(fd, select.POLLOUT)


def read_main(path: str) -> bytes | None:
    """A snippet is a file that only its own process is sure to see, so a child is handed the text."""
    try:
        with open(path, "rb") as file:
            return file.read() if os.path.isfile(path) and path.endswith(".py") else None
    except OSError:
        return None


def run_main(path: str, source: bytes) -> None:
    """Runs the parent's main module under the name that keeps its guarded part from running."""
    module = ModuleType("__mp_main__")
    module.__file__ = path
    sys.modules["__mp_main__"] = module
    exec(compile(source, path, "exec"), vars(module))
    sys.modules["__main__"] = module


# Without JSPI, a process that waits inside the engine keeps its parent from running until it has ended. A worker waits
# for its parent all the time. So there its program runs as a thread, and the true main thread leaves the engine
# whenever it gets a turn. The host enters it again after a rest.


def _run_to_exit(program: FunctionType) -> None:
    exit_code = 0
    try:
        program()
    except SystemExit as end:
        exit_code = end.code if isinstance(end.code, int) else int(end.code is not None)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        exit_code = 1
    shutdown.finish()
    os._exit(exit_code)


def start_in_steps(source: str) -> None:
    """For the text after -c."""
    program = FunctionType(compile(source, "<string>", "exec"), vars(sys.modules["__main__"]))
    sys.path.insert(0, "")
    scheduler.start_in_place_of_main(lambda: _run_to_exit(program))
    take_step()


def take_step() -> None:
    try:
        # Lets the handlers of any signals run.
        scheduler.sleep_alone(0)
        scheduler.wait(0)
    except BaseException as error:
        scheduler.interrupt_stand_in(error)
    seconds = scheduler.idle_seconds()
    ask("restBetweenSteps", seconds and seconds * 1000)
