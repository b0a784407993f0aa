"""The standard streams. The host buffers their output, and loses none of it at a stop: calls/held-output.ts."""

import _io
import sys

from .interception import Call, intercept
from .layout import Trigger

_READ_BYTES = 8192


def open_stream(fd: int, name: str, encoding_setting: str) -> None:
    encoding, _, given_errors = encoding_setting.partition(":")
    errors = given_errors or ("strict" if encoding else "surrogateescape")
    mode = "w" if fd else "r"
    try:
        raw = _io.FileIO(fd, mode, closefd=False)
    except OSError:
        # As CPython does for a descriptor that is closed.
        sys.__dict__.update({name: None, f"__{name}__": None})
        return
    raw.name = f"<{name}>"
    # For programs that reach past the buffer that is usually there.
    vars(raw)["raw"] = raw
    stream = _io.TextIOWrapper(
        raw if fd else _io.BufferedReader(raw, _READ_BYTES),
        encoding or "utf-8",
        "backslashreplace" if fd == 2 else errors,
        newline="\n",
        write_through=fd > 0,
    )
    vars(stream)["mode"] = mode
    sys.__dict__.update({name: stream, f"__{name}__": stream})


def _wrap_again(call: Call) -> None:
    """As in `sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")`, which would bring a buffer back."""
    if getattr(call.get(0, "buffer"), "name", None) in ("<stdout>", "<stderr>"):
        call.put(5, "write_through", True)
    call.proceed()


def install() -> None:
    intercept(_io.TextIOWrapper, "__init__", _wrap_again, Trigger.typeInTuple, _io.FileIO)
