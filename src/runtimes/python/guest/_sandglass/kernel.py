"""Requests for which this libc has no system call. calls/control.ts answers them."""

import _json
import os
import posix

from .internals import address_of

_ANSWER_BYTES = 4096
# The one C function that takes any text to the host.
_gate = posix.system


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def _refuse(value: object) -> None:
    raise TypeError(f"the kernel takes no {type(value).__name__}")


# Not the json package: a program starts without it, and may have a json.py of its own.
_encode = _json.make_encoder(None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, True)
_decode = _json.make_scanner(_Decoding)


def ask(name: str, *arguments: object):
    request = "".join(_encode([name, *arguments], 0)).encode()
    answer = bytes(_ANSWER_BYTES)
    # It fails only when a signal cuts a wait short. The signal's handler has run by the next turn of this loop.
    while (length := _gate(f"{address_of(request)} {len(request)} {address_of(answer)} {_ANSWER_BYTES}")) < 0:
        pass
    reply, _ = _decode(answer[:length].decode(), 0)
    if "errno" in reply:
        raise OSError(reply["errno"], reply.get("message") or os.strerror(reply["errno"]))
    return reply["value"]
