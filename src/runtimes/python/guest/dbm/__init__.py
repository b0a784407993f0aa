"""Databases of keys and values, as `shelve` uses. There is one kind here: `dbm.sqlite3`, CPython's default."""

import builtins
import os
from collections.abc import MutableMapping
from typing import Any

from . import sqlite3

__all__ = ["error", "open", "whichdb"]

error = (sqlite3.error, OSError)


def whichdb(filename: "os.PathLike[str] | str | bytes") -> str | None:
    """The module that can open the file, "" if none can, or None if it cannot be read."""
    try:
        with builtins.open(filename, "rb") as file:
            return "dbm.sqlite3" if file.read(16) in (b"SQLite format 3\0", b"") else ""
    except OSError:
        return None


def open(file: "os.PathLike[str] | str | bytes", flag: str = "r", mode: int = 0o666) -> MutableMapping[Any, Any]:
    """`flag` is "r" to read, "w" to write too, "c" to create the file if need be, or "n" to start it anew."""
    kind = None if "n" in flag else whichdb(file)
    if kind is None and flag in ("r", "w"):
        raise sqlite3.error("db file doesn't exist; use 'c' or 'n' flag to create a new db")
    if kind == "":
        raise sqlite3.error("db type could not be determined")
    return sqlite3.open(file, flag, mode)
