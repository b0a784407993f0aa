"""Requests for which this libc has no system call. calls/control.ts answers them."""

import os
import posix
from json import JSONDecoder, JSONEncoder

from .internals import address_of

_ANSWER_BYTES = 4096
# The one C function that takes any text to the host.
_gate = posix.system
_encode = JSONEncoder().encode
_decode = JSONDecoder().decode


def ask(name: str, *arguments: object):
    request = _encode([name, *arguments]).encode()
    answer = bytes(_ANSWER_BYTES)
    # It fails only when a signal cuts a wait short. The signal's handler has run by the next turn of this loop.
    while (length := _gate(f"{address_of(request)} {len(request)} {address_of(answer)} {_ANSWER_BYTES}")) < 0:
        pass
    reply = _decode(answer[:length].decode())
    if "errno" in reply:
        raise OSError(reply["errno"], reply.get("message") or os.strerror(reply["errno"]))
    return reply["value"]
