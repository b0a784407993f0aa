# ruff: noqa: N999
"""As much of IPython as notebooks and libraries use to show things. There is no shell behind it."""

import os
import sys

from . import display

__all__ = ["display", "get_ipython"]

# Libraries compare it before they ask for the shell.
version_info = (9, 0, 0, "")
__version__ = "9.0.0"

# The library comes first on the path, and must not hide the other modules of an IPython that was installed.
_installed = [path for entry in sys.path if (path := f"{entry}/IPython") not in __path__ and os.path.isdir(path)]
__path__[:0] = _installed


def get_ipython() -> None:
    return None
