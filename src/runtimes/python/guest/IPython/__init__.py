"""As much of IPython as notebooks and libraries use to show things. There is no shell behind it."""

import importlib
import os
import sys
from types import ModuleType

from _sandglass.late_files import LatePath

# Libraries compare it before they ask for the shell.
version_info = (9, 0, 0, "")
__version__ = "9.0.0"

# The library comes first on the path, and must not hide the other modules of an IPython that was installed.
_installed = [path for entry in sys.path if (path := f"{entry}/IPython") not in __path__ and os.path.isdir(path)]
__path__ = LatePath([*_installed, *__path__])


def get_ipython() -> None:
    return None


def __getattr__(name: str) -> ModuleType:
    if name == "display":
        return importlib.import_module("IPython.display")
    raise AttributeError(f"module 'IPython' has no attribute {name!r}")
