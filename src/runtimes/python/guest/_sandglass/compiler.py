"""Compiles the library's bytecode, for the build."""

import marshal
import os
from _frozen_importlib_external import MAGIC_NUMBER

# The library cannot change, so its bytecode is never checked against the source.
_UNCHECKED_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compile_requested() -> None:
    """Each file in the working directory is named after a module's path, with colons for slashes."""
    for request in os.listdir():
        path = request.replace(":", "/")
        with open(path, "rb") as source, open(request, "wb") as target:
            target.write(_UNCHECKED_HEADER + marshal.dumps(compile(source.read(), path, "exec", dont_inherit=True)))
