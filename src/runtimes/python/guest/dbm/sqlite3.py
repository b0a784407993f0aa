"""A database of keys and values in an SQLite file. CPython on any system reads the same table."""

import os
import sqlite3
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any, Self

_ACCESS = {"r": "ro", "w": "rw", "c": "rw", "n": "rw"}
_TABLE = "CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)"
_WHERE_KEY = "WHERE key = CAST(? AS BLOB)"


class error(OSError):
    pass


class _Database(MutableMapping[Any, Any]):
    """Text is stored as its UTF-8, and comes back as bytes."""

    def __init__(self, path: Path, access: str) -> None:
        self._connection: sqlite3.Connection | None = None
        try:
            self._connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode={access}", autocommit=True, uri=True)
        except sqlite3.Error as cause:
            raise error(str(cause)) from None
        if access == "rw":
            self._execute(_TABLE)

    def _execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        if not self._connection:
            raise error("DBM object has already been closed")
        try:
            return self._connection.execute(statement, values)
        except sqlite3.Error as cause:
            raise error(str(cause)) from None

    def __len__(self) -> int:
        return self._execute("SELECT COUNT(key) FROM Dict").fetchall()[0][0]

    def __getitem__(self, key: str | bytes) -> bytes:
        for (value,) in self._execute(f"SELECT value FROM Dict {_WHERE_KEY}", key).fetchall():
            return value
        raise KeyError(key)

    def __setitem__(self, key: str | bytes, value: str | bytes) -> None:
        self._execute("REPLACE INTO Dict (key, value) VALUES (CAST(? AS BLOB), CAST(? AS BLOB))", key, value)

    def __delitem__(self, key: str | bytes) -> None:
        if not self._execute(f"DELETE FROM Dict {_WHERE_KEY}", key).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.keys())

    def keys(self) -> Any:
        return [key for (key,) in self._execute("SELECT key FROM Dict")]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open(filename: "os.PathLike[str] | str | bytes", /, flag: str = "r", mode: int = 0o666) -> _Database:
    """See `dbm.open`."""
    if flag not in _ACCESS:
        raise ValueError(f"Flag must be one of 'r', 'w', 'c', or 'n', not {flag!r}")
    path = Path(os.fsdecode(filename))
    if flag == "n":
        path.unlink(missing_ok=True)
    if flag in "cn":
        path.touch(mode)
    return _Database(path, _ACCESS[flag])
